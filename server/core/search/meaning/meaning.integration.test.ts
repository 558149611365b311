import type { ServerResponse } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { restClient, type RestClient } from "@/test/support/clients";
import { startEmbeddingsUpstream } from "@/test/support/embeddings-upstream";
import { startGateway } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";
import { onPostgres } from "@/test/support/storage";

const { gateway, admin, created, addService, addAgent, addPerson } = await startScene();
const tools = [
  { name: "outlook", description: "Chance of precipitation tomorrow.", readOnly: true },
  { name: "reserve", description: "Hold a table at a restaurant." },
];
const { name: town } = await addService({ name: "town" }, { tools });
await addService({ name: "hr", default_access: "admins" }, { tools: [{ name: "run", description: "Start payroll." }] });
const agent = await addAgent();

// These tests sit out the gateway's pauses between attempts, which grow on a slow machine.
vi.setConfig({ testTimeout: 120_000 });
const patient = { timeout: 40_000 };
const secretKey = "an-embeddings-key-0123456789";
const status = async (rest = admin) => (await rest("GET /search/embeddings")).body;
const search = async (query: string, rest: RestClient = agent.rest) =>
  (await rest(`GET /tools/search?query=${encodeURIComponent(query)}`)).body;
/** A busy machine may keep the stand-in from answering in the time that a search waits. */
const searchByMeaning = (query: string, rest?: RestClient) =>
  vi.waitFor(async () => {
    const answer = await search(query, rest);
    expect([answer.mode, answer.mode_note]).toEqual(["hybrid", undefined]);
    return answer;
  }, patient);
const untilReady = (rest = admin) => expect.poll(async () => (await status(rest)).state, patient).toBe("ready");
const storedVectors = async () => Number((await gateway.storage.query(`SELECT COUNT(*) AS n FROM "ToolVector"`))[0]?.n);

async function startEndpoint() {
  const endpoint = await startEmbeddingsUpstream();
  onTestFinished(async () => {
    await created("DELETE /search/embeddings", undefined);
    await endpoint.stop();
  });
  return endpoint;
}

async function setEndpoint(more = {}) {
  const endpoint = await startEndpoint();
  await created("PUT /search/embeddings", { ...endpoint.settings, ...more });
  await untilReady();
  return endpoint;
}

test("meaning finds a tool that shares no word with the query, and only one that the caller may use", async () => {
  expect(await search("umbrella")).toMatchObject({ mode: "keyword", total: 0 });
  const endpoint = await setEndpoint({ api_key: ` Bearer ${secretKey}\n`, dimensions: 24 });
  const { tools: counts } = await status();
  expect(counts).toEqual({ total: await storedVectors(), embedded: counts.total, refused: 0 });
  expect(endpoint.requests[0]?.headers.authorization).toBe(`Bearer ${secretKey}`);

  expect(await searchByMeaning("umbrella")).toMatchObject({
    total: 1,
    tools: [{ name: "town_outlook", match: "strong" }],
  });
  expect(await searchByMeaning("xylophone")).toMatchObject({ total: 0 });
  expect(await searchByMeaning("emolument")).toMatchObject({ total: 0, tools: [] });
  expect((await searchByMeaning("emolument", admin)).tools[0].name).toBe("hr_run");

  endpoint.embedded.length = 0;
  await searchByMeaning("umbrella");
  await searchByMeaning("umbrella password=correct-horse-9");
  expect(endpoint.embedded[0]).toMatch(/^umbrella password=(?!.*horse)/);

  const kept = [await status(), await created("GET /changes", undefined), gateway.output()];
  expect(JSON.stringify([kept, await gateway.storage.query(`SELECT * FROM "ModelEndpoint"`)])).not.toContain(secretKey);
  await created("DELETE /search/embeddings", undefined);
  expect(await search("umbrella")).toMatchObject({ mode: "keyword", total: 0 });
  expect(await storedVectors()).toBe(0);
});

test("only new texts are sent, after a change to the catalog or a second save", async () => {
  const endpoint = await setEndpoint();
  const sent = () => endpoint.embedded.splice(0).filter((text) => text !== "Find a tool");
  sent();
  await created("PUT /search/embeddings", { ...endpoint.settings, url: ` ${endpoint.origin}/v1/embeddings/ ` });
  await untilReady();
  await created(`POST /services/${town}/refresh`, {});
  await addService({ name: "rides" }, { tools: [{ name: "hail", description: "Get a chauffeur." }] });
  await untilReady();
  expect(sent()).toEqual(["rides: hail. Get a chauffeur."]);
  expect((await searchByMeaning("taxi")).tools[0].name).toBe("rides_hail");
});

test("a failing, garbled or silent endpoint costs one search a wait, and is used again once it is back", async () => {
  const { behaviour, requests } = await setEndpoint({ api_key: secretKey });
  let count = 0;
  const searchAnew = () => search(`precipitation${"!".repeat(++count)}`);
  await searchByMeaning("umbrella");
  for (const [intercept, note, failure] of [
    [(response) => response.writeHead(500).end(`{"error":"No ${secretKey}"}`), /is failing/, /HTTP 500: "No \S+"/],
    [(response) => response.end("<html>"), /is failing/, /other than one embedding/],
    [(response) => response.end('{"data":[{"embedding":[1,2]}]}'), /is failing/, /2 dimensions, not 16/],
    [() => true, /too slow/, /no answer in 1.5 s/],
  ] as [(response: ServerResponse) => unknown, RegExp, RegExp][]) {
    behaviour.intercept = (_input, response) => intercept(response);
    const fallback = { mode: "keyword", mode_note: expect.stringMatching(note), tools: [{ name: "town_outlook" }] };
    expect(await searchAnew()).toMatchObject(fallback);
    const askedQueries = () => requests.filter(({ body }) => body.includes("precipitation!")).length;
    const asked = askedQueries();
    for (const answer of await Promise.all([1, 2, 3, 4, 5].map(searchAnew))) expect(answer).toMatchObject(fallback);
    expect(askedQueries()).toBe(asked);
    expect((await search("umbrella")).mode).toBe("hybrid");
    await expect.poll(async () => (await status()).last_failure?.message, patient).toMatch(failure);
    expect(await status()).toMatchObject({ state: "failing" });
    expect(JSON.stringify(await status())).not.toContain(secretKey);

    behaviour.intercept = undefined;
    await expect.poll(async () => (await searchAnew()).mode, patient).toBe("hybrid");
  }
});

test("vectors are computed through an outage, a cap on batches and a text that the endpoint won't take", async () => {
  const endpoint = await startEndpoint();
  let isDown = true;
  endpoint.behaviour.intercept = (input, response) => {
    if (input[0] === "Find a tool") return false;
    if (isDown) return response.writeHead(429).end();
    return (input.length > 10 || input.some((text) => text.includes("restaurant"))) && response.writeHead(400).end();
  };
  await created("PUT /search/embeddings", endpoint.settings);
  await expect.poll(status, patient).toMatchObject({ state: "failing", tools: { embedded: 0 } });
  expect(await search("precipitation")).toMatchObject({ mode: "keyword", total: 1, mode_note: expect.any(String) });
  isDown = false;
  await untilReady();
  const { tools: counts } = await status();
  expect(counts).toMatchObject({ embedded: counts.total - 1, refused: 1 });
  await expect.poll(async () => (await search("restaurant")).mode_note, patient).toMatch(/refused this query/);
  expect((await searchByMeaning("drizzle")).tools[0].name).toBe("town_outlook");
});

test("a text on which the endpoint always breaks holds up no other batch", async () => {
  const endpoint = await startEndpoint();
  let breaking: string | undefined;
  endpoint.behaviour.intercept = (input, response) => {
    if (input.length > 1) breaking ??= input[0];
    return input.some((text) => text === breaking) && response.writeHead(500).end();
  };
  await created("PUT /search/embeddings", endpoint.settings);
  await expect.poll(async () => (await status()).tools.embedded, patient).toBeGreaterThan(0);
  expect(endpoint.embedded).not.toContain(breaking);
});

test("among equally near tools, the caller's own comes before built-in ones that are not connected", async () => {
  await addService({ name: "zeta" }, { tools: [{ name: "post", description: "Dispatch an email." }] });
  await setEndpoint();
  const { tools: found } = await searchByMeaning("epistle");
  expect(found.length).toBeGreaterThan(5);
  expect(found[0].name).toBe("zeta_post");
});

test("learning reorders tools that are equally near", async () => {
  const twin = { description: "Measure the kiln.", readOnly: true };
  await addService({ name: "shop" }, { tools: ["alpha", "bravo"].map((name) => ({ name, ...twin })) });
  await setEndpoint();
  const [, second] = (await searchByMeaning("furnace")).tools;
  await agent.run(second.name);
  expect((await searchByMeaning("furnace")).tools[0].name).toBe(second.name);
});

test("many searches at once print no warning", async () => {
  const { behaviour } = await setEndpoint();
  behaviour.intercept = () => true;
  await Promise.all(Array.from({ length: 12 }, (_, n) => search(`marimba ${n}`)));
  expect(gateway.output()).not.toContain("MaxListeners");
});

test("an endpoint is tested before it is saved, and neither its key nor its network follows a new address", async () => {
  const [first, second] = [await setEndpoint({ api_key: secretKey }), await startEndpoint()];
  const save = async (input: object, rest = admin) => (await rest("PUT /search/embeddings", input)).body;
  const refusal = async (input: object, rest = admin) => (await save(input, rest)).error?.message;
  const keyless = { ...second.settings, api_key: null };

  expect(await refusal(second.settings)).toMatch(/`api_key` must be given again/);
  expect(await refusal({ ...keyless, url: second.origin })).toMatch(/not saved.*HTTP 404.*ends in \/v1/);
  expect(await refusal({ ...keyless, url: `${second.origin}/v1?key=1` })).toMatch(/Give a key as api_key/);
  expect(await refusal({ ...keyless, url: "localhost:11434" })).toMatch(/starts with https/);
  const { rest: otherAdmin } = await addPerson({ role: "admin" });
  expect(await refusal(keyless, otherAdmin)).toMatch(/Only the operator/);
  const unmarked = { url: `https://127.0.0.1:${second.port}/v1`, model: "small", api_key: null };
  expect(await refusal(unmarked, otherAdmin)).toMatch(/private or local address/);
  expect(second.requests.map(({ headers }) => headers.authorization)).toEqual([undefined]);

  const { endpoint } = await save({ url: first.settings.url, model: "large" }, otherAdmin);
  expect(endpoint).toMatchObject({ model: "large", has_api_key: true, allow_private_network: true });
  expect(first.requests.at(-1)?.headers.authorization).toBe(`Bearer ${secretKey}`);
  expect((await save(keyless)).endpoint).toMatchObject({ url: second.settings.url, has_api_key: false });
  await untilReady();
  expect(await storedVectors()).toBe((await status()).tools.total);
});

test("one who may not see every service can't have their tools' texts sent out", async () => {
  const endpoint = await setEndpoint();
  const { rest, user_id } = await addPerson({ role: "admin" });
  const statements = [{ effect: "deny", actions: ["services:*"] }];
  const { policy_id } = await created("POST /policies", { name: "No services", statements });
  await created(`PUT /policies/${policy_id}/attachments/${user_id}`, { attached: true });
  const { body } = await rest("PUT /search/embeddings", { url: endpoint.settings.url, model: "large" });
  expect(body.error.message).toContain("services:Read");
});

test.runIf(onPostgres)("two replicas send each text once, and both use the vectors", async () => {
  const replica = await startGateway({ storage: gateway.storage });
  onTestFinished(() => replica.stop());
  const endpoint = await setEndpoint();
  await untilReady(restClient(replica.url));
  expect(endpoint.embedded).toHaveLength(new Set(endpoint.embedded).size);
  expect((await searchByMeaning("supper", restClient(replica.url))).tools[0].name).toBe("town_reserve");
});

test("a restart computes nothing again", async () => {
  const endpoint = await startEmbeddingsUpstream();
  await created("PUT /search/embeddings", endpoint.settings);
  await untilReady();
  await gateway.kill();
  endpoint.embedded.length = 0;
  const restarted = await startGateway({ storage: gateway.storage });
  onTestFinished(async () => void (await Promise.all([restarted.stop(), endpoint.stop()])));
  await untilReady(restClient(restarted.url));
  expect((await searchByMeaning("hungry", restClient(restarted.url))).tools[0].name).toBe("town_reserve");
  expect(endpoint.embedded.filter((text) => !["hungry", "Find a tool"].includes(text))).toEqual([]);
});
