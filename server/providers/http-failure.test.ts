import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { ToolgateError } from "@/server/platform/errors";
import { diagnose, failureOf } from "./http-failure";
import { rpcFailure, toOutput } from "./mcp/tool-output";
import type { UpstreamTarget } from "./provider";

const target = { url: new URL("https://api.example.com"), credential: { headers: {}, query: {} } } as UpstreamTarget;
const textOf = (body) => (typeof body === "string" ? body : JSON.stringify(body));

function overHttp(status, body: unknown = "", headers = {}, sent?) {
  const reply = { status, headers, body: Buffer.from(textOf(body)) };
  return failureOf(reply, target, diagnose(reply, sent));
}

function overMcp(body, sent?): ToolgateError {
  try {
    toOutput({ isError: true, content: [{ type: "text", text: textOf(body) }] }, sent);
  } catch (error) {
    return error as ToolgateError;
  }
  throw new Error("It did not fail.");
}

const verdictOf = ({ code, fault, retryable, details }) => [code, fault, retryable, details.retry_after_seconds];
const throttled = (wait?) => ["UPSTREAM_RATE_LIMITED", "upstream", true, wait];
const capped = (wait?) => ["UPSTREAM_PLAN_LIMIT", "caller", true, wait];
const broke = ["UPSTREAM_PLAN_LIMIT", "caller", false, undefined];
const wrongRequest = ["UPSTREAM_ERROR", "caller", false, undefined];

describe.each([
  ["Too many requests", throttled()],
  ["Rate limit exceeded. Retry after 30 seconds.", throttled(30)],
  [{ message: "You have exceeded a secondary rate limit. Please wait 2 minutes." }, throttled(120)],
  [{ message: "API rate limit exceeded for user ID 1." }, throttled()],
  [{ message: "You are being rate limited.", retry_after: 1.2 }, throttled(2)],
  [{ ok: false, error: "ratelimited" }, throttled()],
  [{ errors: [{ reason: "userRateLimitExceeded" }] }, throttled()],
  [{ error: { message: "Rate limit reached on tokens per min. Please try again in 1m20.5s." } }, throttled(81)],
  [{ error: { message: "Quota exceeded for quota metric 'Queries' and limit of queries per minute" } }, throttled()],
  ['The API said {"error":{"type":"rate_limit_error"}}', throttled()],
  ["Rate limit exceeded. Upgrade your plan at https://example.com/pricing", capped()],
  ["Monthly quota exceeded. It resets in 3 days.", capped(259_200)],
  ["You have reached your daily request limit.", capped()],
  ["Quota exceeded", capped()],
  ["Monthly quota exceeded. Contact customer support in order to raise it.", capped()],
  ["Too many requests for orders", throttled()],
  [{ error: { errors: [{ reason: "dailyLimitExceeded" }] } }, capped()],
  [{ error: { message: "You exceeded your current quota.", code: "insufficient_quota" } }, broke],
  [{ error: { type: "invalid_request_error", message: "Your credit balance is too low." } }, broke],
])("the words %j", (body, verdict) => {
  test.each([429, 403, 400, 503])("mean the same with HTTP %i", (status) => {
    expect(verdictOf(overHttp(status, body))).toEqual(verdict);
  });

  test("mean the same from an MCP server", () => {
    expect(verdictOf(overMcp(body))).toEqual(verdict);
    const error = typeof body === "string" ? { message: body } : { message: "Failed", data: body };
    expect(verdictOf(rpcFailure({ code: -32000, ...error }))).toEqual(verdict);
  });
});

test.each([
  "Shelf 9 is locked",
  "limit must be at most 100",
  "The character limit was exceeded",
  "Disk quota exceeded",
  "The card has insufficient funds",
  'The label "rate limit exceeded" is archived',
  "Note not found: too many requests",
  "Set rate_limit to a number. See /pricing for the monthly plans",
  "Order 429 is closed",
  "429 items could not be imported",
  "The query returned 402 rows, and one was expected",
  "Error: 500 characters is the most that a title takes",
  "Too many requests in one batch",
  "Payment required before shipping",
  "The customer has insufficient credit",
  "Credit limit exceeded for this order",
  "Daily withdrawal limit exceeded",
  "The monthly spending limit was reached on this card",
  "Mailbox quota exceeded",
  { message: "That title is taken", request: { title: "Quota exceeded" } },
])("%j is no limit", (body) => {
  expect(verdictOf(overHttp(400, body))).toEqual(wrongRequest);
  expect(overMcp(body)).toMatchObject({ code: "UPSTREAM_ERROR", message: textOf(body), retryable: false });
});

test("a declined card is no plan limit, though it comes as a 402", () => {
  const declined = { error: { type: "card_error", message: "Your card was declined." } };
  expect([verdictOf(overHttp(402, declined)), verdictOf(overHttp(402, "Add a card"))]).toEqual([wrongRequest, broke]);
});

test("an echo of the caller's words changes no verdict", () => {
  const phrase = fc.constantFrom(
    "Rate limit exceeded",
    "quota_exceeded",
    "HTTP 429",
    "insufficientQuota",
    "status 503",
  );
  const echoes = fc.property(fc.lorem(), phrase, fc.lorem(), (before, words, after) => {
    const title = `${before} ${words} ${after}`;
    expect(verdictOf(overHttp(400, `Can't save ${title}`, {}, { title }))).toEqual(wrongRequest);
    expect(verdictOf(overMcp(`Can't save ${title}`, { title }))).toEqual(verdictOf(overMcp("Can't save")));
  });
  fc.assert(echoes, { seed: 1 });
});

test("words past the start of a body are not read", () => {
  expect(verdictOf(overHttp(403, `${"x ".repeat(20_000)}rate limit exceeded`))).toEqual(wrongRequest);
});

test.each([
  [402, broke],
  [404, wrongRequest],
  [408, ["UPSTREAM_ERROR", "upstream", true, undefined]],
  [429, throttled()],
  [500, ["UPSTREAM_ERROR", "upstream", true, undefined]],
  [501, ["UPSTREAM_ERROR", "upstream", false, undefined]],
  [503, ["UPSTREAM_ERROR", "upstream", true, undefined]],
])("status %i means the same when an MCP server passes it on", (status, verdict) => {
  expect(verdictOf(overHttp(status))).toEqual(verdict);
  expect(verdictOf(overMcp(`Request failed with status code ${status}`))).toEqual(verdict);
  expect(verdictOf(overMcp({ status }))).toEqual(verdict);
});

const then = Date.UTC(2020, 0, 1);
test.each([
  [{ "retry-after": "12" }, 12],
  [{ "retry-after": new Date(then + 90_000).toUTCString() }, 90],
  [{ "retry-after": "-1" }, undefined],
  [{ "retry-after-ms": "1500", "retry-after": "9" }, 2],
  [{ "x-ratelimit-reset": "7" }, 7],
  [{ "x-ratelimit-reset": String(then / 1000 + 40) }, 40],
  [{ "x-ratelimit-reset": String(then + 41_000) }, 41],
  [{ "x-ratelimit-reset": String(then / 1000 - 5) }, 0],
  [{ "ratelimit-reset": "8" }, 8],
  [{ ratelimit: "limit=10, remaining=0, reset=5" }, 5],
  [{ ratelimit: '"day";r=80;t=4000, "burst";r=0;t=6' }, 6],
])("%j is a wait of %s seconds, by the upstream's own clock", (headers, seconds) => {
  expect(verdictOf(overHttp(429, "", { ...headers, date: new Date(then).toUTCString() }))).toEqual(throttled(seconds));
});

test("headers make a 403 a limit only when no call is left", () => {
  const window = (left) => ({ "x-ratelimit-remaining": left, "x-ratelimit-reset": "20" });
  expect(verdictOf(overHttp(403, "", window("0")))).toEqual(throttled(20));
  expect(verdictOf(overHttp(403, "", window("10")))).toEqual(wrongRequest);
  expect(overHttp(500, "", window("0")).details.retry_after_seconds).toBeUndefined();
  expect(verdictOf(overHttp(503, "", { "retry-after": "4" }))).toEqual(["UPSTREAM_ERROR", "upstream", true, 4]);
});

test("a challenge names the missing scopes", () => {
  const challenge = 'Bearer error="insufficient_scope", scope="files:read files:write"';
  expect(overHttp(403, "", { "www-authenticate": challenge })).toMatchObject({
    code: "AUTH_REQUIRED",
    details: { reason: "missing_scope", missing_scopes: ["files:read", "files:write"] },
  });
});
