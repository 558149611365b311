import type { OutgoingHttpHeaders, ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { create as attachment } from "content-disposition";
import { Download } from "@/server/core/operations/files";
import type { Outcome } from "@/server/core/operations/run-operation";
import { systemCodeOf } from "@/server/platform/errors";
import { sendFailure, sendJson } from "../http/messages";
import { cutOffIfUnread } from "../http/unread-reply";

export function sendOutcome(
  response: ServerResponse,
  { body, error }: Outcome,
  challenge?: OutgoingHttpHeaders,
): Promise<void> | void {
  if (error) return sendFailure(response, error, body, challenge);
  return body instanceof Download ? sendDownload(response, body) : sendJson(response, 200, body);
}

async function sendDownload(response: ServerResponse, { fileName, mediaType, content }: Download): Promise<void> {
  const isWhole = content instanceof Uint8Array;
  response.writeHead(200, {
    "content-type": mediaType,
    ...(isWhole && { "content-length": content.length }),
    "cache-control": "no-store",
    // The bytes are users' own, so a browser must never run them as the dashboard.
    "content-disposition": attachment(fileName),
    "content-security-policy": "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:",
    "x-content-type-options": "nosniff",
    "cross-origin-resource-policy": "same-origin",
  });
  cutOffIfUnread(response);
  try {
    await pipeline(isWhole ? [content] : content, response);
  } catch (error) {
    // The reader hung up.
    if (systemCodeOf(error) !== "ERR_STREAM_PREMATURE_CLOSE") throw error;
  }
}
