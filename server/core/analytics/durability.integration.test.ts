import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { startGateway } from "@/test/support/gateway";
import { sceneOf } from "@/test/support/scene";
import { createTestStorage, onPostgres } from "@/test/support/storage";

async function setUp({ prepare = async () => {}, wrapper = () => [], env = {} } = {}) {
  const storage = await createTestStorage();
  await prepare(storage);
  const stops = [() => storage.remove()];
  onTestFinished(async () => {
    for (const stop of stops.reverse()) await stop();
  });
  const start = async (wrapper) => {
    const gateway = await startGateway({ storage, wrapper, env });
    stops.push(() => gateway.kill());
    return sceneOf(gateway, stops);
  };
  const scene = await start(wrapper(storage));
  const agent = await scene.addAgent({ require_confirmation: false, rate_limit_per_minute: 1_000_000 });
  return { storage, scene, agent, restart: () => start() };
}

/** Keeps anyone else from committing a record, until the answer is called. */
async function blockCommits(storage) {
  const connection = await storage.connect();
  for (const sql of onPostgres ? ["BEGIN", 'LOCK "CallRecord" IN EXCLUSIVE MODE'] : ["BEGIN IMMEDIATE"])
    await connection.query(sql);
  return () => connection.close();
}

test("after kill -9 under load, every acknowledged call is in the log, and so is every write that the upstream saw", async () => {
  const { storage, scene, agent, restart } = await setUp();
  const { name, upstream } = await scene.addService();
  const acknowledged = [];
  const kinds = [
    ["echo", { message: "a" }],
    ["create", { text: "a" }],
    ["missing", {}],
  ];
  const callers = Array.from({ length: 24 }, async (_, number) => {
    const [tool, args] = kinds[number % kinds.length];
    for (let calls = 0; calls < 1000; calls++) {
      const { body } = await agent.run(`${name}_${tool}`, args);
      acknowledged.push([body.execution_id, body.success ? "success" : "failed"]);
      if (acknowledged.length === 1000) scene.gateway.process.kill("SIGKILL");
    }
  });
  expect((await Promise.allSettled(callers)).map(({ status }) => status)).toEqual(Array(24).fill("rejected"));
  await scene.gateway.kill("SIGKILL");

  const { created } = await restart();
  const logged = new Map();
  for (let cursor; cursor !== null;) {
    const page = await created("POST /analytics/logs/search", {
      scope: "organization",
      kind: "tools",
      limit: 100,
      cursor,
    });
    for (const { log_id, status } of page.logs) logged.set(log_id, status);
    cursor = page.next_cursor;
  }
  expect(acknowledged.length).toBeGreaterThanOrEqual(1000);
  expect(acknowledged.filter(([id, status]) => logged.get(id) !== status)).toEqual([]);
  const writes = await storage.query(`SELECT id FROM "CallRecord" WHERE effect = 'write'`);
  expect(writes.length).toBeGreaterThanOrEqual(upstream.calls.filter(({ body }) => body.includes('"create"')).length);
});

test("a write that a crash cuts off is logged as unknown", async () => {
  const { scene, agent, restart } = await setUp();
  const { name } = await scene.addService(
    {},
    { tools: [{ name: "pay", run: () => void scene.gateway.kill("SIGKILL") }] },
  );
  await expect(agent.run(`${name}_pay`, { amount: 5 })).rejects.toThrow();
  const { created, readLog } = await restart();
  const { logs } = await created("POST /analytics/logs/search", { scope: "organization", status: "unknown" });
  expect(logs).toMatchObject([{ tool_name: `${name}_pay`, user_id: agent.user_id }]);
  expect((await readLog(logs[0].log_id)).payload.request.value).toEqual({ amount: 5 });
});

test("no reply precedes its commit, and no write precedes its stored intent", async () => {
  const { storage, scene, agent } = await setUp();
  const { name, upstream } = await scene.addService();
  await agent.run(`${name}_list`);
  const unblock = await blockCommits(storage);

  const answered = [];
  const calls = [
    ["list", {}],
    ["create", { text: "a" }],
    ["missing", {}],
  ].map(([tool, args]) => agent.run(`${name}_${tool}`, args).then(({ status }) => answered.push(status)));
  await vi.waitFor(() => expect(upstream.calls).toHaveLength(2), 5000);
  await sleep(500);
  expect(answered).toEqual([]);
  expect(upstream.calls).toHaveLength(2);

  await unblock();
  await Promise.all(calls);
  expect(answered.sort()).toEqual([200, 200, 404]);
});

test.runIf(!onPostgres)("SQLite: a call outwaits a lock that is held past the driver's own five seconds", async () => {
  const { storage, scene, agent } = await setUp();
  const { name } = await scene.addService();
  await agent.run(`${name}_list`);
  const unblock = await blockCommits(storage);
  const call = agent.run(`${name}_list`);
  await sleep(5500);
  await unblock();
  expect((await call).status).toBe(200);
});

test("when records can't be stored, no write starts, nothing is acknowledged, and service resumes unaided", async () => {
  const { storage, scene, agent } = await setUp();
  const { name, upstream } = await scene.addService();
  await storage.query(`ALTER TABLE "CallPayload" RENAME TO "Elsewhere"`);
  const write = await agent.run(`${name}_create`, { text: "a" });
  expect(write).toMatchObject({
    status: 503,
    body: { error: { code: "STORAGE_UNAVAILABLE", fault: "gateway", retryable: true } },
  });
  expect(upstream.calls).toEqual([]);
  expect((await agent.run(`${name}_list`)).status).toBe(503);
  await storage.query(`ALTER TABLE "Elsewhere" RENAME TO "CallPayload"`);
  expect((await agent.run(`${name}_create`, { text: "a" })).status).toBe(200);
});

test("SIGTERM lets a call in flight finish", async () => {
  const { scene, agent } = await setUp();
  const { name, upstream } = await scene.addService();
  const call = agent.run(`${name}_wait`, { ms: 500 });
  await vi.waitFor(() => expect(upstream.calls).toHaveLength(1), 5000);
  expect(await scene.gateway.kill("SIGTERM")).toBe(0);
  expect((await call).body.result).toBe("waited");
});

test("calls that outlast SIGTERM's grace are answered and recorded", async () => {
  const { storage, scene, agent } = await setUp({ env: { TOOLGATE_STOP_GRACE_SECONDS: "0" } });
  const tools = [true, false].map((readOnly) => ({ name: readOnly ? "read" : "write", readOnly, run: () => {} }));
  const { name, upstream } = await scene.addService({}, { tools });
  const calls = Promise.all(tools.map((tool) => agent.run(`${name}_${tool.name}`)));
  await vi.waitFor(() => expect(upstream.calls).toHaveLength(2), 5000);
  expect(await scene.gateway.kill("SIGTERM")).toBe(0);
  expect((await calls).map(({ body }) => body.error)).toMatchObject([
    { code: "SHUTTING_DOWN", retryable: true },
    { code: "SHUTTING_DOWN", retryable: false, details: { effect_unknown: true } },
  ]);
  const failed = { status: "failed", errorCode: "SHUTTING_DOWN" };
  expect(await storage.query(`SELECT status, "errorCode" FROM "CallRecord"`)).toEqual([failed, failed]);
});

const canTrace = spawnSync("strace", ["-o", "/dev/null", "true"]).status === 0;

test.runIf(!onPostgres && canTrace)(
  "SQLite: the log file is synced between each record's write and its reply",
  async () => {
    const traceFile = (storage) => join(storage.dataDir, "trace");
    const { storage, scene, agent } = await setUp({
      wrapper: (storage) => [
        "strace",
        "-D",
        "-f",
        "-y",
        "-s",
        "20000",
        "-e",
        "trace=pwrite64,fsync,fdatasync,write,writev",
        "-o",
        traceFile(storage),
      ],
    });
    const { name } = await scene.addService();
    const ids = [];
    for (let call = 0; call < 10; call++) ids.push((await agent.run(`${name}_list`)).body.execution_id);
    await scene.gateway.kill();

    const lines = readFileSync(traceFile(storage), "utf8").split("\n");
    for (const id of ids) {
      const written = lines.findIndex((line) => /pwrite64\(.*-wal>/.test(line) && line.includes(id));
      const replied = lines.findIndex((line) => line.includes("HTTP/1.1 200") && line.includes(id));
      expect(written).toBeGreaterThan(0);
      expect(replied).toBeGreaterThan(written);
      expect(lines.slice(written, replied).join("\n")).toMatch(/sync(\(.*-wal>\)| resumed>\)) += 0/);
    }
  },
);

test.runIf(onPostgres)("PostgreSQL: commits are synced even where the database's default is not to", async () => {
  const { storage, scene, agent } = await setUp({
    prepare: ({ env, query }) =>
      query(`ALTER DATABASE ${new URL(env.DATABASE_URL).pathname.slice(1)} SET synchronous_commit = off`),
  });
  const settings = "current_setting('synchronous_commit') || ' ' || current_setting('fsync')";
  for (const table of ["CallRecord", "ChangeRecord"]) {
    await storage.query(`ALTER TABLE "${table}" ADD settings TEXT`);
    await storage.query(
      `CREATE OR REPLACE FUNCTION note() RETURNS trigger AS $$ BEGIN NEW.settings = ${settings}; RETURN NEW; END $$ LANGUAGE plpgsql`,
    );
    await storage.query(`CREATE TRIGGER note BEFORE INSERT ON "${table}" FOR EACH ROW EXECUTE FUNCTION note()`);
  }
  await agent.run(`${(await scene.addService()).name}_list`);
  expect(await storage.query(`SELECT ${settings} AS settings`)).toEqual([{ settings: "off on" }]);
  const noted = await storage.query(
    `SELECT settings FROM "CallRecord" UNION ALL SELECT settings FROM "ChangeRecord" WHERE settings IS NOT NULL`,
  );
  expect(noted).toEqual([{ settings: "on on" }, { settings: "on on" }]);
});
