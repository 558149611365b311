import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startGateway } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { runNetworkAgent, startLinkRecorder } from "@/test/support/network-agent";
import { sceneOf, startScene } from "@/test/support/scene";
import { startPostgres } from "@/test/support/servers/postgres";
import { startVault } from "@/test/support/servers/vault";

const [first, second] = ["plum/orchard@lantern#1", "quince-harbour-bellows"];
const [postgres, vault] = await Promise.all([startPostgres(), startVault()]);
afterAll(() => Promise.all([postgres.stop(), vault.stop()]));
await postgres.query(`
  CREATE ROLE analyst LOGIN PASSWORD '${first}';
  CREATE TABLE orders (id bigint, note text);
  INSERT INTO orders VALUES (9007199254740993, 'the password is ${first}');
  GRANT SELECT ON orders TO analyst`);
await vault.post("secret/data/db/orders", { data: { password: first } });

const vaultSettings = { VAULT_ADDR: vault.url, VAULT_TOKEN: vault.token, TOOLGATE_REFERENCE_CACHE_SECONDS: "1" };
const soon = { timeout: 20_000, interval: 100 };
const host = `127.0.0.1:${postgres.port}`;

// This gateway knows nothing of Vault, and may not connect to a private address.
const { admin, created, gateway, url } = await startScene();
const recorder = await startLinkRecorder(url);
const { token } = await created("POST /network-agents", { name: "datacenter" });
const args = ["--allow", host, "--references", `vault://secret/db/?host=${host}`];
const start = () => runNetworkAgent({ url: recorder.url, token, args, env: vaultSettings });
let agent = start();
afterAll(async () => {
  await agent.kill();
  recorder.stop();
});
await agent.connected;

const query = (sql: string, service = "orders", rest = admin) =>
  rest(`POST /tools/call/${service}_query`, { arguments: { sql } });

test("a query works through the agent, with a password that Vault holds", async () => {
  const service = {
    name: "orders",
    url: `postgresql://analyst:vault://secret/db/orders#password@${host}/postgres`,
    local_only: true,
  };
  const preview = await created("POST /services", { ...service, dry_run: true });
  expect(preview).toMatchObject({ system: { connected_as: "analyst" }, tables: [{ name: "orders" }] });
  expect(await created("POST /services", service)).toMatchObject({ kind: "postgresql", stored_as: "reference" });
  const { text } = await query("SELECT id, note FROM orders");
  expect(text).toContain("9007199254740993");
  expect(text).toContain("the password is [REDACTED");
  expect((await query("DELETE FROM orders")).status).toBe(403);
  expect((await admin("GET /services/orders/tables")).text).toContain("note");
});

test("killed in mid-call, it gives a clear error, and it recovers", async () => {
  const running = query("SELECT count(*) FROM generate_series(1, 100000) a, generate_series(1, 100000) b");
  const activity = "SELECT pid FROM pg_stat_activity WHERE usename = 'analyst' AND state = 'active'";
  await expect.poll(async () => (await postgres.query(activity)).rows.length, soon).toBe(1);
  await agent.kill();
  expect((await running).body.error).toMatchObject({
    message: "The data-plane agent `datacenter` lost its link to the gateway before it answered.",
    retryable: true,
  });
  await postgres.query(activity.replace("pid", "pg_terminate_backend(pid)"));
  expect((await query("SELECT 1")).body.error.details).toMatchObject({ reason: "agent_offline", sent: false });

  agent = start();
  await agent.connected;
  expect((await query("SELECT count(*) FROM orders")).status).toBe(200);
});

test("it follows a rotation, and fails when Vault has the secret no more", async () => {
  await postgres.query(`ALTER ROLE analyst PASSWORD '${second}'`);
  await vault.post("secret/data/db/orders", { data: { password: second } });
  await postgres.query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = 'analyst'");
  await expect.poll(async () => (await query("SELECT note FROM orders")).status, soon).toBe(200);

  await vault.post("secret/delete/db/orders", { versions: [2] });
  await expect
    .poll(async () => (await query("SELECT 1")).body.error?.message, soon)
    .toContain("Vault has no secret there");
});

test("no password crossed the link, or is in the gateway's files or output", () => {
  const { dataDir } = gateway.storage;
  const files = readdirSync(dataDir).map((file) => readFileSync(join(dataDir, file), "latin1"));
  expect(recorder.text()).toContain("9007199254740993");
  const seen = [recorder.text(), ...files, gateway.output(), agent.output()].join();
  for (const secret of [first, second, vault.token])
    for (const spelling of [secret, encodeURIComponent(secret), btoa(secret)]) expect(seen).not.toContain(spelling);
});

test("the gateway itself reads either key-value engine, at a nested mount too, as a whole address or a token", async () => {
  await vault.post("sys/mounts/old", { type: "kv", options: { version: "1" } });
  await vault.post("sys/mounts/teams/data", { type: "kv", options: { version: "2" } });
  await vault.post("old/db", { url: postgres.url });
  // A new engine of the second version takes a moment to open.
  await expect.poll(() => vault.post("teams/data/data/api", { data: { key: second } }), soon).toBeUndefined();
  const own = await startGateway({
    env: { ...vaultSettings, TOOLGATE_REFERENCE_PREFIXES: "vault://old,vault://teams/data" },
  });
  const api = await startLocalServer((_seen, response) => response.end());
  onTestFinished(async () => void (await Promise.all([own.stop(), api.stop()])));
  const { admin: rest, created: add } = sceneOf(own);

  const added = await add("POST /services", {
    name: "whole",
    kind: "postgresql",
    url: "vault://old/db#url",
    allow_private_network: true,
  });
  expect(added.url).toBe("vault://old/db#url");
  expect((await query("SELECT count(*) FROM orders", "whole", rest)).status).toBe(200);
  const auth = { type: "bearer", token: "vault://teams/data/api#key" };
  await add("POST /services", { name: "api", kind: "http", url: api.origin, auth, allow_private_network: true });
  await add("POST /tools/call/api_request", { arguments: { method: "GET", path: "/" } });
  expect(api.requests[0]?.headers.authorization).toBe(`Bearer ${second}`);
});
