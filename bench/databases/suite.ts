import mysql from "mysql2/promise";
import pg from "pg";
import { ScriptError } from "@/scripts/lib/script-error";
import { setup as installServers } from "@/scripts/lib/test-servers.js";
import { prepare, serverSteps } from "@/scripts/prepare/prepare";
import { startMysql } from "@/test/support/servers/mysql";
import { startPostgres } from "@/test/support/servers/postgres";
import type { Options } from "../options";
import { readPeakMemoryMb, resetPeakMemory } from "../process-usage";
import { describeMachine, formatNumber, formatTable } from "../report";
import { median } from "../statistics";
import { startUpstream } from "../targets/baselines";
import { launchToolgate } from "../targets/toolgate";

const rounds = 200;
const smallQuery = "SELECT id, email FROM people WHERE id = 7";
// Ten thousand rows by one thousand.
const largeQuery = "SELECT a.id, b.id AS other, a.email FROM people a, people b WHERE b.id <= 1000";
const people = Array.from({ length: 10_000 }, (_, at) => `(${at + 1}, 'person${at}@example.com')`);
const setup = `CREATE TABLE people (id int PRIMARY KEY, email varchar(80)); INSERT INTO people VALUES ${people.join()}`;

const systems = [
  {
    kind: "postgresql",
    start: () => startPostgres(),
    async connect(url: string) {
      const client = new pg.Client(url);
      await client.connect();
      return { query: (sql: string): Promise<unknown> => client.query(sql), end: () => client.end() };
    },
  },
  {
    kind: "mysql",
    start: () => startMysql(),
    async connect(uri: string) {
      const client = await mysql.createConnection({ uri, allowPublicKeyRetrieval: true });
      return { query: (sql: string): Promise<unknown> => client.query(sql), end: () => client.end() };
    },
  },
];

async function timeMs(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** A small query's time beside the driver's alone, and the gateway's memory for a query of ten million rows. */
export async function runDatabasesSuite({ profile }: Pick<Options, "profile">): Promise<void> {
  await prepare(serverSteps);
  await installServers();
  const { pid, send } = await launchToolgate((await startUpstream()).endpoint.url, profile);
  const rows: { kind: string; figures: number[] }[] = [];
  for (const system of systems) {
    const { kind } = system;
    const server = await system.start();
    try {
      await server.query(setup);
      const access_policy = { masked_columns: ["people.email"] };
      await send("POST /services", { name: kind, kind, url: server.url, allow_private_network: true, access_policy });
      const query = async (sql: string, expected: number) => {
        const input = { arguments: { sql }, max_response_chars: 500_000 };
        const { result } = await send<{ result?: { row_count: number } }>(`POST /tools/call/${kind}_query`, input);
        if (result?.row_count !== expected) throw new ScriptError(`${kind} gave ${result?.row_count} rows.`);
      };
      const driver = await system.connect(server.url);
      const [direct, governed] = [[] as number[], [] as number[]];
      for (let round = 0; round < rounds; round++) {
        direct.push(await timeMs(() => driver.query(smallQuery)));
        governed.push(await timeMs(() => query(smallQuery, 1)));
      }
      await driver.end();
      resetPeakMemory(pid);
      const beforeMb = readPeakMemoryMb(pid);
      const largeMs = await timeMs(() => query(largeQuery, 500));
      rows.push({ kind, figures: [median(direct), median(governed), largeMs, readPeakMemoryMb(pid) - beforeMb] });
    } finally {
      await server.stop();
    }
  }
  const headings = ["Driver ms", "Toolgate ms", "10M rows: ms", "10M rows: added MB"];
  const table = formatTable<(typeof rows)[number]>(
    [
      ["Database", ({ kind }) => kind],
      ...headings.map((heading, at): [string, (row: (typeof rows)[number]) => string] => [
        heading,
        ({ figures }) => formatNumber(figures[at] ?? NaN, 1),
      ]),
    ],
    rows,
  );
  console.log([describeMachine(), "", ...table].join("\n"));
}
