import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test, vi } from "vitest";
import { PrismaClient } from "../generated/sqlite/client";
import { scopeToOrganization } from "../organization-scope";
import { recordColumns } from "../record-columns";
import { connectSqlite } from "./connection";
import { migrateSqlite } from "./migrate";
import { prepareRecordWrite, toRecordRow } from "./record-statements";
import { SafeSqliteAdapter } from "./safe-adapter";

function openDatabase() {
  const folder = mkdtempSync(join(tmpdir(), "toolgate-test-"));
  const file = join(folder, "test.db");
  migrateSqlite(file, "prisma/migrations/sqlite");
  const client = new PrismaClient({ adapter: new SafeSqliteAdapter(file) });
  const raw = connectSqlite(file);
  onTestFinished(async () => {
    raw.close();
    await client.$disconnect();
    rmSync(folder, { recursive: true });
  });
  return { client, raw };
}

const organization = (id) => ({ data: { id, name: id, plan: "free" } });

test("both kinds of connection sync their commits", async () => {
  const { client, raw } = openDatabase();
  const [{ synchronous }] = await client.$queryRaw`PRAGMA synchronous`;
  expect([Number(synchronous), raw.pragma("synchronous", { simple: true })]).toEqual([2, 2]);
  expect(await client.$queryRaw`PRAGMA journal_mode`).toEqual([{ journal_mode: "wal" }]);
});

test("a page can be filtered by thousands of ids", async () => {
  const { client } = openDatabase();
  for (const id of ["7", "1500", "other"]) await client.organization.create(organization(id));
  const where = { id: { in: Array.from({ length: 10_000 }, (_, index) => String(index)) } };
  expect(await client.organization.findMany({ where, orderBy: { id: "asc" }, skip: 1, take: 1 })).toMatchObject([
    { id: "7" },
  ]);
  expect(await client.organization.count({ where })).toBe(2);
});

test("a query is prepared once, and answers for the values of each use", async () => {
  const { client } = openDatabase();
  const prepare = vi.spyOn(Sqlite.prototype, "prepare");
  onTestFinished(() => prepare.mockRestore());
  for (const id of ["a", "b"]) await client.organization.create(organization(id));
  await expect(client.organization.create(organization("a"))).rejects.toMatchObject({ code: "P2002" });
  await client.organization.create(organization("c"));
  for (const id of ["a", "b", "c"])
    expect(await client.organization.findUnique({ where: { id } })).toMatchObject({ id });
  expect(prepare).toHaveBeenCalledTimes(2);
});

test("a write made during another request's transaction survives its rollback", async () => {
  const { client } = openDatabase();
  let plainWrite;
  const failing = client.$transaction(async (rows) => {
    await rows.organization.create(organization("undone"));
    plainWrite = client.organization.create(organization("kept")).then(() => "acknowledged");
    await sleep(50);
    throw new Error("rolled back");
  });
  await expect(failing).rejects.toThrow("rolled back");
  expect(await plainWrite).toBe("acknowledged");
  expect((await client.organization.findMany()).map(({ id }) => id)).toEqual(["kept"]);
});

test("a transaction that reads and then writes can't be overtaken by another connection", async () => {
  const { client, raw } = openDatabase();
  raw.pragma("busy_timeout = 0");
  await client.$transaction(async (rows) => {
    await rows.organization.count();
    expect(() => raw.exec(`INSERT INTO "Instance" VALUES (1, 'key', NULL)`)).toThrow("database is locked");
    await rows.organization.create(organization("written"));
  });
  expect(await client.organization.count()).toBe(1);
});

test("a transaction that can't begin leaves the connection usable", async () => {
  const { client, raw } = openDatabase();
  await client.$queryRaw`PRAGMA busy_timeout = 0`;
  raw.exec("BEGIN IMMEDIATE");
  await expect(client.$transaction((rows) => rows.organization.count())).rejects.toThrow();
  raw.exec("COMMIT");
  expect(await client.$transaction((rows) => rows.organization.count())).toBe(0);
});

test("times written by raw SQL and by Prisma compare with each other, from both sides", async () => {
  const { client, raw } = openDatabase();
  const record = (id, time) => ({
    ...Object.fromEntries(recordColumns.map((column) => [column, null])),
    ...{
      id,
      organizationId: "o",
      memberId: "m",
      channel: "rest",
      toolName: "t",
      status: "success",
      billingReason: "r",
    },
    ...{ startedAt: new Date(time), refused: false, billable: true },
  });
  const payload = { request: null, response: null };
  await client.callRecord.create({ data: record("by prisma", "2027-01-02T00:00:00.001Z") });
  prepareRecordWrite(raw)({
    rows: [record("before", "2027-01-02T00:00:00.000Z"), record("after", "2027-01-02T00:00:00.002Z")].map((one) =>
      toRecordRow({ record: one, payload }),
    ),
  });

  const from = new Date("2027-01-02T00:00:00.001Z");
  const found = await client.callRecord.findMany({
    where: { startedAt: { gte: from } },
    orderBy: { startedAt: "asc" },
  });
  expect(found).toEqual([record("by prisma", from), record("after", "2027-01-02T00:00:00.002Z")]);
  const foundRaw = raw
    .prepare(`SELECT id FROM "CallRecord" WHERE "startedAt" >= ? ORDER BY "startedAt"`)
    .pluck()
    .all(from.getTime());
  expect(foundRaw).toEqual(["by prisma", "after"]);
});

test("a scoped client reads, changes and creates only its organization's rows, in transactions too", async () => {
  const { client } = openDatabase();
  for (const id of ["ours", "theirs"]) await client.organization.create(organization(id));
  const member = (id, organizationId) => ({
    id,
    organizationId,
    name: id,
    role: "member",
    kind: "agent",
    status: "active",
  });
  await client.member.create({ data: member("stranger", "theirs") });
  const rows = scopeToOrganization(client, "ours");

  await rows.member.createMany({ data: [member("misplaced", "theirs")] });
  expect(await rows.member.findMany({ where: { organizationId: "theirs" } })).toMatchObject([
    member("misplaced", "ours"),
  ]);
  expect(await rows.member.findUnique({ where: { id: "stranger" } })).toBeNull();
  const id = { in: ["stranger", "misplaced"] };
  expect(await rows.member.findMany({ where: { id, organizationId: "theirs" } })).toMatchObject([{ id: "misplaced" }]);
  expect(await rows.member.deleteMany({ where: { id, AND: { name: "stranger" } } })).toEqual({ count: 0 });
  expect(await rows.$transaction((inside) => inside.member.deleteMany())).toEqual({ count: 1 });
  expect(await client.member.count()).toBe(1);
});
