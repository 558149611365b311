import { afterEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { limits } from "@/server/platform/limits";
import { Cancellation } from "@/server/platform/outbound/cancellation";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { connectorUpstream } from "./connector-upstream";
import { unlistedTool } from "./definitions";

const driver = { open: vi.fn(() => ({})), close: vi.fn(), run: vi.fn() };
const connector = {
  ...driver,
  test: async () => ({}),
  tools: [{ action: "put", description: "", effect: "write", input: z.strictObject({}), rows: true, run: driver.run }],
};
vi.mock("./load-connector", () => ({ loadedConnector: () => connector }));
afterEach(() => {
  vi.useRealTimers();
  vi.resetAllMocks();
});

function start(more = {}) {
  const settings = {
    address: "redis://:hunter22@cache",
    credential: undefined,
    policy: {},
    allowPrivateNetwork: false,
  };
  const upstream = connectorUpstream("redis", { ...settings, ...more });
  return {
    upstream,
    put: (args = {}, deadline = deadlineIn(15)) => upstream.call(unlistedTool("put"), args, deadline),
  };
}

test("a client is opened on first use, shared, closed when idle, and opened again", async () => {
  vi.useFakeTimers();
  driver.run.mockResolvedValue({ result: 1 });
  const { put } = start();
  expect(driver.open).not.toHaveBeenCalled();
  await Promise.all([put(), put()]);
  await vi.advanceTimersByTimeAsync(299_000);
  expect([driver.open.mock.calls.length, driver.close.mock.calls.length]).toEqual([1, 0]);
  await vi.advanceTimersByTimeAsync(1000);
  await put();
  expect([driver.open.mock.calls.length, driver.close.mock.calls.length]).toEqual([2, 1]);
});

test("calls in flight are capped, and finish before a replaced client closes", async () => {
  let finish = (_output: object) => {};
  driver.run.mockReturnValue(new Promise((resolve) => (finish = resolve)));
  const { upstream, put } = start();
  const calls = Array.from({ length: limits.callsInFlightPerService }, () => put());
  await expect(put()).rejects.toMatchObject({ code: "OVERLOADED", details: { sent: false } });
  await upstream.close?.();
  expect(driver.close).not.toHaveBeenCalled();
  finish({ result: 1 });
  await Promise.all(calls);
  await vi.waitFor(() => expect(driver.close).toHaveBeenCalledOnce());
});

test("a driver that never answers is left at the deadline, or when the call is cancelled", async () => {
  driver.run.mockReturnValue(new Promise(() => {}));
  const { put } = start();
  await expect(put({ timeout_seconds: 0.01 })).rejects.toMatchObject({
    code: "UPSTREAM_TIMEOUT",
    message: expect.stringMatching(/^Redis at cache:6379 did not answer within 0.01 s.*timeout_seconds/),
    details: { sent: true },
  });
  const cancellation = new Cancellation();
  const call = put({}, deadlineIn(15, cancellation));
  await vi.waitFor(() => expect(driver.run).toHaveBeenCalledTimes(2));
  cancellation.abort();
  await expect(call).rejects.toMatchObject({ code: "CANCELLED", details: { sent: true } });
});

test.each([
  ["ECONNREFUSED", false, /Could not reach/],
  ["SELF_SIGNED_CERT_IN_CHAIN", false, /ca_certificate/],
  ["ECONNRESET", true, /no complete answer/],
  ["ANYTHING_ELSE", true, /failed: wrapped/],
])("after %s, whether a write may have arrived is %s", async (code, sent, message) => {
  driver.run.mockRejectedValue(new Error("wrapped", { cause: Object.assign(new Error(code), { code }) }));
  await expect(start().put()).rejects.toMatchObject({ message: expect.stringMatching(message), details: { sent } });
});

test("the operator's word for a private network covers only the address's own hosts", async () => {
  driver.run.mockResolvedValue({ result: 1 });
  await start({ address: "redis://127.0.0.1", allowPrivateNetwork: true }).put();
  const [[{ guard }]] = driver.open.mock.calls as any;
  expect(() => guard.check("127.0.0.1", 6379)).not.toThrow();
  expect(() => guard.check("127.0.0.2", 6379)).toThrow(/private/);
});

test("a client that failed to open is tried again", async () => {
  driver.open.mockImplementationOnce(() => {
    throw new Error("not yet");
  });
  driver.run.mockResolvedValue({ result: 1 });
  const { put } = start();
  await expect(put()).rejects.toMatchObject({ details: { sent: false } });
  expect(await put()).toEqual({ result: 1 });
});
