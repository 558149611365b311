import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { Agent, request as httpRequest } from "node:http";
import { Readable } from "node:stream";
import { text as textOf } from "node:stream/consumers";
import { setImmediate as nextTurn } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { afterAll, afterEach, beforeEach, describe, expect, test } from "vitest";
import { generateDocument } from "@/bench/openapi/documents";
import { readPeakMemoryMb, resetPeakMemory } from "@/bench/process-usage";
import { limits, megabyte } from "@/server/platform/limits";
import { signIn } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { textResult } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";
import { fileClient, skillFile, zipOf } from "@/test/support/zips";

// What docs/limits.md says that an operator needs.
const cap = { heapMb: 512, residentMb: 1536 };
/** Of a refused body, what may lie unread in the sockets. Linux buffers up to 32 MB at one end and 4 at the other. */
const inTransitBytes = 40 * megabyte;

const { gateway, url, admin, created, addService } = await startScene({
  env: { NODE_OPTIONS: `--max-old-space-size=${cap.heapMb}` },
});
const cookie = await signIn(url);

beforeEach(() => resetPeakMemory(gateway.process.pid));
afterEach(() => {
  if (process.platform === "linux") expect(readPeakMemoryMb(gateway.process.pid)).toBeLessThan(cap.residentMb);
});

/** A body that would go on for a gigabyte, and counts what was taken of it. */
function endless(start = "") {
  const filler = Buffer.alloc(megabyte / 4, "a");
  const taken = { bytes: 0 };
  async function* chunks() {
    yield start;
    // While its writes go through at once, a sender would otherwise never look for the answer.
    for (; taken.bytes < 1024 * megabyte; taken.bytes += filler.length) yield await nextTurn(filler);
  }
  return { taken, stream: Readable.from(chunks(), { objectMode: false }) };
}

/** Stops sending once it is answered, as curl does. With no `length`, the body is chunked. */
async function send(route: string, body: Readable, length?: number) {
  const [method, path] = route.split(" ");
  const headers = {
    cookie,
    "x-api-key": operator.apiKey,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
    ...(length && { "content-length": length }),
  };
  // A connection of its own, since this one may be left in mid-body.
  const agent = new Agent({ keepAlive: true });
  const request = body.pipe(httpRequest(url + path, { method, headers, agent }));
  const [reply] = await once(request, "response");
  body.unpipe(request);
  request.on("error", () => undefined);
  const text = await textOf(reply);
  agent.destroy();
  return text.replaceAll("\\", "");
}

const post = (route: string, body: string | Buffer, { chunked = false } = {}) =>
  send(route, Readable.from([body]), chunked ? undefined : Buffer.byteLength(body));

/** Neither when its length is declared nor when it isn't does the gateway wait for more than the limit. */
async function expectRefusedEarly(route: string, maxBytes: number) {
  expect(await send(route, Readable.from(["{"]), maxBytes + 1)).toContain("TOO_LARGE");
  const { taken, stream } = endless();
  expect(await send(route, stream)).toContain("TOO_LARGE");
  expect(taken.bytes).toBeLessThan(maxBytes + inTransitBytes);
}

/** Each interface's route and body for an operation, whose input is JSON text. */
const interfaces = {
  MCP: (name, input) => [
    "POST /mcp",
    `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"${name}","arguments":${input}}}`,
  ],
  REST(name, input) {
    if (name === "search_tools") return [`GET /api/v1/tools/search?${new URLSearchParams(JSON.parse(input))}`, ""];
    return [`POST /api/v1${name === "add_service" ? "/services" : "/tools/call/big_measure"}`, input];
  },
  tRPC: (name, input) => [`POST /api/trpc/${name}`, JSON.stringify(input)],
};

let respond;
const api = await startLocalServer((_request, response) => respond(response));
afterAll(() => api.stop());
const local = { kind: "openapi", url: api.origin, allow_private_network: true };
const paths = { "/report": { get: { operationId: "report" } } };
await created("POST /services", { ...local, name: "api", spec: JSON.stringify({ openapi: "3.0.3", paths }) });
const { upstream } = await addService(
  { name: "big" },
  {
    tools: [
      { name: "measure", readOnly: true, run: ({ a }) => textResult(`Got ${a.length}`) },
      {
        name: "report",
        readOnly: true,
        run: (_args, { body }, response) => void respond(response, JSON.parse(body).id),
      },
    ],
  },
);

describe.each(Object.entries(interfaces))("over %s", (_name, requestFor) => {
  const call = (a: string) => requestFor("execute_tool", `{"tool_name":"big_measure","arguments":{"a":${a}}}`);

  test("a request may be 10 MB", async () => {
    const length = limits.requestBytes - call('""')[1].length;
    const [route, body] = call(`"${"a".repeat(length)}"`);
    for (const chunked of [false, true]) expect(await post(route, body, { chunked })).toContain(`Got ${length}`);
    expect(await post(route, `${body} `, { chunked: true })).toContain("TOO_LARGE");
    await expectRefusedEarly(route, limits.requestBytes);
    upstream.requests.length = upstream.calls.length = 0;
  });

  test("arguments may be nested 128 levels deep", async () => {
    const nested = (levels) => post(...call("[".repeat(levels - 1) + "]".repeat(levels - 1)));
    expect(await nested(limits.jsonDepth)).toContain("Got 1");
    expect(await nested(limits.jsonDepth + 1)).toContain("TOO_LARGE");
    expect(await nested(5_000_000)).toContain("TOO_LARGE");
  });

  test("a request may have 250,000 numbers that must keep their spelling", async () => {
    const numbers = (count) => post(...call(`[${Array(count).fill("1.0").join()}]`));
    expect(await numbers(limits.exactNumbersInRequest)).toContain(`Got ${limits.exactNumbersInRequest}`);
    expect(await numbers(limits.exactNumbersInRequest + 1)).toContain("TOO_LARGE");
  });

  test("a query may have 2,000 characters", async () => {
    const search = (length) =>
      post(...requestFor("search_tools", `{"query":"${"report ".repeat(300).slice(0, length)}"}`));
    expect(await search(limits.searchQueryCharacters)).toContain("big_report");
    expect(await search(limits.searchQueryCharacters + 1)).toContain("INVALID_ARGUMENTS");
  });
});

/** A list of just `bytes` bytes. */
function listOf(item: string, bytes: number) {
  const items = `${item},`.repeat((bytes - 3) / (Buffer.byteLength(item) + 1));
  return `[${items}${" ".repeat(bytes - 3 - Buffer.byteLength(items))}0]`;
}

const record = '{"id":70412,"name":"Zoë → 東京","paid":true,"tags":["retail","tier-2"],"total":19.90}';
const json = { "content-type": "application/json" };
const gzipped = { ...json, "content-encoding": "gzip" };
const events = { "content-type": "text/event-stream" };
// Members of a gzip file follow each other, so a megabyte of this unpacks to a gigabyte.
const expanding = Buffer.concat(Array(1024).fill(gzipSync(Buffer.alloc(megabyte, " "))));

/** Has the upstream send a gigabyte, and answers how much of it the gateway took before it refused. */
async function bytesTakenBy(act, headers, start?: string) {
  const { taken, stream } = endless(start);
  respond = (response) => stream.pipe(response.writeHead(200, headers));
  expect((await act()).body.error.code).toBe("TOO_LARGE");
  return taken.bytes;
}

async function expectFetchRefusedEarly(act, maxBytes: number) {
  expect(await bytesTakenBy(act, { ...json, "content-length": maxBytes + 1 })).toBeLessThan(inTransitBytes);
  expect(await bytesTakenBy(act, json)).toBeLessThan(maxBytes + inTransitBytes);
  respond = (response) => response.writeHead(200, gzipped).end(expanding);
  expect((await act()).body.error.code).toBe("TOO_LARGE");
}

describe("an API description", () => {
  const max = limits.apiDescriptionBytes;
  // As in real descriptions, most of the bytes are examples.
  const start = `${generateDocument(1000).slice(0, -1)},"x-examples":`;
  const documentOf = (bytes) => `${start}${listOf(record, bytes - start.length - 1)}}`;
  const adding = (name, source) => JSON.stringify({ ...local, name, ...source });

  test.each(["REST", "tRPC"])("may be 50 MB, pasted over %s", async (name) => {
    const request = (bytes) =>
      interfaces[name](
        "add_service",
        adding(`${name.toLowerCase()}_${bytes}`, { spec: documentOf(bytes), dry_run: name !== "REST" }),
      );
    expect(await post(...request(max))).toContain('"tool_count":1000');
    const [route, body] = request(max + 1);
    expect(await post(route, body, { chunked: true })).toContain("TOO_LARGE");
    await expectRefusedEarly(route, limits.importRequestBytes);
  });

  test("may be 50 MB at an address", async () => {
    const add = () => admin("POST /services", adding("fetched", { spec_url: `${api.origin}/api.json`, dry_run: true }));
    await expectFetchRefusedEarly(add, max);
    respond = (response) => response.writeHead(200, json).end(documentOf(max));
    expect((await add()).body.tool_count).toBe(1000);
  });
});

describe("a skill", () => {
  const files = fileClient(url);
  const front = skillFile("bread");
  const fileBytes = 25 * megabyte;
  const skillOf = (contents) => ({
    "SKILL.md": front,
    ...Object.fromEntries(contents.map((content, index) => [`assets/${index}.bin`, content])),
  });
  const refusalOf = async (items) => (await files.importZip(items)).body.error.code;

  test("may be 100 MB, with files of 25 MB, and comes back whole", async () => {
    const contents = [0, 0, 0, front.length].map((less) => randomBytes(fileBytes - less));
    const stored = Object.entries(skillOf(contents)).map(([name, content]) => ({ name, content, level: 0 }));
    const { skill_id } = (await files.importZip(stored)).body;
    const raw = `/skills/${skill_id}/raw?path=`;
    expect((await files.get(`${raw}assets/2.bin`)).bytes.equals(contents[2])).toBe(true);
    expect((await files.send(`PUT ${raw}more.txt`, "x")).body.error.code).toBe("TOO_LARGE");
    expect((await files.send(`PUT ${raw}assets/0.bin`, contents[1])).status).toBe(200);
    for (const prefix of ["/api/v1", "/api/files"])
      await expectRefusedEarly(`PUT ${prefix}${raw}assets/0.bin`, fileBytes);
  });

  test("may have 5,000 files", async () => {
    const names = Array.from({ length: 5000 }, (_, index) => String(index));
    expect(await refusalOf(skillOf(names))).toBe("TOO_LARGE");
    expect(await post("POST /api/files/skills/import", zipOf(skillOf(names.slice(1))))).toContain('"file_count":5000');
  });

  test("is refused when its zip unpacks to more, whatever the zip claims", async () => {
    const zeros = (bytes) => Buffer.alloc(bytes);
    expect(await refusalOf(skillOf([zeros(fileBytes + 1)]))).toBe("TOO_LARGE");
    expect(await refusalOf(skillOf([0, 0, 0, front.length - 1].map((less) => zeros(fileBytes - less))))).toBe(
      "TOO_LARGE",
    );
    const lying = { name: "small.txt", content: zeros(200 * megabyte), claims: { size: 10 } };
    expect(await refusalOf([{ name: "SKILL.md", content: front }, lying])).toBe("INVALID_ARGUMENTS");
    await expectRefusedEarly("POST /api/v1/skills/import", limits.importRequestBytes);
  });
});

describe("an upstream's reply", () => {
  const max = limits.upstreamReplyBytes;
  const run = (tool) => admin(`POST /tools/call/${tool}`, {});
  const mcpReply = (id, item, bytes) => {
    const start = `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":{"content":[],"structuredContent":{"rows":`;
    return `${start}${listOf(item, bytes - start.length - 3)}}}}`;
  };

  test.each(["api_report", "big_report"])("over 50 MB is refused, from %s", async (tool) => {
    await expectFetchRefusedEarly(() => run(tool), max);
    expect(await bytesTakenBy(() => run(tool), events, "data: ")).toBeLessThan(max + inTransitBytes);
  });

  test("of 50 MB comes from an MCP server, as an event", async () => {
    const line = JSON.stringify("A line of a log → ".repeat(50));
    respond = (response, id) => response.writeHead(200, events).end(`data: ${mcpReply(id, line, max - 8)}\n\n`);
    expect((await run("big_report")).body).toMatchObject({ success: true, truncation: {} });
  });

  test("whose values can't fit in the heap is refused before it is parsed", async () => {
    respond = (response, id) => response.writeHead(200, json).end(mcpReply(id, "{}", max));
    expect((await run("big_report")).body.error).toMatchObject({ code: "TOO_LARGE", fault: "upstream" });
  });

  // Last, since a worker keeps the copy that it opened for half a minute.
  test("of 50 MB comes from an API, compressed, and its end can be fetched", async () => {
    const packed = gzipSync(listOf(record, max), { level: 1 });
    respond = (response) => response.writeHead(200, gzipped).end(packed);
    const { execution_id, result } = (await run("api_report")).body;
    expect(result[0].id).toBe(70412);
    const last = Math.floor((max - 3) / (Buffer.byteLength(record) + 1)) - 1;
    expect((await admin(`GET /tools/executions/${execution_id}/result?path=[${last}].id`)).body.result).toBe(70412);
  });
});
