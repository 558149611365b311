import { expect, test } from "vitest";
import { ToolgateError } from "@/server/platform/errors";
import { Backoff, backoffLimits } from "./backoff";

const failure = (code, details, overrides = {}) => new ToolgateError(code, "", details, overrides).toJSON();
const serverError = failure("UPSTREAM_ERROR", { upstream_status: 500, sent: true });
const timeout = failure("UPSTREAM_TIMEOUT", { sent: true });

function setUp() {
  const clock = { ms: 0 };
  const backoff = new Backoff(() => clock.ms);
  const service = { name: "shop" };
  /** Answers the wait if the call is held back. With `"pending"`, it does not end. */
  function call(error?, { member = "a", tool = "t", connection = "c", timeoutSeconds = 60 } = {}) {
    const caller = { member: { id: member } } as never;
    const judged = {
      tool: { id: tool, service, settings: {} },
      connection: { id: connection },
      timeoutSeconds,
    } as never;
    try {
      const trial = backoff.admit(caller, judged);
      if (error !== "pending") backoff.settle(caller, judged, error, trial);
      return undefined;
    } catch (held) {
      return (held as ToolgateError).details.retry_after_seconds as number;
    }
  }
  const fail = (error, who?) => Array.from({ length: backoffLimits.failuresInARow }, () => call(error, who));
  return { clock, call, fail };
}

test.each([serverError, timeout, failure("UPSTREAM_ERROR", { sent: false, cause: "ECONNREFUSED" })])(
  "%j holds back only the member, tool and account that keep meeting it",
  (error) => {
    const { call, fail } = setUp();
    expect(fail(error).filter(Boolean)).toEqual([]);
    expect(
      [{ member: "b" }, { tool: "u" }, { connection: "d" }].map((who) => call(undefined, who)).filter(Boolean),
    ).toEqual([]);
    expect(call()).toBe(1);
  },
);

test.each([
  [failure("UPSTREAM_ERROR", { upstream_status: 404 }, { fault: "caller" }), 60],
  [failure("UPSTREAM_ERROR", { upstream_body: "Shelf 9 is locked" }), 60],
  [failure("UPSTREAM_RATE_LIMITED", { upstream_status: 503 }), 60],
  [failure("CANCELLED", { sent: true }), 60],
  [failure("UPSTREAM_ERROR", { sent: false, retry_after_seconds: 2 }), 60],
  [timeout, 2],
])("%j with a timeout of %i s holds nothing back", (error, timeoutSeconds) => {
  const { call, fail } = setUp();
  fail(error, { timeoutSeconds });
  expect(call()).toBeUndefined();
});

test("one trial follows each pause, pauses grow to a limit, and one answer ends them", () => {
  const { clock, call, fail } = setUp();
  fail(serverError);
  const waits: number[] = [];
  for (let wait = call() as number; waits.length < 20; waits.push(wait)) {
    clock.ms += wait * 1000;
    expect(call(waits.length % 2 ? serverError : "pending")).toBeUndefined();
    wait = call() as number;
  }
  expect(waits).toEqual(waits.toSorted((a, b) => a - b));
  expect([waits[0], waits.at(-1)]).toEqual([1, 30]);
  clock.ms += 30_000;
  expect([call(), call(serverError), call()]).toEqual([undefined, undefined, undefined]);
});

test("a short outage holds nobody back a while later, and a new failure starts with the shortest pause", () => {
  const { clock, call, fail } = setUp();
  fail(serverError);
  clock.ms += 60_000;
  expect([call("pending"), call("pending"), call(serverError), call()]).toEqual([undefined, undefined, undefined, 1]);
});

test("a service that fails several members at several tools is held back for them, and for nobody else", () => {
  const { call } = setUp();
  for (let count = 0; count < backoffLimits.failuresInARow; count++)
    call(serverError, { member: `m${count % 3}`, tool: `t${count % 3}` });
  expect(call(undefined, { member: "m0", tool: "other" })).toBe(1);
  expect([call(serverError, { member: "late" }), call(undefined, { member: "late" })]).toEqual([undefined, 1]);
  expect([call(undefined, { member: "new" }), call(undefined, { member: "m0" })]).toEqual([undefined, undefined]);
});
