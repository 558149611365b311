import { randomBytes } from "node:crypto";
import { afterAll, describe, expect, test } from "vitest";
import { connectMcp, restClient } from "@/test/support/clients";
import { startLocalServer } from "@/test/support/local-server";
import { textResult } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";

const { url, gateway, admin, addService, addAgent, created, readLog } = await startScene();
const rows = Array.from({ length: 20_000 }, (_, id) => ({ id, name: `Book ${id} 😀`, shelf: { row: id % 9 } }));
const page = { rows, next: "page-2" };
const trace = "at line 1\n".repeat(20_000);
const screenshot = { type: "image", mimeType: "image/png", data: "AAEC" };
const reads = (name, run) => ({ name, readOnly: true, run });
const tools = [
  reads("page", () => textResult(JSON.stringify(page))),
  reads("capped", () => textResult("x".repeat(1000))),
  reads("say", ({ text }) => textResult(text)),
  reads("login", () => textResult('{"password":"correct-horse-9"}')),
  reads("both", () => ({ structuredContent: { count: 1 }, ...textResult("y".repeat(900)) })),
  reads("locked", () => ({ isError: true, ...textResult("Shelf 9 is locked") })),
  reads("broken", () => ({ isError: true, content: [{ type: "text", text: trace }, screenshot] })),
  reads("down", (_args, _request, response) => void response.writeHead(503).end(trace)),
  // The fake lists its schema as text, which lets an output schema ride along.
].map((tool) => ({ ...tool, inputSchema: '{"type":"object"},"outputSchema":{"type":"object","required":["shelf"]}' }));
await addService({ name: "shelf" }, { tools });

const files = {
  pdf: ["application/pdf", Buffer.from([0xff, 0xfe, 0x00, 0x80])],
  png: ["image/png", randomBytes(60_000)],
  zip: ["application/zip", randomBytes(3_800_000)],
};
const api = await startLocalServer((request, response) => {
  const [type, bytes] = files[request.url.slice(1)];
  response.setHeader("content-type", type).end(bytes);
});
afterAll(() => api.stop());
const paths = Object.fromEntries(Object.keys(files).map((name) => [`/${name}`, { get: { operationId: name } }]));
await created("POST /services", {
  ...{ name: "files", kind: "openapi", url: api.origin, allow_private_network: true, default_access: "everyone" },
  spec: JSON.stringify({ openapi: "3.0.0", info: { title: "Files", version: "1" }, paths }),
});

const agent = await addAgent({ rate_limit_per_minute: 10_000 });
const { client, call } = await connectMcp(url, agent.api_key);
const fetchAs = (rest, execution_id, input = {}) =>
  rest(`GET /tools/executions/${execution_id}/result?${new URLSearchParams(input)}`);

describe.each([
  {
    channel: "MCP",
    run: (tool_name, more = {}) => call("execute_tool", { tool_name, ...more }),
    fetch: (execution_id, input = {}) => call("fetch_result", { execution_id, ...input }),
    attachmentsOf: async (tool_name) =>
      (await client.callTool({ name: "execute_tool", arguments: { tool_name } })).content.slice(1),
  },
  {
    channel: "REST",
    run: async (tool, more = {}) => (await agent.run(tool, {}, more)).body,
    fetch: async (execution_id, input = {}) => (await fetchAs(agent.rest, execution_id, input)).body,
    attachmentsOf: async (tool) => (await agent.run(tool)).body.attachments,
  },
])("over $channel", ({ run, fetch, attachmentsOf }) => {
  async function restOf(execution_id, { part = "result", path, offset }) {
    const { result, truncation } = await fetch(execution_id, { part, path, offset, max_response_chars: 500_000 });
    return truncation ? result.concat(await restOf(execution_id, truncation.cuts[0])) : result;
  }

  test("a long result keeps its shape, says what went, and can be read to its end", async () => {
    const answer = await run("shelf_page");
    const { result, truncation, execution_id } = answer;
    expect(JSON.stringify(answer).length).toBeLessThan(50_000);
    expect(result.next).toBe("page-2");
    expect(truncation).toMatchObject({
      original_chars: JSON.stringify(page).length,
      cuts: [{ path: "rows", unit: "items", kept: result.rows.length, total: rows.length }],
      note: expect.stringContaining("fetch_result"),
    });
    expect(JSON.stringify([...result.rows, ...(await restOf(execution_id, truncation.cuts[0]))])).toBe(
      JSON.stringify(rows),
    );
    expect(await fetch(execution_id, { path: "rows[19999].name" })).toEqual({ execution_id, result: "Book 19999 😀" });
    expect((await fetch(execution_id, { as_text: true })).truncation.note).toContain("the same as_text");
    expect((await fetch(execution_id, { path: "result.rows" })).error.message).toContain('the keys "rows", "next"');
  });

  test("fields keeps what it names, reports a miss, and leaves the rest to fetch", async () => {
    const { result, projection, execution_id } = await run("shelf_page", { fields: ["rows[2].shelf.row", "nxt"] });
    expect([result, projection.missing]).toEqual([{ rows: [{ shelf: { row: 2 } }] }, ["nxt"]]);
    expect((await fetch(execution_id, { path: "next" })).result).toBe("page-2");
    const small = await run("shelf_say", { arguments: { text: '{"a":1,"b":2}' }, fields: ["a"] });
    expect([small.result, (await fetch(small.execution_id, { path: "b" })).result]).toEqual([{ a: 1 }, 2]);
    const prose = await run("shelf_say", { arguments: { text: "Prose" }, fields: ["a"] });
    expect(prose).toMatchObject({ result: "Prose", projection: { missing: ["a"], matched_nothing: true } });
    const none = await run("shelf_say", { arguments: { text: '{"rows":[]}' }, fields: ["rows[].id"] });
    expect(none.projection).toEqual({ fields: ["rows[].id"], missing: [], empty: ["rows[].id"] });
  });

  test("a path goes on into a string that holds JSON, but not into prose", async () => {
    const inner = JSON.stringify([{ id: 1, body: "b".repeat(900) }]);
    const fenced = `Rows are in <untrusted-data-7>.\n<untrusted-data-7>\n${inner}\n</untrusted-data-7>\nBe careful.`;
    const text = JSON.stringify({ list: [inner], fenced, prose: `See ${inner}` });
    const fields = ["list[0][].id", "fenced[].id", "prose[].id"];
    const { result, projection, execution_id } = await run("shelf_say", { arguments: { text }, fields });
    expect([result, projection.missing]).toEqual([{ list: [[{ id: 1 }]], fenced: [{ id: 1 }] }, ["prose[].id"]]);
    expect((await fetch(execution_id, { path: "list[0]" })).result).toBe(inner);
    const start = await fetch(execution_id, { path: "list[0][0]", max_response_chars: 200 });
    expect(start.result.body + (await restOf(execution_id, start.truncation.cuts[0]))).toBe("b".repeat(900));
  });

  test("a result that the log masks further is fetched as it was answered", async () => {
    await created("PATCH /tools/shelf_login/settings", { redaction_exempt_paths: ["password"] });
    const { result, execution_id } = await run("shelf_login");
    expect(result).toEqual({ password: "correct-horse-9" });
    expect(await fetch(execution_id)).toEqual({ execution_id, result });
    expect(JSON.stringify(await readLog(execution_id))).not.toContain("correct-horse");
  });

  test("text beside a structured result shares the cap", async () => {
    const { result, upstream_text, truncation, execution_id } = await run("shelf_both", { max_response_chars: 200 });
    expect([result, upstream_text.length < 200]).toEqual([{ count: 1 }, true]);
    expect(upstream_text + (await restOf(execution_id, truncation.cuts[0]))).toBe("y".repeat(900));
  });

  test.each([{ max_response_chars: 500_001 }, { max_response_chars: 99 }, { fields: ["rows[1:5]"] }])(
    "%j is refused",
    async (more) => {
      expect((await run("shelf_page", more)).error.code).toBe("INVALID_ARGUMENTS");
    },
  );

  test("a tool's own error is not hidden by its output schema", async () => {
    const { error, execution_id } = await run("shelf_locked");
    expect(error).toMatchObject({ code: "UPSTREAM_ERROR", message: "Shelf 9 is locked" });
    expect((await readLog(execution_id)).log.status).toBe("failed");
  });

  test("a long error is cut as a result is, and its images are attachments", async () => {
    const broken = await run("shelf_broken", { max_response_chars: 200 });
    expect(JSON.stringify(broken).length).toBeLessThan(5000);
    expect(broken.error.message + (await restOf(broken.execution_id, broken.truncation.cuts[0]))).toBe(trace);
    expect(await attachmentsOf("shelf_broken")).toEqual([screenshot]);
    const { error, truncation, execution_id } = await run("shelf_down");
    expect(error).toMatchObject({ code: "UPSTREAM_ERROR", retryable: true, details: { upstream_status: 503 } });
    expect(error.details.upstream_body + (await restOf(execution_id, truncation.cuts[0]))).toBe(trace);
    expect((await fetch((await run("shelf_locked")).execution_id)).error.code).toBe("NOT_FOUND");
  });

  test("a file or an image arrives exact, and a large one in pieces", async () => {
    const base64 = (name) => files[name][1].toString("base64");
    const pdf = await run("files_pdf");
    expect(pdf.result).toEqual({ media_type: "application/pdf", size_bytes: 4 });
    const fetched = await fetch(pdf.execution_id, { part: "attachments", path: "[0].resource.blob" });
    expect(fetched.result).toBe(base64("pdf"));
    expect(await attachmentsOf("files_pdf")).toMatchObject([
      { type: "resource", resource: { mimeType: "application/pdf", blob: base64("pdf") } },
    ]);
    expect(await attachmentsOf("files_png")).toEqual([{ type: "image", mimeType: "image/png", data: base64("png") }]);

    const { attachments, truncation, execution_id } = await run("files_zip");
    expect([attachments, truncation.cuts]).toMatchObject([undefined, [{ part: "attachments", kept: 0, total: 1 }]]);
    const start = await fetch(execution_id, { part: "attachments" });
    const blob = start.result[0].resource.blob + (await restOf(execution_id, start.truncation.cuts[0]));
    expect(blob === base64("zip")).toBe(true);
  });

  test("NUL and half a pair are answered and stored, and no cut splits a character", async () => {
    const text = `\0\ud83d ${"😀".repeat(40_000)}`;
    for (const max_response_chars of [200, 201]) {
      const { result, truncation, execution_id } = await run("shelf_say", { arguments: { text }, max_response_chars });
      expect(result.endsWith("😀")).toBe(true);
      expect(result + (await restOf(execution_id, truncation.cuts[0]))).toBe(text);
    }
    const { execution_id } = await run("shelf_say", { arguments: { text: "\0\ud83d" } });
    expect((await readLog(execution_id)).payload.response.value).toBe("\0\ud83d");
  });
});

const { query } = gateway.storage;
const copies = async (id) => (await query(`SELECT id FROM "StoredResult" WHERE id = '${id}'`)).length;
const storeOne = async (caller = agent) => (await caller.rest("POST /tools/call/shelf_page")).body.execution_id;

test("a result that fits gets no copy, and is read from the log", async () => {
  const { execution_id, truncation } = (await agent.run("shelf_say", { text: '{"a":[1.10]}' })).body;
  expect([truncation, await copies(execution_id)]).toEqual([undefined, 0]);
  expect((await fetchAs(agent.rest, execution_id, { path: "a.0" })).text).toContain('"result":1.10');
});

test("an admin's cap holds over a larger one, also when fetching", async () => {
  await created("PATCH /tools/shelf_capped/settings", { max_response_chars: 300 });
  const { body } = await agent.run("shelf_capped", {}, { max_response_chars: 5000 });
  const fetched = await fetchAs(agent.rest, body.execution_id, { max_response_chars: 5000 });
  for (const { result, truncation } of [body, fetched.body]) {
    expect(result.length).toBeLessThan(300);
    expect(truncation).toMatchObject({ max_response_chars: 300, note: expect.stringContaining("An admin") });
  }
});

test("a copy is its member's alone, within the key's limits and their access, for 24 hours", async () => {
  const id = await storeOne({ rest: admin });
  const statusFor = async (rest) => (await fetchAs(rest, id, { path: "next" })).status;
  const withKey = async (limits) => restClient(url, (await created("POST /keys", { name: "Own", ...limits })).api_key);
  const readers = [await withKey({}), await withKey({ allowed_tools: ["shelf_say"] }), agent.rest];
  expect(await Promise.all(readers.map(statusFor))).toEqual([200, 403, 404]);
  expect((await fetchAs(admin, await storeOne())).status).toBe(404);

  const paused = await addAgent();
  const own = await storeOne(paused);
  await created(`POST /keys/${paused.key_id}/pause`, {});
  expect((await fetchAs(paused.rest, own)).body.error.code).toBe("PAUSED");

  await created("PATCH /tools/shelf_page/settings", { enabled: false });
  expect(await statusFor(admin)).toBe(403);
  await created("PATCH /tools/shelf_page/settings", { enabled: true });
  const dayAgo = Date.now() - 24 * 3600 * 1000;
  const time = gateway.storage.env.DATABASE_URL ? `'${new Date(dayAgo).toISOString()}'` : dayAgo;
  await query(`UPDATE "CallRecord" SET "startedAt" = ${time} WHERE id = '${id}'`);
  expect(await statusFor(admin)).toBe(404);
});

test("past a total, the oldest copies make room: first the member's own", async () => {
  const weigh = (id, megabytes) => query(`UPDATE "StoredResult" SET bytes = ${megabytes * 2 ** 20} WHERE id = '${id}'`);
  const [one, other] = [await addAgent(), await addAgent()];
  const [theirs, first, second] = [await storeOne(other), await storeOne(one), await storeOne(one)];
  await weigh(first, 256);
  await storeOne(one);
  expect(await Promise.all([theirs, first, second].map(copies))).toEqual([1, 0, 1]);
  expect((await fetchAs(one.rest, first)).body.error.message).toContain("made room");
  await weigh(theirs, 1024);
  await storeOne(one);
  expect(await Promise.all([theirs, second].map(copies))).toEqual([0, 1]);
});

test("if the copy can't be stored, the result comes whole", async () => {
  await query('ALTER TABLE "StoredResultPiece" RENAME TO "Away"');
  const { body } = await agent.run("shelf_page", {}, { fields: ["next"] });
  await query('ALTER TABLE "Away" RENAME TO "StoredResultPiece"');
  expect([body.result.rows.length, body.truncation]).toEqual([rows.length, undefined]);
  expect(body.warning).toContain("could not be stored");
});
