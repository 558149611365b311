// Presents the upstream as a stdio server, the only kind that mcp-proxy fronts. A failure ends it, and so the run.
import { request } from "node:http";
import { createInterface } from "node:readline";
import { readBody } from "../read-body";

const { hostname, port, pathname: path } = new URL(process.argv[2] ?? "");

const messages = createInterface(process.stdin);
messages.on("close", () => process.exit());
messages.on("line", (message) => {
  request({ hostname, port, path, method: "POST" }, (reply) => {
    void readBody(reply).then((body) => body && process.stdout.write(`${body}\n`));
  }).end(message);
});
