import { once } from "node:events";
import type { AddressInfo } from "node:net";
import fc from "fast-check";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket, WebSocketServer } from "ws";
import { networkLimits } from "./limits";
import { maxFrameBytes, Wire } from "./wire";

afterEach(() => vi.useRealTimers());

async function connectPair(held?: { bytes: number }) {
  const server = new WebSocketServer({ host: "127.0.0.1", port: 0, maxPayload: maxFrameBytes });
  await once(server, "listening");
  const near = new WebSocket(`ws://127.0.0.1:${(server.address() as AddressInfo).port}`, { autoPong: false });
  const [[far]] = await Promise.all([once(server, "connection"), once(near, "open")]);
  onTestFinished(() => {
    near.terminate();
    server.close();
  });
  const heard: Buffer[] = [];
  return { near, heard, receiver: new Wire(far, (message) => heard.push(message), held) };
}

test("messages arrive whole, and in order for each id", async () => {
  const { near, heard } = await connectPair();
  const sender = new Wire(near, () => undefined);
  const plans = fc.array(fc.tuple(fc.nat(5), fc.constantFrom(0, 10, 65_534, 65_535, 200_000)), { maxLength: 12 });
  for (const plan of fc.sample(plans, { seed: 1, numRuns: 20 })) {
    const sent = plan.map(([id, bytes], index) => [Buffer.of(id, index), Buffer.alloc(bytes, index)]);
    for (const parts of sent) sender.send(String(parts[0][0]), parts);
    await expect.poll(() => heard.length, { interval: 2, timeout: 10_000 }).toBe(sent.length);
    const byId = (messages: Buffer[]) => Buffer.concat(messages.toSorted((a, b) => a[0] - b[0]));
    expect(byId(heard.splice(0)).equals(byId(sent.map((parts) => Buffer.concat(parts))))).toBe(true);
  }
});

test("a short message passes a long one", async () => {
  const { near, heard } = await connectPair();
  const sender = new Wire(near, () => undefined);
  sender.send("long", [Buffer.alloc(1_000_000)]);
  sender.send("short", [Buffer.alloc(1)]);
  await expect.poll(() => heard.map(({ length }) => length), { timeout: 10_000 }).toEqual([1, 1_000_000]);
});

test("a long message that came just before the close is heard first", async () => {
  const { near, heard, receiver } = await connectPair();
  const piece = Buffer.alloc(maxFrameBytes, 1);
  for (let count = 0; count < 300; count++) near.send(piece);
  near.send(Buffer.of(0x81));
  near.close();
  await receiver.closed;
  expect(heard).toHaveLength(1);
});

test("links that share a backlog can't hold more than it, and a flood of heartbeats ends one too", async () => {
  const others = networkLimits.backlogBytes - 100_000;
  const held = { bytes: others };
  const [greedy, restless] = [await connectPair(held), await connectPair(held)];
  for (const track of [1, 2]) greedy.near.send(Buffer.alloc(maxFrameBytes, track));
  for (let count = 0; count < 1000; count++) restless.near.ping();
  await Promise.all([greedy.receiver.closed, restless.receiver.closed]);
  expect(greedy.receiver.fault).toContain("too many long messages");
  expect(restless.receiver.fault).toContain("too many heartbeats");
  expect(held.bytes).toBe(others);
});

test("a link that answers no heartbeat is ended", async () => {
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  const { receiver } = await connectPair();
  vi.advanceTimersByTime(networkLimits.heartbeatMs * networkLimits.missedHeartbeats);
  expect(receiver.fault).toBeUndefined();
  vi.advanceTimersByTime(networkLimits.heartbeatMs);
  await receiver.closed;
  expect(receiver.fault).toBe("it fell silent");
});
