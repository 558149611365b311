import { parentPort } from "node:worker_threads";
import { convertHtml, type HtmlStyle } from "./html-converters";

parentPort?.on("message", ([html, style]: [string, HtmlStyle]) => parentPort?.postMessage(convertHtml(html, style)));
