import { parse as parseForm } from "qs";
import { expect, test } from "vitest";
import type { SeenRequest } from "./local-server";
import type { Answer, startStandIn } from "./stand-in";

type Call = Awaited<ReturnType<typeof startStandIn>>["call"];

/** One request that a tool must send: its line, the stand-in's answer, and the body that it must have, if any. */
export type Step = [line: string, reply: unknown, body?: unknown];
export type ToolCase = [action: string, args: object, steps: Step[], result: unknown];

/** A reply that is more than a JSON body. */
export class WholeAnswer {
  constructor(readonly answer: Answer) {}
}

/** A file in a multipart body reads as `name type bytes`. */
export async function bodyOf({ headers, body, bytes }: SeenRequest): Promise<any> {
  const type = headers["content-type"] ?? "";
  if (!type.startsWith("multipart"))
    return body === "" ? undefined : type.includes("json") ? JSON.parse(body) : parseForm(body);
  const parts = await new Response(bytes, { headers: { "content-type": type } }).formData();
  const show = async (file: File) =>
    `${file.name} ${file.type} ${Buffer.from(await file.arrayBuffer()).toString("base64")}`;
  return Promise.all(
    [...parts].map(async ([name, value]) => `${name}=${typeof value === "string" ? value : await show(value)}`),
  );
}

export function testTools(call: Call, cases: ToolCase[]) {
  test.each(cases)("%s (%#)", async (action, args, steps, expected) => {
    const replies = steps.map(([, reply]) => (reply instanceof WholeAnswer ? reply.answer : { body: reply }));
    const { error, result, lines, sent } = await call(action, args, ...replies);
    expect(error).toBeUndefined();
    expect(lines).toEqual(steps.map(([line]) => line));
    expect(await Promise.all(sent.map(bodyOf))).toEqual(steps.map(([, , body]) => body));
    expect(result).toEqual(expected);
  });
}

/** Arguments that are refused with these words, before any request. */
export function testRefusals(call: Call, cases: [action: string, args: object, says: string][]) {
  test.each(cases)("%s refuses bad arguments (%#)", async (action, args, says) => {
    const { error, lines } = await call(action, args);
    expect(error).toMatchObject({ code: "INVALID_ARGUMENTS", message: expect.stringContaining(says) });
    expect(lines).toEqual([]);
  });
}

const failure = (code: string, fault: string, retryable: boolean, details = {}) => ({
  code,
  fault,
  retryable,
  details,
});

export const failures = {
  rateLimited: (seconds: unknown) =>
    failure("UPSTREAM_RATE_LIMITED", "upstream", true, { retry_after_seconds: seconds }),
  planLimit: failure("UPSTREAM_PLAN_LIMIT", "caller", false),
  rejectedCredential: failure("AUTH_EXPIRED", "caller", false),
  missingScope: (...scopes: string[]) =>
    failure("AUTH_REQUIRED", "caller", false, {
      reason: "missing_scope",
      ...(scopes[0] && { missing_scopes: scopes }),
    }),
  callers: (says: string) => ({
    ...failure("UPSTREAM_ERROR", "caller", false),
    message: expect.stringContaining(says),
  }),
  upstreams: (retryable: boolean, details = {}) => failure("UPSTREAM_ERROR", "upstream", retryable, details),
};

/** The stand-in's clock, far from ours, so that a wait until some time comes out the same in every run. */
export const theirClock = { date: "Mon, 01 Jan 2024 00:00:00 GMT", epochSeconds: 1_704_067_200 };

export function testFailures(
  call: Call,
  action: string,
  args: object,
  cases: [name: string, reply: Answer, error: object][],
) {
  test.each(cases)(`${action} meets %s`, async (_name, reply, expected) => {
    expect((await call(action, args, reply)).error).toMatchObject(expected);
  });
}
