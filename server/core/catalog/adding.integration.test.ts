import { afterAll, expect, onTestFinished, test } from "vitest";
import { signIn, trpcClient } from "@/test/support/clients";
import { startLocalServer } from "@/test/support/local-server";
import { startMcpUpstream } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";

const { url, gateway, admin, created, addPerson } = await startScene();

const documentOf = (paths: object, more: object = {}) =>
  JSON.stringify({ info: { title: "The Kitchen API v2" }, paths, ...more, openapi: "3.0.3" }, null, "\t");
const ovens = documentOf(
  { "/ovens": { get: { operationId: "listOvens", deprecated: true } } },
  {
    servers: [{ url: "/kitchen/v2" }],
    security: [{ key: [] }],
    components: { securitySchemes: { key: { type: "apiKey", in: "header", name: "X-Kitchen-Key" } } },
  },
);
const files: Record<string, string | Buffer> = {
  "/docs": '<!doctype html><script>const example = { openapi: "3.0.0" }</script>',
  "/openapi.json": ovens,
  "/utf16.json": Buffer.from(`\ufeff${ovens.replaceAll("\n", "\r\n")}`, "utf16le"),
  "/latin1.yaml": Buffer.from("openapi: 3.0.0\ninfo:\n  title: Café\n", "latin1"),
  "/tabs.yaml": "openapi: 3.0.0\r\npaths:\r\n\t/ovens: {}\r\n",
  "/comma.json": '{\n"openapi": "3.0.0",\n"paths": {},\n}',
  "/comment.json": '// The kitchen\n{ "openapi": "3.0.0" }',
  "/kitchen/v2/ovens": "[]",
};
const server = await startLocalServer(({ url, method }, response) => {
  const isFound = method === "GET" ? url in files : url.startsWith("/api/");
  response.writeHead(isFound ? 200 : 404).end(files[url]);
});
afterAll(() => server.stop());

const local = { allow_private_network: true };
const preview = async (input: object) => (await admin("POST /services", { ...local, dry_run: true, ...input })).body;

test("a preview detects the kind, suggests a name, and gives the cost and the credential", async () => {
  const answer = await preview({ url: `${server.origin}/openapi.json` });
  expect(answer).toMatchObject({
    ...{ name: "kitchen", kind: "openapi", url: `${server.origin}/kitchen/v2` },
    expected_auth: [{ type: "api_key", in: "header", name: "X-Kitchen-Key" }],
    warnings: [expect.stringContaining("X-Kitchen-Key")],
    tools: [{ name: "kitchen_list_ovens", deprecated: true, estimated_tokens: 26 }],
    estimated_tokens: 26,
  });
  const auth = { type: "api_key", name: "X-Kitchen-Key", key: "the-kitchens-key" };
  expect(await preview({ spec: ovens, url: server.origin, auth })).toMatchObject({ kind: "openapi", warnings: [] });
  expect((await admin("POST /services", { spec: ovens })).body.error.message).toContain("`name` is required");
});

test("one address is enough: a docs page, a file in UTF-16 or an MCP server; anything else suggests `http`", async () => {
  expect(await preview({ url: `${server.origin}/docs` })).toMatchObject({ spec_url: `${server.origin}/openapi.json` });
  expect(await preview({ url: `${server.origin}/utf16.json` })).toMatchObject({ kind: "openapi", tool_count: 1 });
  const [mcp, plain] = [await startMcpUpstream(), await startLocalServer((_, response) => response.end("{}"))];
  onTestFinished(async () => void (await Promise.all([mcp.stop(), plain.stop()])));
  expect(await created("POST /services", { ...local, name: "notes", url: mcp.url })).toMatchObject({ kind: "mcp" });
  expect((await preview({ url: plain.origin })).error.details).toMatchObject({ suggested_kind: "http" });
  await plain.stop();
  expect((await preview({ url: plain.origin })).error.message).toContain("refused the connection");
});

test.each([
  ["/latin1.yaml", "not valid UTF-8 text at line 3"],
  ["/tabs.yaml", "not valid YAML at line 3"],
  ["/comma.json", "not valid JSON at line 4"],
  ["/comment.json", "not valid JSON at line 1"],
  ["/docs", "is HTML"],
  ["/gone.json", "HTTP 404"],
])("%s is refused with its cause", async (path, cause) => {
  expect((await preview({ spec_url: server.origin + path })).error.message).toContain(cause);
});

test("an import's progress is its author's to poll, and deleting the service leaves no tool", async () => {
  const progress = async (rest = admin) => (await rest("GET /imports/mine")).body;
  const seen = [await progress()];
  const host = await startLocalServer(async (_, response) => {
    seen.push(await progress());
    response.end(documentOf(Object.fromEntries(Array.from({ length: 600 }, (_, n) => [`/${n}`, { get: {} }]))));
  });
  onTestFinished(() => host.stop());
  const adding = created("POST /services", { ...local, name: "large", spec_url: host.origin, progress_id: "mine" });
  while (!/done|failed/.test(seen.at(-1).stage)) seen.push(await progress());
  await adding;
  expect([...new Set(seen.map(({ stage }) => stage))]).toEqual(["unknown", "fetching", "reading", "storing", "done"]);
  expect(seen).toContainEqual({ stage: "storing", done: expect.any(Number), total: 600 });
  expect(await progress((await addPerson({ role: "admin" })).rest)).toEqual({ stage: "unknown" });
  await created("DELETE /services/large");
  expect(await gateway.storage.query(`SELECT name FROM "Tool" WHERE name LIKE 'large%'`)).toEqual([]);
  await preview({ spec: "[", progress_id: "mine" });
  expect(await progress()).toEqual({ stage: "failed" });
});

test("a document of megabytes is read alike over REST, from the dashboard and by address", async () => {
  const description = 'Crème "brûlée" 🍮\n'.repeat(100_000).trim();
  const spec = (files["/large.json"] = `\ufeff${documentOf({ "/ovens": { get: { description } } })}`);
  const dashboard = trpcClient(url, await signIn(url));
  const input = { ...local, dry_run: true, url: server.origin };
  const answers = [
    await preview({ ...input, spec }),
    await dashboard.mutate("add_service", { ...input, spec }),
    await preview({ url: `${server.origin}/large.json` }),
  ];
  expect(answers.map(({ tools }) => tools[0].description === description)).toEqual([true, true, true]);
  expect((await preview({ ...input, spec: `${spec}}` })).error.message).toContain("at line");
  expect((await preview({ ...input, spec: { spec } })).error.message).toContain("`spec` must be a string");
  expect((await admin("POST /services", `{"spec":"${spec}`)).body.error.message).toContain("not valid JSON");
  expect((await preview({ ...input, spec: " ".repeat(51 * 2 ** 20) })).error.code).toBe("TOO_LARGE");
});

const text = { type: "string" };
const posting = (type: string, schema: object) => ({ post: { requestBody: { content: { [type]: { schema } } } } });
const run = (tool: string, args: object) => admin(`POST /tools/call/${tool}`, { arguments: args });
const addApi = (name: string, paths: object, more?: object) =>
  created("POST /services", { ...local, name, url: `${server.origin}/api`, spec: documentOf(paths, more) });

test("a form's fields are arguments, and are sent as a form", async () => {
  const type = "application/x-www-form-urlencoded";
  await addApi("hotel", { "/bookings": posting(type, { type: "object", properties: { guest: text } }) });
  await run("hotel_post_bookings", { guest: "A & B" });
  const { headers, body } = server.requests.at(-1);
  expect([headers["content-type"], ...new URLSearchParams(body)]).toEqual([type, ["guest", "A & B"]]);
});

test("a multipart body carries exact bytes, and a type that can't be sent is a warning", async () => {
  const scan = { type: "object", properties: { title: text, page: { ...text, format: "binary" } } };
  const paths = { "/scans": posting("multipart/form-data", scan), "/mail": posting("multipart/mixed", scan) };
  expect((await addApi("office", paths)).warnings).toEqual([expect.stringContaining("multipart/mixed")]);
  const page = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
  await run("office_post_scans", { title: "Lease", page: page.toString("base64") });
  const { headers, bytes } = server.requests.at(-1);
  const form = await new Response(bytes, { headers: { "content-type": headers["content-type"] } }).formData();
  expect([[...form.keys()], form.get("title")]).toEqual([["title", "page"], "Lease"]);
  expect(Buffer.from(await (form.get("page") as File).arrayBuffer())).toEqual(page);
});

test("schemas that hold each other import, and are checked at any depth", async () => {
  const [recipe, step] = ["Recipe", "Step"].map((name) => ({ $ref: `#/components/schemas/${name}` }));
  const schemas = {
    Recipe: { type: "object", properties: { name: text, steps: { type: "array", items: step } } },
    Step: { type: "object", properties: { recipe } },
  };
  await addApi("cook", { "/recipes": posting("application/json", recipe) }, { components: { schemas } });
  const { inputSchema } = await created("GET /tools/cook_post_recipes/schema");
  const refs = JSON.stringify(inputSchema).match(/(?<="\$ref":")[^"]+/g);
  for (const ref of refs) expect(inputSchema).toHaveProperty(ref.split("/").slice(1));
  const nested = (name) => ({ steps: [{ recipe: { steps: [{ recipe: { name } }] } }] });
  expect((await run("cook_post_recipes", nested(1))).body.error.message).toContain(
    "steps.0.recipe.steps.0.recipe.name",
  );
  await run("cook_post_recipes", nested("Stock"));
  expect(JSON.parse(server.requests.at(-1).body)).toEqual(nested("Stock"));
});

test("a relative server is on the document's host, or at `url` with its path", async () => {
  const base = `${server.origin}/kitchen/v2`;
  const sources = [
    { spec_url: `${server.origin}/openapi.json` },
    ...[base, `${base}/`].map((url) => ({ spec: ovens, url })),
  ];
  for (const [index, source] of sources.entries()) {
    await created("POST /services", { ...local, name: `kitchen${index}`, ...source });
    expect((await run(`kitchen${index}_list_ovens`, {})).body.result).toEqual([]);
  }
  expect((await preview({ spec: ovens })).error.message).toContain("as `url`");
});
