import { createHash } from "node:crypto";
import { zipSync } from "fflate";
import { ScriptError } from "@/scripts/lib/script-error";
import { prepare, serverSteps } from "@/scripts/prepare/prepare";
import { callEcho } from "../load";
import { McpConnection } from "../mcp-connection";
import type { Options } from "../options";
import { readPeakMemoryMb } from "../process-usage";
import { describeMachine, formatGoal, formatNumber, formatTable, type Column } from "../report";
import { median } from "../statistics";
import { startUpstream } from "../targets/baselines";
import { launchToolgate } from "../targets/toolgate";
import { whileCalling, type Waits } from "../while-calling";

const megabyte = 1024 * 1024;
const skillFile = Buffer.from("---\nname: bench\ndescription: A skill to measure.\n---\nRead the notes.\n");
const filesPerMegabyte = 50;
const sizesMb = [1, 10, 99];
const patterns = { word: "needle", "nested repeats": "(a+)+z$" };
const growthGoal = 1.5;

/** Each file differs, since equal ones are stored once. */
function zipOfSize(megabytes: number): Uint8Array {
  const files = Array.from({ length: megabytes * filesPerMegabyte }, (_, index): [string, Uint8Array] => {
    const line = `Knead ${createHash("md5").update(String(index)).digest("hex")} for aaaaaaaaaaaaaaaaaaaaaaaaaaaa while.\n`;
    return [`notes/${index % 50}/${index}.md`, Buffer.alloc(megabyte / filesPerMegabyte, line)];
  });
  return zipSync({ "SKILL.md": skillFile, ...Object.fromEntries(files) }, { level: 1 });
}

interface Row extends Waits {
  step: string;
  megabytes: number;
}

const msPerMegabyte = ({ seconds, megabytes }: Row) => (seconds * 1000) / megabytes;

const columns: Column<Row>[] = [
  ["Step", ({ step }) => step],
  ["MB", ({ megabytes }) => (megabytes > 0 ? formatNumber(megabytes) : "")],
  ["Takes ms", ({ seconds }) => formatNumber(seconds * 1000)],
  ["ms a MB", (row) => (row.megabytes > 0 ? formatNumber(msPerMegabyte(row), 1) : "")],
  ["Slowest other call, ms", ({ slowestMs }) => formatNumber(slowestMs, 1)],
];

/** How import, download and grep grow with a skill's bytes, and how long another caller waits meanwhile. */
export async function runSkillFilesSuite({ rounds, profile }: Options): Promise<void> {
  await prepare(serverSteps);
  const { pid, origin, adminKey, send, endpoint, echo } = await launchToolgate(
    (await startUpstream()).endpoint.url,
    profile,
  );
  const other = await McpConnection.open(endpoint);
  const rows: Row[] = [];

  async function measure(step: string, megabytes: number, work: () => Promise<unknown>) {
    const samples: Waits[] = [];
    for (let round = 0; round < rounds; round++) samples.push(await whileCalling(() => callEcho(other, echo), work));
    const middle = (field: keyof Waits) => median(samples.map((sample) => sample[field]));
    rows.push({ step, megabytes, seconds: middle("seconds"), slowestMs: middle("slowestMs"), calls: middle("calls") });
  }
  async function transfer(path: string, init: RequestInit = {}): Promise<Response> {
    const reply = await fetch(`${origin}/api/v1${path}`, { ...init, headers: { authorization: `Bearer ${adminKey}` } });
    if (!reply.ok) throw new ScriptError(`${path} answered ${await reply.text()}`);
    return reply;
  }
  async function grep(skillId: string, pattern: string): Promise<void> {
    // The whole skill, even where that takes more than one answer's time.
    for (let cursor: string | undefined = ""; cursor !== undefined;) {
      const query = new URLSearchParams({ pattern, cursor }).toString();
      ({ next_cursor: cursor } = await send<{ next_cursor?: string }>(`GET /skills/${skillId}/grep?${query}`));
    }
  }

  await measure("nothing", 0, () => new Promise((resolve) => setTimeout(resolve, 2000)));
  for (const megabytes of sizesMb) {
    console.error(`Measuring ${megabytes} MB…`);
    const body = zipOfSize(megabytes) as Uint8Array<ArrayBuffer>;
    let skillId = "";
    await measure("import", megabytes, async () => {
      const reply = await transfer("/skills/import", { method: "POST", body });
      skillId = ((await reply.json()) as { skill_id: string }).skill_id;
    });
    await measure("download", megabytes, async () => (await transfer(`/skills/${skillId}/download`)).arrayBuffer());
    for (const [name, pattern] of Object.entries(patterns))
      await measure(`grep, ${name}`, megabytes, () => grep(skillId, pattern));
  }
  await other.close();

  const goals = Object.keys(patterns).map((name) => {
    const [, middle = 0, largest = 0] = rows.filter(({ step }) => step === `grep, ${name}`).map(msPerMegabyte);
    const found = `A megabyte of the largest skill costs grep (${name}) ${formatNumber(largest / middle, 2)}× one of the middle one`;
    return formatGoal(found, `at most ${growthGoal}×`, largest / middle <= growthGoal);
  });
  const report = [
    describeMachine(),
    `${filesPerMegabyte} files a megabyte. Each figure is the median of ${rounds} rounds.`,
    "",
    ...formatTable(columns, rows),
    "",
    ...goals,
    `Peak memory: ${formatNumber(readPeakMemoryMb(pid))} MB.`,
  ];
  console.log(`\n${report.join("\n")}`);
}
