import { setTimeout as sleep } from "node:timers/promises";
import { ScriptError } from "@/scripts/lib/script-error";
import { prepare, serverSteps } from "@/scripts/prepare/prepare";
import { callEcho } from "../load";
import { McpConnection } from "../mcp-connection";
import { describeMachine, formatGoal, formatNumber, formatTable } from "../report";
import { median } from "../statistics";
import { startUpstream } from "../targets/baselines";
import { launchToolgate, type Toolgate } from "../targets/toolgate";
import { whileCalling } from "../while-calling";

const scheduleCount = 1000;
const tools = ["up_echo", "up_record", "up_echo"];
const setupMs = 30_000;
const patienceMs = 180_000;
const goalSlowestMs = 100;

/** All due in the same minute. Answers when that is. */
async function saveSchedules({ send }: Toolgate): Promise<number> {
  const due = new Date(Math.ceil((Date.now() + setupMs) / 60_000) * 60_000);
  const schedule = { schedule_cron: `${due.getUTCMinutes()} ${due.getUTCHours()} * * *`, schedule_enabled: true };
  for (let n = 0; n < scheduleCount; n++) {
    const steps = tools.map((tool_name) => ({ tool_name, arguments: { message: `Report ${n}` } }));
    await send("POST /workflows", { name: `Report ${n}`, steps, ...schedule });
  }
  if (Date.now() > due.getTime() - 5000)
    throw new ScriptError("Saving the schedules took too long. Try a quieter machine.");
  return due.getTime();
}

export async function runSchedulesSuite(): Promise<void> {
  await prepare(serverSteps);
  const toolgate = await launchToolgate((await startUpstream()).endpoint.url);
  const countRuns = async (filter = "") =>
    (await toolgate.send<{ total: number }>(`GET /workflows/executions?limit=1${filter}`)).total;
  const dueAt = await saveSchedules(toolgate);
  const connection = await McpConnection.open(toolgate.endpoint);
  for (let warmup = 0; warmup < 500; warmup++) await callEcho(connection, toolgate.echo);

  async function measure(name: string, step: () => Promise<unknown>) {
    const times: number[] = [];
    const waits = await whileCalling(async () => {
      const sentAt = performance.now();
      await callEcho(connection, toolgate.echo);
      times.push(performance.now() - sentAt);
    }, step);
    return { name, ...waits, medianMs: median(times) };
  }
  const quiet = await measure("Nothing else", () => sleep(3000));
  console.error("Waiting for the minute in which they are due…");
  await sleep(Math.max(0, dueAt - Date.now()));
  const firing = await measure(`${formatNumber(scheduleCount)} schedules fire`, async () => {
    while (Date.now() < dueAt + patienceMs && (await countRuns("&status=success")) < scheduleCount) await sleep(250);
  });
  await connection.close();

  const [started, succeeded] = [await countRuns(), await countRuns("&status=success")];
  const table = formatTable<typeof quiet>(
    [
      ["Meanwhile", ({ name }) => name],
      ["Seconds", ({ seconds }) => formatNumber(seconds, 1)],
      ["Calls", ({ calls }) => formatNumber(calls)],
      ["Median ms", ({ medianMs }) => formatNumber(medianMs, 2)],
      ["Slowest ms", ({ slowestMs }) => formatNumber(slowestMs, 1)],
    ],
    [quiet, firing],
  );
  const ratio = formatNumber(firing.medianMs / quiet.medianMs, 2);
  const report = [
    describeMachine(),
    "",
    ...table,
    "",
    formatGoal(
      `${started} runs started and ${succeeded} succeeded`,
      "one each",
      started === scheduleCount && succeeded === started,
    ),
    formatGoal(
      `A call's median was ${ratio}× the quiet one, and the slowest took ${formatNumber(firing.slowestMs)} ms`,
      `at most ${goalSlowestMs} ms`,
      firing.slowestMs <= goalSlowestMs,
    ),
  ];
  console.log(report.join("\n"));
}
