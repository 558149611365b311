import { expect, onTestFinished, test } from "vitest";
import { startGateway } from "@/test/support/gateway";
import { organizationIdOf, writeRecords } from "@/test/support/records";
import { sceneOf } from "@/test/support/scene";
import { createTestStorage, onPostgres } from "@/test/support/storage";

const dayMs = 24 * 60 * 60 * 1000;
const patient = { timeout: 20_000 };

async function setUp() {
  const storage = await createTestStorage();
  const gateways = [];
  onTestFinished(async () => {
    for (const gateway of gateways) await gateway.stop();
    await storage.remove();
  });
  async function start() {
    gateways.push(await startGateway({ storage }));
    return sceneOf(gateways.at(-1));
  }
  const scene = await start();
  const [ownId, { user_id }] = [await organizationIdOf(storage), await scene.created("GET /me", undefined)];

  /** Calls with payloads, three to a millisecond, so that steps end among calls of the same moment. */
  async function addCalls(count, daysAgo, organizationId = ownId) {
    const firstMs = Date.now() - daysAgo * dayMs;
    const call = (_, index) => ({
      organizationId,
      memberId: user_id,
      startedAt: new Date(firstMs - Math.floor(index / 3)),
    });
    await writeRecords(storage, Array.from({ length: count }, call));
    await storage.query(`INSERT INTO "CallPayload" ("id", "organizationId", "request")
      SELECT "id", "organizationId", '{}' FROM "CallRecord" WHERE "id" NOT IN (SELECT "id" FROM "CallPayload")`);
  }
  async function held() {
    const [{ records, payloads }] = await storage.query(
      `SELECT (SELECT count(*) FROM "CallRecord") AS records, (SELECT count(*) FROM "CallPayload") AS payloads`,
    );
    return { records: Number(records), payloads: Number(payloads) };
  }
  return { ...scene, storage, start, addCalls, held };
}

test("a dry run says what would go, and saving prunes exactly that", async () => {
  const { created, addCalls, held } = await setUp();
  await addCalls(450, 20);
  await addCalls(250, 8);
  await addCalls(10, 2);
  await addCalls(5, 20, "another organization");
  const wanted = { record_days: 10, payload_days: 5 };
  const deletes = { records: 450, payloads: 250 };

  expect(await created("PATCH /organization/retention", { ...wanted, dry_run: true })).toMatchObject({ deletes });
  expect(await created("GET /organization/retention", undefined)).toEqual({
    record_days: null,
    payload_days: 30,
    stores_payloads: true,
    pruned_before: null,
  });
  expect(await held()).toEqual({ records: 715, payloads: 715 });

  expect(await created("PATCH /organization/retention", wanted)).toMatchObject({ ...wanted, deletes });
  await expect.poll(held, patient).toEqual({ records: 265, payloads: 15 });
  const due = async () => (await created("PATCH /organization/retention", { dry_run: true })).deletes;
  await expect.poll(due, patient).toEqual({ records: 0, payloads: 0 });
  expect((await created("GET /changes", undefined)).changes[0]).toMatchObject({
    operation: "update_retention",
    before: { record_days: null, payload_days: 30 },
    after: wanted,
  });

  // The usage figures follow, and say where the records begin, even once they are kept for good again.
  const usage = () => created("POST /analytics/usage", { days: 30, kind: "tools" });
  await created("PATCH /organization/retention", { record_days: null });
  await expect.poll(async () => (await usage()).totals.count, patient).toBe(260);
  const { pruned_before } = await created("GET /organization/retention", undefined);
  expect((await usage()).coverage).toMatchObject({ retention: "pruned", pruned_before });
});

test("what a stopped server left undone is pruned at the next start, by any number of replicas", async () => {
  const { gateway, storage, start, addCalls, held } = await setUp();
  await gateway.kill("SIGKILL");
  await addCalls(450, 50);
  await addCalls(450, 35);
  await addCalls(3, 29);
  await storage.query(`UPDATE "Organization" SET "recordDays" = 40`);
  await Promise.all(onPostgres ? [start(), start()] : [start()]);
  await expect.poll(held, patient).toEqual({ records: 453, payloads: 3 });
});
