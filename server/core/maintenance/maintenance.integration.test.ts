import { chmodSync, existsSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { createMigrationsTable, pendingMigrations } from "@/server/platform/database/migrations";
import { keyIdOf } from "@/server/platform/root-secret";
import { startGateway } from "@/test/support/gateway";
import { createFolderStorage, filesOf, maintain, readTables, secretOf } from "@/test/support/installation";
import { startLocalServer } from "@/test/support/local-server";
import { temporaryFolder } from "@/test/support/processes";
import { freePort } from "@/test/support/servers/program";
import { createTestStorage, onPostgres, type TestStorage } from "@/test/support/storage";

const secret = "the-root-secret-0123456789abcdef0123";
const otherSecret = "another-secret-0123456789abcdef01234";
const migrations = pendingMigrations("prisma/migrations/sqlite", []);

async function emptyStorage(create = createTestStorage) {
  const storage = await create();
  onTestFinished(() => storage.remove());
  storage.env.TOOLGATE_SECRET = secret;
  return storage;
}

const awkwardValues = {
  TEXT: "'\"\\ \\N \\u0000 \t\r\n é 🧪 \ufeff",
  INTEGER: -(2 ** 31),
  BIGINT: 2n ** 63n - 1n,
  REAL: 0.1 + 0.2,
  BOOLEAN: 1,
  DATETIME: Date.parse("9999-12-31T23:59:59.999Z"),
  BLOB: Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)),
};

/** A data folder as of some migration, with one row of awkward values in every table. */
async function folderAfter(count = migrations.length, values = {}) {
  const storage = await emptyStorage(createFolderStorage);
  const database = new Sqlite(join(storage.dataDir, "toolgate.db")).exec("PRAGMA journal_mode = WAL; BEGIN");
  for (const { sql } of migrations.slice(0, count)) database.exec(sql);
  database.exec("COMMIT; PRAGMA foreign_keys = OFF; BEGIN");
  for (const table of database
    .prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'")
    .pluck()
    .all()) {
    const columns = database.prepare("SELECT name, type FROM pragma_table_info(?)").all(table);
    // One text everywhere, so that every reference holds.
    const row = columns.map(({ type }) => ({ ...awkwardValues, ...values })[type]);
    database.prepare(`INSERT INTO "${table}" VALUES (${row.map(() => "?").join()})`).run(row);
  }
  database.exec(`UPDATE "Instance" SET "id" = 1, "secretKeyId" = '${keyIdOf(secret)}'; ${createMigrationsTable}`);
  for (const { name } of migrations.slice(0, count))
    database.exec(`INSERT INTO _toolgate_migrations VALUES ('${name}')`);
  database.exec("COMMIT").close();
  return storage;
}

async function backupOf(storage: TestStorage) {
  const file = join(await temporaryFolder(), "backup");
  const { code, stderr } = await maintain(storage, ["backup", file]);
  expect(code, stderr).toBe(0);
  return file;
}

const stateOf = async (storage: TestStorage) => (storage.env.DATABASE_URL ? readTables(storage) : filesOf(storage));

async function expectRefusal(storage: TestStorage, args: string[], message: string, env = {}) {
  const before = await stateOf(storage);
  const { code, stderr } = await maintain(storage, args, env);
  expect([code === 0, stderr]).toEqual([false, expect.stringContaining(message)]);
  expect(await stateOf(storage)).toEqual(before);
}

describe("a restore", () => {
  test.each([
    { DATETIME: awkwardValues.DATETIME },
    { DATETIME: -1, REAL: Infinity, BIGINT: -(2n ** 53n) - 1n, BOOLEAN: 0, TEXT: "", BLOB: Buffer.alloc(0) },
  ])("keeps awkward values in every column, there and back: %#", async (values) => {
    const [source, middle] = [await folderAfter(undefined, values), await emptyStorage()];
    const last = await emptyStorage(createFolderStorage);
    expect((await maintain(middle, ["restore", await backupOf(source)])).stderr).toBe("");
    expect((await maintain(last, ["restore", await backupOf(middle)])).stderr).toBe("");
    const tables = await readTables(source);
    expect(await readTables(middle)).toEqual(tables);
    expect(await readTables(last)).toEqual(tables);
  });

  test("keeps a NUL, or where PostgreSQL can't, replaces it only when told to", async () => {
    const [source, target] = [await folderAfter(), await emptyStorage()];
    await source.query(`UPDATE "Tool" SET "description" = 'a' || char(0) || 'b'`);
    const file = await backupOf(source);
    if (onPostgres) await expectRefusal(target, ["restore", file], "Tool.description holds a NUL");
    await maintain(target, ["restore", file, "--replace-nul"]);
    const description = onPostgres ? "a\ufffdb" : "a\0b";
    expect(await target.query(`SELECT "description" FROM "Tool"`)).toEqual([{ description }]);
  });

  test("migrates an older release's backup", async () => {
    const [source, target] = [await folderAfter(1), await emptyStorage()];
    expect((await maintain(target, ["restore", await backupOf(source)])).stderr).toContain(migrations.at(-1)?.name);
    const [before, after] = [await readTables(source), await readTables(target)];
    expect(after._toolgate_migrations).toHaveLength(migrations.length);
    for (const table of Object.keys(before).filter((name) => !name.startsWith("_")))
      expect(JSON.parse(after[table]![0]!), table).toMatchObject(JSON.parse(before[table]![0]!));
  });

  test("refuses a file that is cut, altered, lengthened, newer or no backup, and another secret", async () => {
    const [file, target] = [await backupOf(await folderAfter()), await emptyStorage()];
    await expectRefusal(target, ["restore", file], "another root secret", { TOOLGATE_SECRET: otherSecret });
    const whole = readFileSync(file, "latin1");
    const at = whole.length - 100;
    for (const [text, message] of [
      [whole.slice(0, -1), "cut short"],
      [whole.slice(0, at) + (whole[at] === "a" ? "b" : "a") + whole.slice(at + 1), "damaged"],
      [whole.replace('"createdAt":"2', '"createdAt":"1'), "damaged"],
      [`${whole}\n`, "damaged"],
      [whole.replace("0001_initial", "9999_initial"), "newer Toolgate"],
      [whole.replace('"format":1', '"format":2'), "newer Toolgate"],
      ["", "no file that"],
    ] as const) {
      writeFileSync(file, text, "latin1");
      await expectRefusal(target, ["restore", file], message);
    }
    const piped = await maintain(target, ["restore", "-"], {}, Buffer.from(whole.slice(0, -1), "latin1"));
    expect(piped.stderr).toContain("cut short");
    expect(await readTables(target)).toEqual({});
  });

  test("refuses a running server and data, but takes over from a server that nobody claimed", async () => {
    const source = await folderAfter();
    const [file, target] = [await backupOf(source), await createTestStorage()];
    const gateway = await startGateway({ storage: target, unclaimed: true });
    onTestFinished(() => gateway.kill().then(() => target.remove()));
    const firstSecret = secretOf(target);
    const secretFile = join(source.dataDir, "secret");
    writeFileSync(secretFile, `${secret}\r\n`);
    const args = ["restore", file, "--secret-file", secretFile];
    const env = onPostgres ? { TOOLGATE_SECRET: secret } : {};
    expect((await maintain(target, args, env)).stderr).toContain("Stop every server");
    expect((await maintain(target, [...args, "--check"], env)).stdout).toContain("are whole");
    await gateway.kill();

    expect((await maintain(target, args, env)).stderr).toBe("");
    expect(await readTables(target)).toEqual(await readTables(source));
    await expectRefusal(target, args, "There is data in", env);
    if (onPostgres) return;
    expect(secretOf(target)).toBe(secret);
    expect(readFileSync(join(target.dataDir, `secret.${keyIdOf(firstSecret)}`), "utf8").trim()).toBe(firstSecret);
  });
});

test("a backup replaces no file, and is not made with a secret that would not restore it", async () => {
  const storage = await folderAfter();
  const file = await backupOf(storage);
  await expectRefusal(storage, ["backup", file], "replaces nothing");
  await expectRefusal(storage, ["backup", `${file}2`], "another root secret", { TOOLGATE_SECRET: otherSecret });
  await expectRefusal(await emptyStorage(), ["backup", `${file}2`], "There is no database");
  expect(existsSync(`${file}2`)).toBe(false);
});

test("a server refuses another secret or a newer release untouched, even with migrations pending", async () => {
  const storage = await emptyStorage();
  const [oldest] = pendingMigrations(`prisma/migrations/${onPostgres ? "postgresql" : "sqlite"}`, []);
  const setUp = `${oldest!.sql}; ${createMigrationsTable}; INSERT INTO _toolgate_migrations VALUES ('${oldest!.name}');
    INSERT INTO "Instance" ("id", "secretKeyId") VALUES (1, '${keyIdOf(secret)}')`;
  if (onPostgres) await storage.query(setUp);
  else new Sqlite(join(storage.dataDir, "toolgate.db")).exec(`BEGIN; ${setUp}; COMMIT`).close();
  writeFileSync(join(storage.dataDir, "lock"), "");

  const before = await stateOf(storage);
  await expect(startGateway({ storage, env: { TOOLGATE_SECRET: otherSecret } })).rejects.toThrow("another root secret");
  expect(await stateOf(storage)).toEqual(before);
  await storage.query("INSERT INTO _toolgate_migrations VALUES ('9999_later.sql')");
  const newer = await stateOf(storage);
  await expect(startGateway({ storage })).rejects.toThrow("a newer Toolgate");
  expect(await stateOf(storage)).toEqual(newer);
});

describe("rotation", () => {
  async function usedStorage(create = createTestStorage) {
    const storage = await create();
    onTestFinished(() => storage.remove());
    await (await startGateway({ storage })).kill();
    return storage;
  }

  test("that fails part of the way changes nothing, and can be run again, also once it is done", async () => {
    const storage = await usedStorage();
    storage.env.TOOLGATE_SECRET = secretOf(storage);
    const env = { TOOLGATE_NEW_SECRET: otherSecret };
    await expectRefusal(storage, ["rotate-secret"], "Set TOOLGATE_NEW_SECRET");
    await expectRefusal(storage, ["rotate-secret"], "at least 32", { TOOLGATE_NEW_SECRET: "short" });
    await storage.query(`ALTER TABLE "SearchLesson" RENAME TO "Elsewhere"`);
    const before = await readTables(storage);
    expect((await maintain(storage, ["rotate-secret"], env)).code).toBe(1);
    expect(await readTables(storage)).toEqual(before);
    await storage.query(`ALTER TABLE "Elsewhere" RENAME TO "SearchLesson"`);
    expect((await maintain(storage, ["rotate-secret"], env)).stdout).toContain(`id ${keyIdOf(otherSecret)}, and`);
    expect((await maintain(storage, ["rotate-secret"], env)).stdout).toContain("already");
  });

  test("is not done here when another gateway is named", async () => {
    const storage = await usedStorage(createFolderStorage);
    await expectRefusal(storage, ["--url", "https://gateway.test", "rotate-secret"], "runs on this machine");
  });

  test.runIf(onPostgres).each(["gateway", "toolgate"])("knows a server that DATABASE_URL names %s", async (name) => {
    const storage = await emptyStorage();
    storage.env.DATABASE_URL += `${storage.env.DATABASE_URL!.includes("?") ? "&" : "?"}application_name=${name}`;
    const gateway = await startGateway({ storage });
    const rotate = () => maintain(storage, ["rotate-secret"], { TOOLGATE_NEW_SECRET: otherSecret });
    expect((await rotate().finally(() => gateway.kill())).stderr).toContain("Stop every server");
    expect((await rotate()).code).toBe(0);
  });

  test("that is cut off after its commit leaves a folder that starts, and earlier backups still open", async () => {
    const storage = await usedStorage(createFolderStorage);
    const [earlier, file] = [secretOf(storage), await backupOf(storage)];
    await maintain(storage, ["rotate-secret"]);
    const next = secretOf(storage);
    expect(next).not.toBe(earlier);
    const inFolder = (name: string) => join(storage.dataDir, name);
    renameSync(inFolder("secret"), inFolder(`secret.${keyIdOf(next)}`));
    renameSync(inFolder(`secret.${keyIdOf(earlier)}`), inFolder("secret"));
    await (await startGateway({ storage })).kill();
    expect(secretOf(storage)).toBe(next);
    expect((await maintain(storage, ["restore", file, "--check"])).code).toBe(0);
  });
});

describe("doctor", () => {
  async function examine(storage: TestStorage, env = {}) {
    const { code, stdout } = await maintain(storage, ["doctor", "--json"], { PORT: "0", ...env });
    const { ok, checks } = JSON.parse(stdout);
    expect(code).toBe(ok ? 0 : 1);
    const failed = checks.filter(({ status }) => status === "failed");
    return Object.fromEntries(failed.map(({ check, detail, fix = "" }) => [check, `${detail} ${fix}`]));
  }

  test("passes a new installation and a used one, and changes neither", async () => {
    const storage = await emptyStorage();
    expect(await examine(storage)).toEqual({});
    expect(readdirSync(storage.dataDir)).toEqual([]);
    await (await startGateway({ storage })).kill();
    const before = await stateOf(storage);
    expect(await examine(storage)).toEqual({});
    expect((await maintain(storage, ["doctor"], { PORT: "0" })).stdout).toMatch(/^ok +root secret /m);
    expect(await stateOf(storage)).toEqual(before);
  });

  test("shows no password that makes the mail server's address unreadable", async () => {
    const address = `smtp://127.0.0.1:hunter2/x@127.0.0.1:${await freePort()}`;
    const env = { PORT: "0", TOOLGATE_SMTP_URL: address, TOOLGATE_MAIL_FROM: "a@example.com" };
    const { stdout, stderr } = await maintain(await emptyStorage(), ["doctor"], env);
    expect(stdout).toContain("Percent-encode");
    expect(stdout + stderr).not.toContain("hunter2");
  });

  test("names every fault in one run", async () => {
    const storage = await folderAfter();
    chmodSync(join(storage.dataDir, "toolgate.db"), 0o644);
    const [rival, gone] = [await startLocalServer((_, response) => response.end()), `127.0.0.1:${await freePort()}`];
    onTestFinished(() => rival.stop());
    const env = {
      ...{ PORT: String(rival.port), TOOLGATE_SECRET: otherSecret, HTTPS_PROXY: gone },
      ...{ TOOLGATE_SMTP_URL: `smtp://${gone}`, TOOLGATE_MAIL_FROM: "a@example.com" },
      NODE_EXTRA_CA_CERTS: join(storage.dataDir, "none.pem"),
    };
    expect(await examine(storage, env)).toEqual({
      certificates: expect.stringContaining("can't be read"),
      proxy: expect.stringContaining("Correct HTTPS_PROXY"),
      "data folder": expect.stringContaining("chmod 600"),
      "root secret": expect.stringContaining("another root secret"),
      port: expect.stringContaining("not Toolgate's"),
      mail: expect.stringContaining("ECONNREFUSED"),
    });
    expect(await examine(storage, { DATABASE_URL: `postgresql://me:hunter2@${gone}/db` })).toEqual({
      database: expect.stringMatching(/^(?!.*hunter2).*ECONNREFUSED/),
    });
    expect(await examine(storage, { TOOLGATE_SMTP_URL: "smtp://127.0.0.1" })).toEqual({
      settings: expect.stringContaining("TOOLGATE_MAIL_FROM is required"),
    });
  });
});
