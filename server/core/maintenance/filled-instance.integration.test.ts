import { randomBytes } from "node:crypto";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { seed } from "@/demo/seed";
import { emails } from "@/demo/seed-people";
import { Upstreams } from "@/demo/upstreams";
import { Keyring } from "@/server/platform/crypto/keyring";
import { restClient, signIn, trpcClient } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { createFolderStorage, filesOf, maintain, readTables, secretOf } from "@/test/support/installation";
import { noteTools, textResult } from "@/test/support/mcp-upstream";
import { temporaryFolder } from "@/test/support/processes";
import { sceneOf } from "@/test/support/scene";
import { skillFields, unthrottled } from "@/test/support/skills";
import { createTestStorage, onPostgres, type TestStorage } from "@/test/support/storage";

// One instance, with all of the demo's samples, goes through each test in turn.

const stops: (() => Promise<unknown>)[] = [];
afterAll(async () => {
  for (const stop of stops.reverse()) await stop();
});

async function start(storage: TestStorage) {
  const gateway = await startGateway({ storage, unclaimed: true, env: { TOOLGATE_DEMO: "true" } });
  stops.push(() => gateway.kill("SIGKILL"));
  return gateway;
}

async function emptyStorage(create = createTestStorage) {
  const storage = await create();
  stops.push(() => storage.remove());
  return storage;
}

const login = { email: emails.owner, password: "a long enough password" };
const [longText, picture] = [randomBytes(300_000).toString("hex"), randomBytes(1_500_000)];
const awkward = "nul \0, emoji 🧪, quotes '\" and \\N";

let storage = await emptyStorage(createFolderStorage);
const first = await start(storage);
const upstreams = new Upstreams();
await upstreams.start();
const setupToken = new URL(first.setupLink!).searchParams.get("token")!;
await seed({ url: first.url, setupToken }, upstreams, storage.dataDir, login.password);
const cookie = await signIn(first.url, login);
const { api_key } = await trpcClient(first.url, cookie).mutate("create_key", {
  ...{ name: "Tests", scopes: ["all"], require_confirmation: false, ...unthrottled },
});

const scene = sceneOf(first, stops, api_key);
// The demo's agent ends once it is refused.
for (const { network_agent_id } of (await scene.admin("GET /network-agents")).body.network_agents)
  await scene.created(`POST /network-agents/${network_agent_id}/revoke`, {});
const tools = [...noteTools, { name: "long", readOnly: true, run: () => textResult(longText) }];
const { name, upstream } = await scene.addService({ auth: { type: "bearer", token: "kept-token" } }, { tools });
const call = (url: string, tool: string, args = {}, more = {}) =>
  restClient(url, api_key)(`POST /tools/call/${name}_${tool}`, { arguments: args, ...more });
const long = (await call(first.url, "long")).body;
const written = (await call(first.url, "create", { text: awkward }, { request_id: "once" })).body;
const { skill_id } = await scene.created("POST /skills", { ...skillFields, name: "Pictures" });
const rawFile = (url: string, init = {}) =>
  fetch(`${url}/api/v1/skills/${skill_id}/raw?path=a.png`, { ...init, headers: { "x-api-key": api_key } });
expect((await rawFile(first.url, { method: "PUT", body: picture })).status).toBe(200);

const period = { start_time: new Date(Date.now() - 20 * 86_400_000), end_time: new Date(Date.now() - 3_600_000) };
const reads = {
  [`GET /tools/executions/${long.execution_id}/result`]: undefined,
  "GET /services": undefined,
  "POST /analytics/logs/detail": { log_id: written.execution_id, include_payload: true },
  "POST /analytics/usage": { scope: "organization", group_by: "tool", ...period },
};

/** What people would miss: a stored result, a record, the usage figures, and sealed definitions. */
async function answersOf(url: string) {
  const rest = restClient(url, api_key);
  const [result, services, record, usage] = await Promise.all(
    Object.entries(reads).map(async ([route, body]) => {
      const reply = await rest(route, body);
      expect(reply.status, reply.text).toBe(200);
      return reply.body;
    }),
  );
  expect(usage.rows.length).toBeGreaterThan(5);
  const serviceNames = services.services.map((service) => service.name).sort();
  return {
    result: result.result,
    serviceNames,
    record: record.log,
    usage: usage.rows.map(({ key, count, statistics }) => ({ key, count, statistics })),
  };
}
const answers = await answersOf(first.url);
await first.kill();

async function expectWhole(url: string) {
  expect(await answersOf(url)).toEqual(answers);
  expect(picture.equals(Buffer.from(await (await rawFile(url)).arrayBuffer()))).toBe(true);
  upstream.calls.length = 0;
  expect((await call(url, "create", { text: awkward }, { request_id: "once" })).body.result).toEqual(written.result);
  expect((await call(url, "list")).status).toBe(200);
  expect(upstream.calls.map(({ headers }) => headers.authorization)).toEqual(["Bearer kept-token"]);
  await signIn(url, login);
}

async function succeed(...args: Parameters<typeof maintain>) {
  const result = await maintain(...args);
  expect(result.code, result.stderr).toBe(0);
  return result;
}

test.runIf(onPostgres)("the move to PostgreSQL is whole, and leaves its source as it was", async () => {
  const target = await emptyStorage();
  const { DATABASE_URL } = target.env;
  const running = await start(storage);
  expect((await maintain(storage, ["move-to-postgresql"], { DATABASE_URL })).stderr).toContain("Stop every server");
  await running.kill("SIGKILL");

  const before = filesOf(storage);
  expect((await succeed(storage, ["move-to-postgresql"], { DATABASE_URL })).stderr).toContain("TOOLGATE_SECRET");
  expect(filesOf(storage)).toEqual(before);
  expect(await readTables(target)).toEqual(await readTables(storage));

  target.env.TOOLGATE_SECRET = secretOf(storage);
  storage = target;
  const moved = await start(storage);
  await expectWhole(moved.url);
  await moved.kill();
});

test("a backup taken under load has every call that was answered before it began", async () => {
  const gateway = await start(storage);
  const answered: string[] = [];
  let isLoading = true;
  onTestFinished(() => void (isLoading = false));
  const callers = Array.from({ length: 4 }, async () => {
    while (isLoading && answered.length < 20_000) {
      const { status, body } = await call(gateway.url, "create", { text: awkward });
      expect(status).toBe(200);
      answered.push(body.execution_id);
    }
  });
  await expect.poll(() => answered.length, { timeout: 60_000 }).toBeGreaterThan(100);
  const before = [...answered];
  const file = join(await temporaryFolder(), "backup");
  await succeed(storage, ["backup", file]);
  isLoading = false;
  await Promise.all(callers);
  await gateway.kill();
  expect(answered.length).toBeGreaterThan(before.length + callers.length);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readFileSync(file).includes(secretOf(storage))).toBe(false);

  const copy = await emptyStorage();
  copy.env.TOOLGATE_SECRET = secretOf(storage);
  await succeed(copy, ["restore", file]);
  const stored = await copy.query(
    `SELECT "id" FROM "CallRecord" JOIN "CallPayload" USING ("id") WHERE "status" = 'success'`,
  );
  const ids = new Set(stored.map(({ id }) => id));
  expect(before.filter((id) => !ids.has(id))).toEqual([]);
  const restored = await start(copy);
  await expectWhole(restored.url);
  await restored.kill();
});

test("every table comes back equal in a data folder, through pipes, from a backup that holds its secret", async () => {
  const { bytes, stderr } = await succeed(storage, ["backup", "-", "--with-secret"]);
  expect(stderr).toContain("holds the root secret");
  const copy = await emptyStorage(createFolderStorage);
  await succeed(copy, ["restore", "-"], {}, bytes);
  expect(await readTables(copy)).toEqual(await readTables(storage));
  expect(secretOf(copy)).toBe(secretOf(storage));
});

test("rotation leaves nothing under the old secret, and all that was sealed still opens", async () => {
  const running = await start(storage);
  const rest = restClient(running.url, api_key);
  const rule = { name: "Echoes", tool_name: `${name}_echo`, demand: "approval", allow_self_approval: true };
  expect((await rest("POST /consent-rules", rule)).body.error).toBeUndefined();
  const ask = async (url: string, more = {}) => (await call(url, "echo", { message: "hi" }, more)).body;
  const { approval_id } = (await ask(running.url)).error.details;
  const newSecret = () => (onPostgres ? { TOOLGATE_NEW_SECRET: randomBytes(20).toString("hex") } : {});
  expect((await maintain(storage, ["rotate-secret"], newSecret())).stderr).toContain("Stop every server");
  await running.kill();

  const retired: string[] = [];
  for (const env of [newSecret(), newSecret()]) {
    retired.push(secretOf(storage));
    await succeed(storage, ["rotate-secret"], env);
    if (env.TOOLGATE_NEW_SECRET) storage.env.TOOLGATE_SECRET = env.TOOLGATE_NEW_SECRET;
  }
  // In any column: one that holds a sealed value under another name than `sealed…` fails here.
  const oldSeal = new RegExp(`"(${retired.map((secret) => new Keyring(secret).keyId).join("|")})[."]`);
  const tables = Object.entries(await readTables(storage));
  const holders = (seal: RegExp) =>
    tables.filter(([, rows]) => rows.some((row) => seal.test(row))).map(([table]) => table);
  // A logged answer may hold a cursor.
  expect(holders(oldSeal).filter((table) => table !== "CallPayload")).toEqual([]);
  expect(holders(/\.resealed"/).length).toBeGreaterThan(9);
  await expect(startGateway({ storage, env: { TOOLGATE_SECRET: retired[0]! } })).rejects.toThrow("another root secret");

  const { url } = await start(storage);
  await expectWhole(url);
  expect((await trpcClient(url, cookie).query("get_me")).error.code).toBe("UNAUTHENTICATED");
  const owner = trpcClient(url, await signIn(url, login));
  expect((await owner.query("get_approval", { approval_id })).error).toBeUndefined();
  const { confirm_token } = (await ask(url)).error.details;
  expect((await ask(url, { confirm_token })).error).toMatchObject({
    message: expect.not.stringContaining("not an approval"),
    details: { approval_id },
  });
});
