import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { prepare, serverSteps } from "@/scripts/prepare/prepare";
import { megabyte } from "@/server/platform/limits";
import { organizationIdOf } from "@/test/support/records";
import { writeHistory } from "../analytics/history";
import { Site } from "../analytics/site";
import type { Options } from "../options";
import { stopProcesses } from "../processes";
import { describeMachine, formatNumber, formatTable, type Column } from "../report";
import { createDataFolder } from "../targets/toolgate";

interface Row {
  label: string;
  seconds: number;
  cpuSeconds: number;
  peakMb: number;
}

const reportUsage = `data:text/javascript,process.on("exit", () => console.log("\\n" + JSON.stringify(process.resourceUsage())))`;

const columns: Column<Row>[] = [
  ["Command", ({ label }) => label],
  ["Seconds", ({ seconds }) => formatNumber(seconds, 1)],
  ["Its CPU seconds", ({ cpuSeconds }) => formatNumber(cpuSeconds, 1)],
  ["Peak memory, MB", ({ peakMb }) => formatNumber(peakMb)],
];

async function fill(site: Site): Promise<void> {
  await site.create();
  await site.start();
  await stopProcesses();
  site.notes.organizationId = await organizationIdOf(site);
  await writeHistory(site);
  await site.query(`INSERT INTO "CallPayload" ("id", "organizationId", "request", "response")
    SELECT "id", "organizationId", json_object('query', hex(randomblob(20))), json_array(hex(randomblob(100))) FROM "CallRecord"`);
}

/** The time and memory of each command that works on the whole database. */
export async function runMaintenanceSuite({ records, postgres }: Pick<Options, "records" | "postgres">): Promise<void> {
  await prepare(serverSteps);
  const folder = createDataFolder();
  const source = new Site(folder, records);
  await fill(source);

  const rows: Row[] = [];
  async function measure(label: string, settings: Record<string, string>, ...words: string[]): Promise<void> {
    const env = { NODE_ENV: "production", TOOLGATE_SECRET: source.notes.secret, ...settings } as const;
    const startedAt = performance.now();
    const args = ["--import", reportUsage, "dist/main.js", ...words];
    const { stdout } = await promisify(execFile)(process.execPath, args, { env });
    const seconds = (performance.now() - startedAt) / 1000;
    const usage = JSON.parse(stdout.trim().split("\n").at(-1) ?? "") as NodeJS.ResourceUsage;
    rows.push({
      label,
      seconds,
      cpuSeconds: (usage.userCPUTime + usage.systemCPUTime) / 1e6,
      peakMb: usage.maxRSS / 1024,
    });
  }

  const file = join(folder, "backup");
  await measure("backup, SQLite", source.env, "backup", file);
  await measure("restore, SQLite", { TOOLGATE_DATA_DIR: join(folder, "restored") }, "restore", file);
  if (postgres) {
    const target = new Site(folder, records + 1, postgres);
    await target.create();
    await measure("move-to-postgresql", { ...target.env, ...source.env }, "move-to-postgresql");
    await measure("backup, PostgreSQL", target.env, "backup", `${file}2`);
    await target.create();
    await measure("restore, PostgreSQL", target.env, "restore", `${file}2`);
    await target.remove();
  }
  const [databaseMb, backupMb] = [join(source.folder, "toolgate.db"), file].map((path) =>
    formatNumber(statSync(path).size / megabyte),
  );
  const sizes = `${formatNumber(records)} records with payloads: ${databaseMb} MB in SQLite, ${backupMb} MB backed up.`;
  console.log([describeMachine(), sizes, "", ...formatTable(columns, rows)].join("\n"));
}
