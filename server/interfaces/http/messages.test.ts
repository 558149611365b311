import { EventEmitter } from "node:events";
import type { IncomingMessage } from "node:http";
import { afterEach, expect, test } from "vitest";
import { limits, megabyte } from "@/server/platform/limits";
import { readBody } from "./messages";

const piece = Buffer.alloc(megabyte);
const arriving: EventEmitter[] = [];
afterEach(() => arriving.splice(0).forEach((request) => request.emit("close")));

/** A body of which so many bytes have arrived. `end` answers its length, or the code of its refusal. */
function upload(bytes: number) {
  const request = Object.assign(new EventEmitter(), { headers: {} });
  arriving.push(request);
  const outcome = readBody(request as IncomingMessage, limits.importRequestBytes).then(
    ({ length }) => length,
    ({ code }) => code,
  );
  for (let sent = 0; sent < bytes; sent += piece.length) request.emit("data", piece);
  const finish = (event: string) => {
    request.emit(event);
    request.emit("close");
    return outcome;
  };
  return { end: () => finish("end"), cutOff: () => finish("error") };
}

const large = limits.requestBytes + megabyte;
const largestInBudget = limits.arrivingUploadBytes / (limits.importRequestBytes - limits.requestBytes);
const fillBudget = () => Array.from({ length: largestInBudget }, () => upload(limits.importRequestBytes));

test("a full budget refuses a large upload, and no ordinary one", async () => {
  fillBudget();
  expect(await upload(large).end()).toBe("OVERLOADED");
  expect(await upload(limits.requestBytes).end()).toBe(limits.requestBytes);
});

test("an upload gives its room back when it ends, is cut off or is refused", async () => {
  expect(await upload(large).end()).toBe(large);
  expect(await upload(limits.importRequestBytes).cutOff()).toBe("CANCELLED");
  const tooLarge = upload(limits.importRequestBytes + megabyte);
  const all = fillBudget();
  expect(await tooLarge.end()).toBe("TOO_LARGE");
  expect(await upload(large).end()).toBe("OVERLOADED");
  for (const one of all) expect(await one.cutOff()).toBe("CANCELLED");
  expect(await upload(large).end()).toBe(large);
});
