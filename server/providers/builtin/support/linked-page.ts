import { ToolgateError } from "@/server/platform/errors";
import type { JsonObject } from "@/server/platform/json";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { shorten } from "@/server/platform/text";
import { decode } from "../../openapi/call/read-reply";
import { essenceOf } from "../../openapi/media-type";
import type { Api } from "../api";
import { htmlToText } from "./html-text";
import { compact } from "./results";

const pageSeconds = 10;
const secondsToAnswer = 1;
const readBytes = 2 * 1024 * 1024;

function requireWebAddress({ protocol, username, password }: URL): void {
  if (!/^https?:$/.test(protocol) || username || password)
    throw new ToolgateError("ADDRESS_NOT_ALLOWED", "The link is not a plain web address.");
}

/** The text of a page that a stranger linked to. What goes wrong with it is its `error`, and fails no call. */
export async function readLinkedPage(api: Api, address: string, maxCharacters: number): Promise<JsonObject> {
  const url = URL.parse(address);
  if (!url) return { error: "The link is not a web address." };
  const secondsLeft = Math.floor((api.deadline.at - performance.now()) / 1000) - secondsToAnswer;
  if (secondsLeft < 1) return { error: "The call had no time left for this page. Raise timeout_seconds." };
  const deadline = deadlineIn(Math.min(pageSeconds, secondsLeft), api.deadline.signal);
  try {
    const { bytes, headers } = await api.download(url, requireWebAddress, deadline);
    const mediaType = headers["content-type"] ?? "text/html";
    const isHtml = /^(text\/html|application\/xhtml\+xml)$/.test(essenceOf(mediaType));
    if (!isHtml && !essenceOf(mediaType).startsWith("text/"))
      return { error: `The page is ${essenceOf(mediaType)}, not text.` };
    const start = bytes.subarray(0, readBytes);
    const source = decode(start, mediaType) ?? start.toString();
    const text = isHtml ? await htmlToText(source, "page", deadline) : source;
    if (text === undefined) return { error: "The page's HTML could not be read as text in time." };
    const isCut = text.length > maxCharacters || bytes.length > readBytes;
    return compact({ text: shorten(text, maxCharacters), truncated: isCut || undefined });
  } catch (error) {
    if (!(error instanceof ToolgateError) || ["CANCELLED", "SHUTTING_DOWN"].includes(error.code)) throw error;
    const status = error.details.upstream_status;
    return { error: typeof status === "number" ? `The page answered HTTP ${status}.` : error.message };
  }
}
