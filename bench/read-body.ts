import type { IncomingMessage } from "node:http";

/** With plain events, since `stream/consumers` costs enough to show in the figures. */
export function readBody(message: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    let body = "";
    message
      .setEncoding("utf8")
      .on("data", (text: string) => (body += text))
      .on("end", () => resolve(body))
      .on("error", reject);
  });
}
