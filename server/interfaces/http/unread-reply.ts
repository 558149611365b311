import type { ServerResponse } from "node:http";

const unreadReplyMs = 30_000;

/** A client that takes nothing of its reply for long is cut off, which frees the reply's memory and its place. */
export function cutOffIfUnread(response: ServerResponse): void {
  // With nothing unsent, the wait is for the reply's own next part.
  response.setTimeout(unreadReplyMs, () => response.socket?.writableLength && response.destroy());
}
