import { joinChunks } from "@/server/platform/bytes";
import { maxInlineBytes } from "../../payload";
import { leaveUnread, type UnreadResponse } from "../rpc-response";

const newline = 0x0a;

/** Answers the function that takes a stream's chunks. That answers false at a line of over `maxBytes`, and drops it. */
export function lineReader(
  maxBytes: number,
  onLine: (line: string | UnreadResponse) => void,
): (chunk: Buffer) => boolean {
  let parts: Buffer[] = [];
  let bytes = 0;
  return (chunk) => {
    for (let start = 0; start < chunk.length;) {
      const end = chunk.indexOf(newline, start);
      const part = chunk.subarray(start, end < 0 ? undefined : end);
      if ((bytes += part.length) > maxBytes) {
        parts = [];
        return false;
      }
      parts.push(part);
      if (end < 0) break;
      const line = bytes > maxInlineBytes ? leaveUnread(parts) : joinChunks(parts).toString();
      [parts, bytes, start] = [[], 0, end + 1];
      onLine(line);
    }
    return true;
  };
}
