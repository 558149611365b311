import type { ServerResponse } from "node:http";
import { setTimeout as realSleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { startMcpUpstream, textResult, writeEvent, type FakeTool } from "@/test/support/mcp-upstream";
import { connect } from "./testing/connect";

// In a file of its own: undici keeps one timer for all its limits, and that must be made on the fake clock.
test("no limit but its own ends a call, before its reply starts or in the middle of it", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const waiting: (() => ServerResponse)[] = [];
  const run: FakeTool["run"] = ({ opens }, request, response) => {
    if (opens) writeEvent(response);
    waiting.push(() => writeEvent(response, { id: JSON.parse(request.body).id, result: textResult("done") }).end());
  };
  const server = await startMcpUpstream({ tools: [{ name: "slow", run }] });
  const { call } = await connect(server);
  const outcomes = Promise.allSettled([
    call("slow", {}, deadlineIn(600)),
    call("slow", { opens: true }, deadlineIn(600)),
    call("slow", {}, deadlineIn(5)),
  ]);
  while (waiting.length < 3) await realSleep(5);
  for (let second = 0; second < 590; second++) await vi.advanceTimersByTimeAsync(1000);
  for (const answer of waiting) answer();
  const done = { value: { result: "done" } };
  expect(await outcomes).toMatchObject([done, done, { reason: { code: "UPSTREAM_TIMEOUT" } }]);
  expect(server.calls).toHaveLength(3);
});
