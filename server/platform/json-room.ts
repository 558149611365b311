import { getHeapStatistics } from "node:v8";
import { ToolgateError } from "./errors";
import { megabyte } from "./limits";

// Parsed, `{},` takes over twenty times its size. The native parser can't be stopped once the heap is full, so it would
// collect garbage for minutes and then end the process.

const heapBytes = { object: 56, list: 48, member: 8 };
const mostBytesPerCharacter = 28;
// The rest is for the text itself, and for writing the value out again.
const shareOfHeap = 0.75;

let roomBytes: number | undefined;

/** Refuses JSON whose value can't fit in this thread's heap. A small text is not looked at. */
export function requireRoomFor(text: string): void {
  if (text.length < megabyte) return;
  roomBytes ??= getHeapStatistics().heap_size_limit * shareOfHeap;
  if (text.length * mostBytesPerCharacter < roomBytes || leastHeapFor(text) < roomBytes) return;
  const message = `The JSON has too many values for the server's memory: they take over ${Math.round(roomBytes / megabyte)} MB.`;
  throw new ToolgateError("TOO_LARGE", `${message} Ask for less, or have the operator raise --max-old-space-size.`);
}

function leastHeapFor(text: string): number {
  let bytes = 0;
  let isInString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (character === '"') isInString = !isInString;
    else if (character === "\\") at++;
    else if (isInString) continue;
    else if (character === ",") bytes += heapBytes.member;
    else if (character === "[") bytes += heapBytes.list;
    else if (character === "{") bytes += heapBytes.object;
  }
  return bytes;
}
