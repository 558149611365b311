import { setTimeout as sleep } from "node:timers/promises";
import { ScriptError } from "@/scripts/lib/script-error";
import { prepare, serverSteps } from "@/scripts/prepare/prepare";
import { callEcho } from "../load";
import { McpConnection } from "../mcp-connection";
import type { Options } from "../options";
import { readCpuTimeMs } from "../process-usage";
import { describeMachine, formatGoal, formatNumber, formatTable } from "../report";
import { median, quantile } from "../statistics";
import { startUpstream } from "../targets/baselines";
import { governedEcho, launchToolgate, type Toolgate } from "../targets/toolgate";
import { whileCalling } from "../while-calling";

const goalRatio = 2;
const [turnsPerRound, samplesPerTurn] = [8, 10];
const scheduleCount = 1000;
const [read, write] = ["up_echo", "up_record"];

const tenOf = (...tools: string[]) => Array.from({ length: 10 }, (_, index) => tools[index % tools.length] as string);
const plans = { Reads: tenOf(read), Writes: tenOf(write), "Writes and reads in turn": tenOf(write, read) };

/** Each step passes on what the one before it answered. */
const stepsOf = (tools: string[], first: string) =>
  tools.map((tool_name, index) => ({
    tool_name,
    arguments: { message: index === 0 ? first : `{{steps.${index}.result.message}}` },
  }));

async function execute(connection: McpConnection, workflow_id: string): Promise<void> {
  const message = `hello ${performance.now()}`;
  const call = { name: "execute_workflow", arguments: { workflow_id, inputs: { message } } };
  const { content } = (await connection.request("tools/call", call)) as { content: [{ text: string }] };
  const run = JSON.parse(content[0].text) as { status: string; step_results?: { result?: { message: string } }[] };
  if (run.status !== "success" || run.step_results?.[9]?.result?.message !== message)
    throw new ScriptError(`A run went wrong: ${content[0].text.slice(0, 500)}`);
}

async function reportCost({ pid, send, endpoint }: Toolgate, { rounds }: Options): Promise<string[]> {
  const connection = await McpConnection.open(endpoint);
  const rows = [];
  for (const [name, tools] of Object.entries(plans)) {
    const steps = stepsOf(tools, "{{inputs.message}}");
    const { workflow_id } = await send<{ workflow_id: string }>("POST /workflows", { name, steps });
    await send(`POST /workflows/${workflow_id}/share`, {});
    const sideOf = (work: () => Promise<void>) => ({ work, wallMs: [] as number[], cpuMs: 0 });
    const run = sideOf(() => execute(connection, workflow_id));
    const calls = sideOf(async () => {
      for (const tool of tools) await callEcho(connection, governedEcho(tool));
    });
    // In turns, so that a busy moment slows both. The first round warms up.
    for (let turn = -turnsPerRound; turn < rounds * turnsPerRound; turn++) {
      for (const side of [run, calls]) {
        const cpuBefore = readCpuTimeMs(pid);
        for (let sample = 0; sample < samplesPerTurn; sample++) {
          const startedAt = performance.now();
          await side.work();
          if (turn >= 0) side.wallMs.push(performance.now() - startedAt);
        }
        if (turn >= 0) side.cpuMs += readCpuTimeMs(pid) - cpuBefore;
      }
    }
    const [runMs, callsMs] = [median(run.wallMs), median(calls.wallMs)];
    rows.push({ name, runMs, callsMs, ratio: runMs / callsMs, cpuRatio: run.cpuMs / calls.cpuMs });
  }
  await connection.close();
  const worst = Math.max(...rows.flatMap(({ ratio, cpuRatio }) => [ratio, cpuRatio]));
  return [
    ...formatTable(
      [
        ["Ten steps", ({ name }) => name],
        ["Run ms", ({ runMs }) => formatNumber(runMs, 1)],
        ["Ten calls ms", ({ callsMs }) => formatNumber(callsMs, 1)],
        ["Ratio", ({ ratio }) => formatNumber(ratio, 2)],
        ["Ratio of CPU", ({ cpuRatio }) => formatNumber(cpuRatio, 2)],
      ],
      rows,
    ),
    "",
    formatGoal(`A run costs up to ${formatNumber(worst, 2)}× its calls`, `at most ${goalRatio}×`, worst <= goalRatio),
  ];
}

/** On the real clock: they all name the first whole minute that leaves time to create them. */
async function reportSchedules({ send, endpoint, echo }: Toolgate): Promise<string[]> {
  const dueMs = Math.ceil((Date.now() + 40_000) / 60_000) * 60_000;
  const schedule = { schedule_cron: `${new Date(dueMs).getUTCMinutes()} * * * *`, schedule_enabled: true };
  const steps = stepsOf([read, write, read], "hello");
  for (let number = 0; number < scheduleCount; number++)
    await send("POST /workflows", { name: `Hourly ${number}`, steps, ...schedule });
  if (Date.now() > dueMs - 3000) throw new ScriptError("The schedules took too long to create. Try a quieter machine.");

  const countRuns = async () =>
    (await send<{ total: number }>("GET /workflows/executions?status=success&limit=1")).total;
  const before = await countRuns();
  async function untilAllRan() {
    for (let seconds = 0; (await countRuns()) - before < scheduleCount; seconds += 0.5) {
      if (seconds > 120) throw new ScriptError("Not all of the schedules ran within two minutes.");
      await sleep(500);
    }
  }
  const connection = await McpConnection.open(endpoint);
  async function measure(name: string, step: () => Promise<unknown>) {
    const waitsMs: number[] = [];
    const { seconds } = await whileCalling(async () => {
      const sentAt = performance.now();
      await callEcho(connection, echo);
      waitsMs.push(performance.now() - sentAt);
    }, step);
    return { name, seconds, waitsMs };
  }
  await sleep(Math.max(0, dueMs - Date.now() - 5000));
  const phases = [
    await measure("Nothing else", () => sleep(dueMs - Date.now())),
    await measure(`${formatNumber(scheduleCount)} schedules of three steps fire`, untilAllRan),
  ];
  await connection.close();
  return formatTable(
    [
      ["Meanwhile", ({ name }) => name],
      ["Takes s", ({ seconds }) => formatNumber(seconds, 1)],
      ["Other calls", ({ waitsMs }) => formatNumber(waitsMs.length)],
      ["Median ms", ({ waitsMs }) => formatNumber(median(waitsMs), 1)],
      ["p99 ms", ({ waitsMs }) => formatNumber(quantile(waitsMs, 0.99), 1)],
      ["Slowest ms", ({ waitsMs }) => formatNumber(quantile(waitsMs, 1), 1)],
    ],
    phases,
  );
}

export async function runWorkflowsSuite(options: Options): Promise<void> {
  await prepare(serverSteps);
  const toolgate = await launchToolgate((await startUpstream()).endpoint.url, options.profile, false);
  console.log(describeMachine());
  console.log(`\n${(await reportCost(toolgate, options)).join("\n")}`);
  console.log(`\n${(await reportSchedules(toolgate)).join("\n")}`);
}
