import { ScriptError } from "@/scripts/lib/script-error";
import { prepare, serverSteps } from "@/scripts/prepare/prepare";
import { callEcho } from "../load";
import { McpConnection } from "../mcp-connection";
import type { Options } from "../options";
import { readCpuTimeMs } from "../process-usage";
import { describeMachine, formatGoal, formatNumber, formatTable } from "../report";
import { median } from "../statistics";
import { startUpstream } from "../targets/baselines";
import { governedEcho, launchToolgate, type Toolgate } from "../targets/toolgate";

const goalRatio = 2;
const [turnsPerRound, samplesPerTurn] = [8, 10];
const [read, write] = ["up_echo", "up_record"];

const tenOf = (...tools: string[]) => Array.from({ length: 10 }, (_, index) => tools[index % tools.length] as string);
const plans = { Reads: tenOf(read), Writes: tenOf(write), "Writes and reads in turn": tenOf(write, read) };

/** Each step passes on what the one before it answered. */
const stepsOf = (tools: string[]) =>
  tools.map((tool_name, index) => ({
    tool_name,
    arguments: { message: index === 0 ? "{{inputs.message}}" : `{{steps.${index}.result.message}}` },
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
    const steps = stepsOf(tools);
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

export async function runWorkflowsSuite(options: Options): Promise<void> {
  await prepare(serverSteps);
  const toolgate = await launchToolgate((await startUpstream()).endpoint.url, options.profile, false);
  console.log(describeMachine());
  console.log(`\n${(await reportCost(toolgate, options)).join("\n")}`);
}
