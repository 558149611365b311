import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { serverLog, stdioServer } from "@/test/support/processes";
import type { ToolDefinition } from "../../provider";
import { stdioUpstream } from "../mcp-upstream";
import { lineReader } from "./line-reader";

test("lines come whole however their bytes are split", () => {
  const lines = fc.array(fc.string({ unit: "grapheme" }));
  const property = fc.property(lines, fc.integer({ min: 1, max: 20 }), (sent, size) => {
    const bytes = Buffer.from(sent.map((line) => `${line}\n`).join(""));
    const read: string[] = [];
    const feed = lineReader(Math.max(0, ...sent.map((line) => Buffer.byteLength(line))), (line) => read.push(line));
    for (let at = 0; at < bytes.length; at += size) expect(feed(bytes.subarray(at, at + size))).toBe(true);
    expect(read).toEqual(sent);
  });
  fc.assert(property, { seed: 1 });
});

test("a retired link finishes its calls, and never starts a process again", async () => {
  const log = await serverLog();
  const upstream = stdioUpstream({ command: "node", args: [stdioServer], env: { LOG_FILE: log.file }, mask: String });
  const call = () => upstream.call({ binding: { name: "noisy" } } as ToolDefinition, {}, deadlineIn(5));
  await call();
  const [last] = await Promise.all([call(), upstream.close?.()]);
  expect(last.result).toBe("heard");
  for (const late of [call, () => upstream.listTools?.()])
    await expect(late()).rejects.toMatchObject({ code: "CONFLICT", retryable: true, details: { sent: false } });
  expect([log.started().length, log.running()]).toEqual([1, []]);
});

test("a failure shows nothing that was printed for earlier calls", async () => {
  const upstream = stdioUpstream({ command: "node", args: [stdioServer], env: {}, mask: String });
  onTestFinished(() => upstream.close?.());
  const call = (name, args, seconds) =>
    upstream.call({ binding: { name } } as ToolDefinition, args, deadlineIn(seconds));
  await call("noisy", {}, 5);
  await expect(call("hang", { print: "Stuck" }, 0.5)).rejects.toThrow(/last printed:\nStuck\n$/);
});
