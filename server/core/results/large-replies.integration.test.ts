import { randomBytes } from "node:crypto";
import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { stringifyJson } from "@/server/platform/json";
import { maxInlineBytes } from "@/server/providers/payload";
import { connectMcp } from "@/test/support/clients";
import { startLocalServer } from "@/test/support/local-server";
import { textResult, writeEvent } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";
import { jsonValue } from "./testing/json-values";

const { url, addService, addAgent, created, readLog } = await startScene();
const token = "planted-secret-0123456789";
const auth = { type: "bearer", token };
const open = { allow_private_network: true, default_access: "everyone" };

// Each upstream answers with the text that it is given.
const tools = [{ name: "say", readOnly: true, run: ({ text }) => text }];
await addService({ name: "json", auth }, { tools });
await addService({ name: "events", auth }, { tools, streams: true });
const program = `require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const known = { initialize: { protocolVersion: "2025-06-18" }, "tools/list": { tools: [{ name: "say", inputSchema: {}, annotations: { readOnlyHint: true } }] } };
  if (id) console.log('{"result":' + (JSON.stringify(known[method]) ?? params.arguments.text) + ',"jsonrpc":"2.0","id":' + id + "}");
});`;
await created("POST /services", {
  ...{ name: "piped", kind: "stdio", default_access: "everyone" },
  ...{ command: "node", args: ["-e", program], env: { API_TOKEN: token } },
});
let stream;
const legacy = await startLocalServer(({ method, url, body }, response) => {
  if (method === "GET") return (stream = writeEvent(response)).write("event: endpoint\ndata: /messages\n\n");
  response.writeHead(url === "/messages" ? 202 : 405).end();
  const { id, method: asked, params } = url === "/messages" ? JSON.parse(body) : {};
  const listed = [{ name: "say", inputSchema: {}, annotations: { readOnlyHint: true } }];
  const known = { initialize: { protocolVersion: "2024-11-05" }, "tools/list": { tools: listed } };
  if (!id) return;
  const result = JSON.stringify(known[asked]) ?? params.arguments?.text;
  stream.write(`data: {"jsonrpc":"2.0","id":${id},${result ? `"result":${result}` : '"error":{"code":-32601}'}}\n\n`);
});
afterAll(() => legacy.stop());
await created("POST /services", { name: "legacy", kind: "mcp", url: `${legacy.origin}/sse`, auth, ...open });
const api = await startLocalServer(({ body }, response) => {
  const { text, base64, status = 200, type = "application/json" } = JSON.parse(body);
  response.writeHead(status, { "content-type": type, link: "</next>" }).end(text ?? Buffer.from(base64, "base64"));
});
afterAll(() => api.stop());
const properties = { text: {}, base64: {}, status: {}, type: {} };
const requestBody = { content: { "application/json": { schema: { type: "object", properties } } } };
const paths = { "/say": { post: { operationId: "say", requestBody } } };
const spec = JSON.stringify({ openapi: "3.0.0", info: { title: "Say", version: "1" }, paths });
await created("POST /services", { name: "api", kind: "openapi", url: api.origin, spec, auth, ...open });
await created("POST /services", {
  ...{ name: "plain", kind: "http", url: api.origin, auth, ...open },
  access_policy: { methods: ["POST"] },
});

const agent = await addAgent({ rate_limit_per_minute: 100_000, require_confirmation: false });
const mcp = await connectMcp(url, agent.api_key);
const fetchRaw = (id, input) => agent.rest(`GET /tools/executions/${id}/result?${new URLSearchParams(input)}`);
const withoutId = ({ text, body }) => text.replaceAll(body.execution_id, "");

async function wholeOf(id, part = "result", offset = 0) {
  const { result, truncation } = (await fetchRaw(id, { part, offset, as_text: true, max_response_chars: 500_000 }))
    .body;
  return truncation ? result + (await wholeOf(id, part, truncation.cuts[0].offset)) : result;
}

/** The same JSON, in a reply that is too large for the event loop. */
const padded = (json) => `{${" ".repeat(maxInlineBytes)}${json.slice(1)}`;
const inText = (json) => JSON.stringify(textResult(json));
const structured = (json) => `{"structuredContent":${json},"content":[{"type":"text","text":"Beside it"}]}`;

describe.each([
  { service: "json", wrap: inText },
  { service: "json", wrap: structured },
  { service: "events", wrap: structured },
  { service: "piped", wrap: inText },
  { service: "legacy", wrap: structured },
  { service: "plain", wrap: (json) => json },
  { service: "api", wrap: (json) => json },
])("a large reply of $service ($wrap.name)", ({ service, wrap }) => {
  const say = (text, more) =>
    service === "plain"
      ? agent.run("plain_request", { method: "POST", path: "/say", body: { text } }, more)
      : agent.run(`${service}_say`, { text }, more);

  test("is answered, logged and fetched as the same small one is", async () => {
    const fields = fc.constantFrom(undefined, ["value"], ["value[].a", "value.b", "echo"]);
    const cap = fc.integer({ min: 200, max: 1500 });
    const property = fc.asyncProperty(jsonValue, fields, cap, async (value, fields, max_response_chars) => {
      const reply = wrap(stringifyJson({ value, echo: `It was ${token}` }));
      const small = await say(reply, { fields, max_response_chars });
      const large = await say(padded(reply), { fields, max_response_chars });
      expect([large.body.status, withoutId(large)]).toEqual(["success", withoutId(small)]);
      const [smallId, largeId] = [small.body.execution_id, large.body.execution_id];
      expect(await wholeOf(largeId)).toBe(stringifyJson({ value, echo: "It was [REDACTED]" }));
      expect((await readLog(largeId)).payload.response).toEqual((await readLog(smallId)).payload.response);
    });
    await fc.assert(property, { seed: 1, numRuns: 8 });
  });

  test("keeps its digits and characters, and is fetched whole", async () => {
    const row = (id) => `{"id":900719925474099${id}3,"price":1.10,"name":"\\u0000\\ud83d 😀"}`;
    const json = `{"rows":[${Array.from({ length: 12_000 }, (_, id) => row(id)).join()}],"next":"page-2"}`;
    const { body, text } = await say(wrap(json));
    expect(text).toContain(`"result":{"rows":[${row(0)},${row(1)},`);
    expect([body.result.next, body.truncation.original_chars]).toEqual(["page-2", json.length]);
    expect((await wholeOf(body.execution_id)) === json).toBe(true);
    expect((await readLog(body.execution_id)).log.status).toBe("success");
  });
});

test("a large copy is read as a small one is, refusals included", async () => {
  const input = fc.record({
    path: fc.constantFrom("value", "value[]", "value.a", "value[1]"),
    offset: fc.nat(3),
    max_response_chars: fc.integer({ min: 200, max: 1500 }),
    as_text: fc.boolean(),
  });
  const property = fc.asyncProperty(jsonValue, input, async (value, input) => {
    const [small, large] = await Promise.all(
      ["", "x".repeat(maxInlineBytes)].map(async (filler) => {
        const { body } = await agent.run("api_say", { text: stringifyJson({ value, filler }) });
        return withoutId(await fetchRaw(body.execution_id, input));
      }),
    );
    expect(large).toBe(small);
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

describe.each([
  { channel: "MCP", run: (tool_name, args) => mcp.call("execute_tool", { tool_name, arguments: args }) },
  { channel: "REST", run: async (tool, args) => (await agent.run(tool, args)).body },
])("over $channel", ({ run }) => {
  const page = `<p>It was ${token}</p>\n`.repeat(20_000);
  const masked = page.replaceAll(token, "[REDACTED]");

  test("large text is masked, cut and kept, with its headers", async () => {
    const answer = await run("api_say", { text: page, type: "text/html" });
    expect([masked.startsWith(answer.result), answer.upstream_headers]).toEqual([true, { link: "</next>" }]);
    expect(JSON.parse(await wholeOf(answer.execution_id)) === masked).toBe(true);
  });

  test("a large file keeps its exact bytes", async () => {
    const base64 = Buffer.concat([Buffer.from([0xff, 0xfe, 0, 0x80]), randomBytes(maxInlineBytes)]).toString("base64");
    const { result, execution_id } = await run("api_say", { base64, type: "application/pdf" });
    expect(result).toEqual({ media_type: "application/pdf", size_bytes: maxInlineBytes + 4 });
    expect(JSON.parse(await wholeOf(execution_id, "attachments"))[0].resource.blob === base64).toBe(true);
  });

  test.each([0, maxInlineBytes])("a file of %i more bytes keeps all of them but the credential", async (length) => {
    const file = (secret) => Buffer.from(`\xff${secret}${"\0".repeat(length)}`, "latin1").toString("base64");
    const { redaction, execution_id } = await run("api_say", { base64: file(token), type: "application/pdf" });
    expect(redaction.fields).toMatchObject([{ part: "attachments", path: "[0].resource.blob", rule: "credential" }]);
    const [{ resource }] = JSON.parse(await wholeOf(execution_id, "attachments"));
    expect(resource.blob === file("*".repeat(token.length))).toBe(true);
  });

  test.each([
    [401, { code: "AUTH_EXPIRED" }],
    [422, { code: "UPSTREAM_ERROR", fault: "caller" }],
    [501, { code: "UPSTREAM_ERROR", details: { effect_unknown: true } }],
  ])("a large body of HTTP %i is judged, masked, cut and kept", async (status, expected) => {
    const { error, execution_id } = await run("api_say", { text: page, status });
    expect(error).toMatchObject(expected);
    expect([error.details.upstream_body.length < 50_000, masked.startsWith(error.details.upstream_body)]).toEqual([
      true,
      true,
    ]);
    expect(JSON.parse(await wholeOf(execution_id, "error")).details.upstream_body === masked).toBe(true);
    expect((await readLog(execution_id)).log.status).toBe("failed");
  });

  test.each([
    [
      "a tool's own error",
      JSON.stringify({ isError: true, ...textResult(page) }),
      "UPSTREAM_ERROR",
      "<p>It was [REDACTED]",
    ],
    [
      "an error beside an unknown member",
      `${JSON.stringify({ isError: true, ...textResult(page) })},"more":1`,
      "UPSTREAM_ERROR",
      "<p>It was [REDACTED]",
    ],
    ["broken JSON", padded("{,}"), "UPSTREAM_ERROR", "not valid JSON"],
    ["too deep a result", padded(structured(`${"[".repeat(200)}${"]".repeat(200)}`)), "TOO_LARGE", "nested"],
  ])("%s in a large MCP reply fails its call", async (_name, text, code, words) => {
    const { error, execution_id } = await run("piped_say", { text });
    expect([error.code, error.message.slice(0, 200)]).toEqual([code, expect.stringContaining(words)]);
    expect((await readLog(execution_id)).log.status).toBe("failed");
  });
});

test.each([60_000, 100_000, 400_000])("a result of %i characters that came whole can be fetched", async (length) => {
  const text = JSON.stringify("y".repeat(length));
  const { body } = await agent.run("api_say", { text }, { max_response_chars: 500_000 });
  expect([body.result.length, body.truncation]).toEqual([length, undefined]);
  expect((await wholeOf(body.execution_id)) === text).toBe(true);
});
