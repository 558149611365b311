import { once } from "node:events";
import { request, type IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { ScriptError } from "@/scripts/lib/script-error";
import { prepare, serverSteps } from "@/scripts/prepare/prepare";
import { megabyte } from "@/server/platform/limits";
import { callEcho } from "../load";
import { McpConnection } from "../mcp-connection";
import type { Options } from "../options";
import { readPeakMemoryMb } from "../process-usage";
import { describeMachine, formatNumber, formatTable, type Column } from "../report";
import { startUpstream } from "../targets/baselines";
import { launchToolgate, type Toolgate } from "../targets/toolgate";
import { whileCalling, type Waits } from "../while-calling";
import { servicesOf, size, subjectsOf } from "./large-file";

type Row = Waits & { step: string; changes?: number };

const columns: Column<Row>[] = [
  ["Step", ({ step }) => step],
  ["Changes", ({ changes }) => (changes === undefined ? "" : formatNumber(changes))],
  ["Takes s", ({ seconds }) => formatNumber(seconds, 1)],
  ["Slowest other call, ms", ({ slowestMs }) => formatNumber(slowestMs)],
];

/** Bodies are made before and read after, so that this process's own work doesn't pass for a stall. */
async function transfer({ origin, adminKey }: Toolgate, path: string, body?: Buffer): Promise<Buffer[]> {
  const headers = { authorization: `Bearer ${adminKey}`, "content-type": "application/json" };
  const sending = request(new URL(`/api/v1${path}`, origin), {
    method: body ? "POST" : "GET",
    headers,
    agent: false,
  }).end(body);
  const [response] = (await once(sending, "response")) as [IncomingMessage];
  const chunks = (await response.toArray()) as Buffer[];
  if (response.statusCode === 200) return chunks;
  throw new ScriptError(`${path} failed: ${Buffer.concat(chunks).toString().slice(0, 1000)}`);
}

function stepsOn(toolgate: Toolgate, rows: Row[]) {
  async function measure(step: string, work: () => Promise<Buffer[]>): Promise<string> {
    console.error(`Measuring: ${step}…`);
    const other = await McpConnection.open(toolgate.endpoint);
    let chunks: Buffer[] = [];
    rows.push({
      step,
      ...(await whileCalling(
        () => callEcho(other, toolgate.echo),
        async () => (chunks = await work()),
      )),
    });
    await other.close();
    return Buffer.concat(chunks).toString();
  }
  async function send(step: string, path: string, input: object) {
    const body = Buffer.from(JSON.stringify(input));
    const plan = JSON.parse(await measure(step, () => transfer(toolgate, path, body))) as {
      plan_id: string;
      changes: unknown[];
    };
    Object.assign(rows.at(-1) as Row, { changes: plan.changes.length });
    return plan.plan_id;
  }
  const plan = (what: string, yaml: string) => send(`Plan ${what}`, "/configuration/plan", { yaml });
  const apply = async (what: string, yaml: string) =>
    send(`Apply ${what}`, "/configuration/apply", { yaml, plan_id: await plan(what, yaml) });
  return { measure, plan, apply };
}

/** How long a large organization takes to export and to apply, and how long another caller waits meanwhile. */
export async function runConfigurationSuite({ profile }: Pick<Options, "profile">): Promise<void> {
  await prepare(serverSteps);
  const { url } = (await startUpstream()).endpoint;
  const source = await launchToolgate(url);
  const setup = stepsOn(source, []);
  await setup.apply("the services", JSON.stringify({ services: servicesOf(url.origin) }));
  const tools: string[] = [];
  for (let offset = 0; offset < size.toolsEach; offset += 100) {
    const page = await source.send<{ tools: { name: string }[] }>(
      `GET /services/api0/tools?limit=100&offset=${offset}`,
    );
    for (let index = 0; index < size.services; index++)
      tools.push(...page.tools.map(({ name }) => name.replace("0", String(index))));
  }
  await setup.apply("the members", JSON.stringify(subjectsOf(tools)));

  const rows: Row[] = [];
  const own = stepsOn(source, rows);
  await own.measure("Nothing", () => sleep(2000, []));
  const file = await own.measure("Export", () => transfer(source, "/configuration"));
  await own.plan("on the same instance", file);
  await own.apply(
    "one more group",
    file.replace("\ngroups:\n", "\ngroups:\n  - name: New\n    deny_services: [api0]\n"),
  );
  const target = await launchToolgate(url, profile);
  await stepsOn(target, rows).apply("on an empty instance", file);

  const report = [
    describeMachine(),
    `${formatNumber(size.people + size.agents)} members and ${formatNumber(tools.length)} tools. The file has ${formatNumber(Buffer.byteLength(file) / megabyte, 1)} MB.`,
    "",
    ...formatTable(columns, rows),
    "",
    `Peak memory of the empty instance: ${formatNumber(readPeakMemoryMb(target.pid))} MB.`,
  ];
  console.log(`\n${report.join("\n")}`);
}
