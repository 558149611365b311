import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { request, type IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { ZipFile } from "yazl";
import { ScriptError } from "@/scripts/lib/script-error";
import { prepare, serverSteps } from "@/scripts/prepare/prepare";
import { megabyte } from "@/server/platform/limits";
import { callEcho } from "../load";
import { McpConnection } from "../mcp-connection";
import type { Options } from "../options";
import { describeMachine, formatGoal, formatNumber, formatTable, type Column } from "../report";
import { median } from "../statistics";
import { startUpstream } from "../targets/baselines";
import { launchToolgate, type Toolgate } from "../targets/toolgate";
import { whileCalling, type Waits } from "../while-calling";

const goalRatio = 3;
const samplesPerRound = 20;
const skillsPerZip = 100;

type Files = [path: string, bytes: Buffer][];

/** With a body, it is a POST. */
async function transfer({ origin, adminKey }: Toolgate, path: string, zip?: Buffer): Promise<Buffer[]> {
  const headers = { authorization: `Bearer ${adminKey}`, "content-type": "application/zip" };
  const sending = request(new URL(`/api/v1${path}`, origin), { method: zip ? "POST" : "GET", headers }).end(zip);
  const [response] = (await once(sending, "response")) as [IncomingMessage];
  const chunks = (await response.toArray()) as Buffer[];
  if (response.statusCode === 200) return chunks;
  throw new ScriptError(`${path} failed: ${Buffer.concat(chunks).toString().slice(0, 500)}`);
}

function zipOf(files: Files): Promise<Buffer> {
  const zip = new ZipFile();
  for (const [path, bytes] of files) zip.addBuffer(bytes, path, { compress: false });
  zip.end();
  return buffer(zip.outputStream);
}

async function importZip(toolgate: Toolgate, zip: Buffer): Promise<string> {
  const answer = Buffer.concat(await transfer(toolgate, "/skills/import", zip)).toString();
  return `/skills/${(JSON.parse(answer) as { skill_id: string }).skill_id}`;
}

const skillFile = (name: string): Files[number] => [
  `${name}/SKILL.md`,
  Buffer.from(`---\nname: ${name}\ndescription: Prepare the report for ${name}.\n---\nRead the issues.\n`),
];

/** All in one folder, which is the worst case for the tree. */
const manyFiles = (count: number): Files => [
  skillFile("files"),
  ...Array.from({ length: count - 1 }, (_, n): Files[number] => [
    `files/docs/${n}.md`,
    Buffer.from(`Note ${n}\n`.repeat(100)),
  ]),
];

/** A gateway with so many skills, one of which has so many files. */
async function furnish(upstream: URL, skills: number, files: number) {
  const toolgate = await launchToolgate(upstream);
  for (let first = 1; first < skills; first += skillsPerZip) {
    const names = Array.from({ length: Math.min(skillsPerZip, skills - first) }, (_, n) => `team${first + n}`);
    await importZip(toolgate, await zipOf(names.map(skillFile)));
  }
  return { toolgate, skill: await importZip(toolgate, await zipOf(manyFiles(files))) };
}

type Furnished = Awaited<ReturnType<typeof furnish>>;

/** At the default size of a page, so the large side's answers are longer too. */
const reads: Record<string, (skill: string) => string> = {
  list_skills: () => "/skills",
  "list_skills, by name": () => "/skills?sort=name",
  "list_skills, one match": () => "/skills?query=team7",
  "list_skills, all match": () => "/skills?query=report",
  get_skill: (skill) => skill,
  list_skill_files: (skill) => `${skill}/files`,
  read_skill_file: (skill) => `${skill}/file?path=docs/7.md`,
  list_skill_folder: (skill) => `${skill}/folder?path=docs`,
};

async function timeRead({ toolgate: { send }, skill }: Furnished, path: string, afterWrite: boolean): Promise<number> {
  if (afterWrite) await send(`PUT ${skill}/file`, { path: "docs/0.md", content: randomBytes(8).toString("hex") });
  const startedAt = performance.now();
  await send(`GET ${path}`);
  return performance.now() - startedAt;
}

async function reportGrowth(sides: [Furnished, Furnished], { rounds }: Options): Promise<string[]> {
  async function compare(pathOf: (skill: string) => string, afterWrite: boolean) {
    const samples = sides.map((): number[] => []);
    // In turns, so that a busy moment slows both. The first round warms up.
    for (let sample = -samplesPerRound; sample < rounds * samplesPerRound; sample++) {
      for (const [index, side] of sides.entries()) {
        const ms = await timeRead(side, pathOf(side.skill), afterWrite);
        if (sample >= 0) samples[index]?.push(ms);
      }
    }
    const [smallMs = NaN, largeMs = NaN] = samples.map(median);
    return { smallMs, largeMs, ratio: largeMs / smallMs };
  }
  const rows = [];
  for (const [name, pathOf] of Object.entries(reads))
    rows.push({ name, ...(await compare(pathOf, false)), afterWrite: (await compare(pathOf, true)).ratio });
  const columns: Column<(typeof rows)[number]>[] = [
    ["Read", ({ name }) => name],
    ["Ten ms", ({ smallMs }) => formatNumber(smallMs, 2)],
    ["Many ms", ({ largeMs }) => formatNumber(largeMs, 2)],
    ["Ratio", ({ ratio }) => formatNumber(ratio, 2)],
    ["After a write", ({ afterWrite }) => formatNumber(afterWrite, 2)],
  ];
  const worst = Math.max(...rows.flatMap(({ ratio, afterWrite }) => [ratio, afterWrite]));
  const figure = `With 10,000 skills and 5,000 files, a read costs up to ${formatNumber(worst, 2)}× what it does with ten`;
  return [...formatTable(columns, rows), "", formatGoal(figure, `at most ${goalRatio}×`, worst <= goalRatio)];
}

async function reportStalls({ toolgate, skill }: Furnished): Promise<string[]> {
  const { send } = toolgate;
  const parts = [0, 1, 2, 3].map((n): Files[number] => [`heavy/${n}.txt`, Buffer.alloc(24 * megabyte, `Line ${n}\n`)]);
  const [heavyZip, manyZip] = [await zipOf([skillFile("heavy"), ...parts]), await zipOf(manyFiles(5000))];
  let heavy = "";
  const steps: Record<string, () => Promise<unknown>> = {
    "Nothing else": () => sleep(2000),
    "Import 5,000 files": () => importZip(toolgate, manyZip),
    "Move 5,000 files": () => send(`POST ${skill}/rename`, { from_path: "docs", to_path: "moved" }),
    "Restore 5,000 files": () => send(`POST ${skill}/restore`, { version: 1 }),
    "Grep 5,000 files": () => send(`GET ${skill}/grep?pattern=absent`),
    "Import 96 MB": async () => (heavy = await importZip(toolgate, heavyZip)),
    "Grep 96 MB": () => send(`GET ${heavy}/grep?pattern=absent`),
    "Download 96 MB": () => transfer(toolgate, `${heavy}/download`),
    "Delete 96 MB": () => send(`DELETE ${heavy}`),
  };
  const connection = await McpConnection.open(toolgate.endpoint);
  for (let warmup = 0; warmup < 500; warmup++) await callEcho(connection, toolgate.echo);
  const phases: (Waits & { name: string })[] = [];
  for (const [name, step] of Object.entries(steps))
    phases.push({ name, ...(await whileCalling(() => callEcho(connection, toolgate.echo), step)) });
  await connection.close();
  return formatTable(
    [
      ["Meanwhile", ({ name }) => name],
      ["Takes s", ({ seconds }) => formatNumber(seconds, 2)],
      ["Other calls", ({ calls }) => formatNumber(calls)],
      ["Slowest ms", ({ slowestMs }) => formatNumber(slowestMs, 1)],
    ],
    phases,
  );
}

export async function runSkillsSuite(options: Options): Promise<void> {
  await prepare(serverSteps);
  const { url } = (await startUpstream()).endpoint;
  console.log(describeMachine());
  const [small, large] = [await furnish(url, 10, 10), await furnish(url, 10_000, 5000)];
  console.log(`\n${(await reportGrowth([small, large], options)).join("\n")}`);
  console.log(`\n${(await reportStalls(large)).join("\n")}`);
}
