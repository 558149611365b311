import { ScriptError } from "@/scripts/lib/script-error";
import { allSteps, prepare } from "@/scripts/prepare/prepare";
import type { Options } from "../options";
import { describeMachine, formatGoal, formatNumber, formatTable, type Column } from "../report";
import { startUpstream } from "../targets/baselines";
import { createDataFolder } from "../targets/toolgate";
import { leftOut } from "./cases";
import { startInstance } from "./instance";
import { keepInstance } from "./kept-instances";
import { measure, measureStall, type Figures } from "./measure";
import { setStage, type Stage } from "./stage";
import { subjects } from "./subjects";

const pageRatioGoal = 2;
const rankedRows = 20;

interface Row {
  name: string;
  small: Figures;
  large: Figures;
  stallMs: number;
}

const ratioOf = ({ small, large }: Row) => large.cpuMs / small.cpuMs;
const pageTimeRatioOf = ({ small, large }: Row) => (large.ms.page ?? NaN) / (small.ms.page ?? NaN);
const addedMsOf = ({ small, large }: Row) => large.cpuMs - small.cpuMs;
const rankedBy = (figure: (row: Row) => number, rows: Row[]) => rows.toSorted((a, b) => figure(b) - figure(a));

function tableOf(title: string, rows: Row[]): string[] {
  const ways = Object.entries({ MCP: "MCP", REST: "REST", dashboard: "tRPC", command: "Command", page: "Page" });
  const bothMs = (way: string, { small, large }: Row) =>
    way in large.ms ? [small, large].map(({ ms }) => formatNumber(ms[way] ?? NaN)).join(" → ") : "";
  const columns: Column<Row>[] = [
    [title, ({ name }) => name],
    ["Small, CPU ms", ({ small }) => formatNumber(small.cpuMs, 1)],
    ["Large, CPU ms", ({ large }) => formatNumber(large.cpuMs, 1)],
    ["Ratio", (row) => formatNumber(ratioOf(row), 1)],
    ["Stall ms", ({ stallMs }) => formatNumber(stallMs)],
    ...ways
      .filter(([way]) => rows.some(({ large }) => way in large.ms))
      .map(([way, label]): Column<Row> => [`${label} ms`, (row) => bothMs(way, row)]),
  ];
  return rows.length > 0 ? [...formatTable(columns, rows), ""] : [];
}

function report(rows: Row[]): string[] {
  const pages = rows.filter(({ name }) => name.startsWith("/"));
  const operations = rows.filter((row) => !pages.includes(row));
  const pageGoal = (what: string, ratio: (row: Row) => number) => {
    const slow = pages.filter((row) => ratio(row) > pageRatioGoal).map(({ name }) => name);
    const names = slow.length > 0 ? `: ${slow.join(", ")}` : "";
    const finding = `${slow.length} of ${pages.length} pages take over ${pageRatioGoal}× ${what} on the large instance`;
    return formatGoal(finding + names, "none", slow.length === 0);
  };
  return [
    describeMachine(),
    "Times by interface are small → large. A stall is another caller's slowest plain call meanwhile, on the large one.",
    "",
    ...tableOf("Every operation, by added CPU", rankedBy(addedMsOf, operations)),
    ...tableOf("Every page, by ratio", rankedBy(ratioOf, pages)),
    ...tableOf("The highest ratios", rankedBy(ratioOf, rows).slice(0, rankedRows)),
    ...tableOf("The longest stalls", rankedBy(({ stallMs }) => stallMs, rows).slice(0, rankedRows)),
    ...Object.entries(leftOut).map(([name, reason]) => `Left out: ${name}. ${reason}`),
    ...(pages.length > 0 ? [pageGoal("the time", pageTimeRatioOf), pageGoal("the CPU", ratioOf)] : []),
  ];
}

/** Times every operation over each of its interfaces, and every page, on a small instance and on a large one. */
export async function runWideSuite({
  folder = createDataFolder(),
  only,
  seed,
  rounds,
  profile,
}: Options): Promise<void> {
  await prepare(allSteps);
  const sizes = ["small", "large"] as const;
  const kept = [];
  for (const size of sizes) kept.push(await keepInstance(folder, size));
  const { url } = (await startUpstream()).endpoint;
  const stages: Stage[] = [];
  try {
    for (const one of kept) stages.push(await setStage(await startInstance(one, url, profile), seed));
    const [small, large] = stages as [Stage, Stage];
    const [rows, failures]: [Row[], string[]] = [[], []];
    for (const subject of subjects.filter(({ name }) => only?.test(name) ?? true)) {
      const { name } = subject;
      try {
        await measureStall(small, subject);
        const stallMs = await measureStall(large, subject);
        const row = {
          name,
          stallMs,
          small: await measure(small, subject, rounds),
          large: await measure(large, subject, rounds),
        };
        rows.push(row);
        console.error(
          `${name}: ${formatNumber(row.small.cpuMs, 1)} → ${formatNumber(row.large.cpuMs, 1)} ms of CPU, and a stall of ${formatNumber(stallMs)} ms`,
        );
      } catch (error) {
        failures.push(`${name}: ${(error as Error).message.slice(0, 300)}`);
        console.error(failures.at(-1));
      }
    }
    console.log(`\n${report(rows).join("\n")}`);
    if (failures.length > 0)
      throw new ScriptError(`These failed, so they need a case in bench/wide/cases.ts:\n${failures.join("\n")}`);
  } finally {
    await Promise.all(stages.map(({ surroundings }) => surroundings.stop()));
  }
}
