import { once } from "node:events";
import { request as httpRequest, type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import type { Core } from "@/server/core/core";
import type { ToolgateError } from "@/server/platform/errors";
import { megabyte } from "@/server/platform/limits";
import { Admission, admissionLimits } from "./admission";
import { credentialOf } from "./credential";
import { listen } from "./http-server";
import { readBody, sendFailure, sendJson } from "./messages";

/** More than a socket's buffers take. */
const largeReply = "a".repeat(32 * megabyte);

/** Its handler reads each body, and holds a request with `?hold` until `release`. */
async function start(limits: Partial<typeof admissionLimits>) {
  const admission = new Admission({ ...admissionLimits, quietRequests: 2, ...limits });
  admission.credentialOf = (request) => credentialOf({ publicUrl: "http://localhost" } as Core, request);
  const server = await listen("127.0.0.1", 0, admission);
  const held: (() => void)[] = [];
  const release = () => held.splice(0).forEach((resume) => resume());
  server.serve(
    async (request, response) => {
      try {
        const { length } = await readBody(request, 10 * megabyte);
        if (request.url?.endsWith("?hold")) await new Promise<void>((resume) => held.push(resume));
        sendJson(response, 200, request.url === "/large" ? largeReply : { length });
      } catch (error) {
        sendFailure(response, (error as ToolgateError).toJSON());
      }
    },
    async () => undefined,
    async () => undefined,
  );
  onTestFinished(() => server.drain(0, release));

  function open(path: string, key: string | OutgoingHttpHeaders) {
    const headers = { ...(typeof key === "string" ? { "x-api-key": key } : key), connection: "keep-alive" };
    const request = httpRequest({ host: "127.0.0.1", port: server.port, path, method: "POST", headers, agent: false });
    onTestFinished(() => void request.destroy());
    const reply = (once(request, "response") as Promise<[IncomingMessage]>).then(
      async ([response]) => ({ status: response.statusCode, headers: response.headers, body: await json(response) }),
      () => ({ status: 0 }),
    );
    return { request, reply };
  }
  function send(path: string, key: string | OutgoingHttpHeaders, bytes = 0) {
    const { request, reply } = open(path, key);
    request.end(Buffer.alloc(bytes));
    return reply;
  }
  const until = (condition: () => boolean) => vi.waitUntil(condition, { timeout: 20_000, interval: 5 });
  return { server, admission, held, release, open, send, until };
}

const refused = { status: 503, headers: { "retry-after": "1" }, body: { error: { code: "OVERLOADED" } } };

test("one key can't take the last places, a full server refuses at once, and probes still answer", async () => {
  const { admission, held, release, send, until } = await start({ requests: 11 });
  const replies = Array.from({ length: 20 }, () => send("/mcp?hold", "greedy"));
  await until(() => held.length + admission.refusedCount === 20);
  expect(held).toHaveLength(8);
  expect(await send("/mcp", "greedy")).toMatchObject(refused);
  expect(await send("/mcp", "other")).toMatchObject({ status: 200 });

  replies.push(...["a", "b", "c"].map((key) => send("/mcp?hold", key)));
  await until(() => held.length === 11);
  expect(await send("/mcp", "other")).toMatchObject(refused);
  for (const path of ["/api/health", "/api/health/ready", "/api/health/live?from=test"])
    expect(await send(path, "")).toMatchObject({ status: 200, body: { status: "ok" } });

  release();
  expect((await Promise.all(replies)).filter(({ status }) => status === 200)).toHaveLength(11);
  expect(await send("/mcp", "greedy")).toMatchObject({ status: 200 });
}, 30_000);

const keySpellings = [
  { "x-api-key": "abc" },
  { authorization: "Bearer abc" },
  { authorization: "bEARER \t abc" },
  { authorization: "Basic other", "x-api-key": "abc", cookie: "toolgate-session=other" },
];
const sessionSpellings = [
  { cookie: "toolgate-session=abc" },
  { cookie: "theme=dark; toolgate-session=%61bc" },
  { cookie: "toolgate-session=abc", authorization: "Bearer other" },
];

test.each([
  ["/mcp", keySpellings, { authorization: "Bearer other" }],
  ["/api/v1/tools/call", keySpellings, { authorization: "Bearer other" }],
  ["/api/trpc/execute_tool", sessionSpellings, { cookie: "toolgate-session=other" }],
])(
  "on %s a sender has one share, however it spells its headers",
  async (path, spellings, other) => {
    const { admission, held, send, until } = await start({ requests: 11 });
    for (let count = 0; count < 12; count++) void send(`${path}?hold`, spellings[count % spellings.length]);
    await until(() => held.length + admission.refusedCount === 12);
    expect(held).toHaveLength(8);
    expect(await send(path, other)).toMatchObject({ status: 200 });
  },
  30_000,
);

test("clients that never finish sending give way to one that does, and those that vanish free their places", async () => {
  const { admission, open, send, until } = await start({ requests: 5, slowBodyMs: 0 });
  const slow = ["a", "b", "c", "d", "e"].map((key) => open("/mcp", key));
  for (const { request } of slow) request.write("x");
  await until(() => admission.inFlight === 5);
  expect(await send("/mcp", "other", 10)).toMatchObject({ status: 200, body: { length: 10 } });
  expect(await Promise.race(slow.map(({ reply }) => reply))).toMatchObject(refused);
  for (const { request } of slow) request.destroy();
  await until(() => admission.inFlight === 0);
}, 30_000);

test("large bodies are bounded together until they are answered, and small ones still pass", async () => {
  const { held, release, send, until } = await start({ bodyBytes: 3 * megabyte, slowBodyMs: Infinity });
  const first = send("/mcp?hold", "one", 1.5 * megabyte);
  await until(() => held.length === 1);
  expect(await send("/mcp", "one", megabyte)).toMatchObject(refused);
  expect(await send("/mcp", "one", 1000)).toMatchObject({ status: 200 });
  expect(await send("/mcp", "other", megabyte / 2)).toMatchObject({ status: 200 });
  release();
  await first;
  expect(await send("/mcp", "one", megabyte)).toMatchObject({ status: 200 });
}, 30_000);

test("a reply keeps its place until its client has taken it, and a stop doesn't cut it off", async () => {
  const { server, admission, until } = await start({});
  const ask = async () => {
    const request = httpRequest({ host: "127.0.0.1", port: server.port, path: "/large" }).end();
    return ((await once(request, "response")) as [IncomingMessage])[0];
  };
  const [slow, vanishing] = [await ask(), await ask()];
  const draining = server.drain(30, () => undefined);
  vanishing.destroy();
  await until(() => admission.inFlight < 2);
  const { inFlight } = admission;
  expect(await json(slow)).toHaveLength(largeReply.length);
  await draining;
  expect([inFlight, admission.inFlight]).toEqual([1, 0]);
}, 30_000);
