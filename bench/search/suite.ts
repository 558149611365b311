import { once } from "node:events";
import { Agent, request, type IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { ScriptError } from "@/scripts/lib/script-error";
import { prepare, serverSteps } from "@/scripts/prepare/prepare";
import { callEcho } from "../load";
import { McpConnection } from "../mcp-connection";
import { readDocument } from "../openapi/documents";
import type { Options } from "../options";
import { readCpuTimeMs } from "../process-usage";
import { readBody } from "../read-body";
import { describeMachine, formatGoal, formatNumber, formatTable, type Column } from "../report";
import { median } from "../statistics";
import { startUpstream } from "../targets/baselines";
import { launchToolgate, type Toolgate } from "../targets/toolgate";
import { whileCalling, type Waits } from "../while-calling";
import { generateApi, pickerOf, seededRandom } from "./documents";
import { measureIndexMb, type ListedTool } from "./index-memory";

const goals = { tools: 13_000, ratio: 5, indexMb: 100 };
const callsInTurn = 100;
const turnsInRound = 4;
const random = seededRandom(1);
const oneOf = pickerOf(random);

/** Adds services until there are enough tools. */
async function fillCatalog({ send }: Toolgate, source: object, documentOf: (seed: number) => string) {
  const tools: ListedTool[] = [];
  for (let number = 0; tools.length < goals.tools; number++) {
    const name = `api${number}`;
    const { tool_count } = await send<{ tool_count: number }>("POST /services", {
      name,
      spec: documentOf(number),
      ...source,
    });
    for (let offset = 0; offset < tool_count; offset += 200)
      tools.push(
        ...(await send<{ tools: ListedTool[] }>(`GET /services/${name}/tools?limit=200&offset=${offset}`)).tools,
      );
  }
  return tools;
}

/** The agent gets 100 rules of its own, and five groups with 100 each. */
async function addRules({ send, agent }: Toolgate, tools: ListedTool[]): Promise<void> {
  const subjectIds = [agent.user_id];
  for (let number = 0; number < 5; number++) {
    const { group_id } = await send<{ group_id: string }>("POST /groups", { name: `Group ${number}` });
    await send(`PATCH /groups/${group_id}`, { add_user_ids: [agent.user_id] });
    subjectIds.push(group_id);
  }
  for (const [place, id] of subjectIds.entries()) {
    const ruled = tools.filter((_, index) => index % 130 === place).slice(0, 100);
    const operations = ruled.map(({ name }, index) => ({ type: "tool", name, enabled: index % 2 === 0 }));
    await send(`POST /users/${id}/permissions`, { operations });
  }
}

/** Resolves once the reply has come, with the function that reads it. */
type Caller = (tool: "execute_tool" | "search_tools", input: Record<string, unknown>) => Promise<() => unknown>;

async function openCallers({ origin, endpoint }: Toolgate): Promise<Record<string, Caller>> {
  const connection = await McpConnection.open(endpoint);
  const options = { agent: new Agent({ keepAlive: true }), headers: endpoint.headers };
  return {
    async MCP(name, input) {
      const read = await connection.requestUnread("tools/call", { name, arguments: input });
      return () => JSON.parse((read() as { content: [{ text: string }] }).content[0].text) as unknown;
    },
    async REST(name, { tool_name, ...input }) {
      const sending =
        name === "search_tools"
          ? request(`${origin}/api/v1/tools/search?query=${encodeURIComponent(input.query as string)}`, options).end()
          : request(`${origin}/api/v1/tools/call/${tool_name as string}`, { ...options, method: "POST" }).end(
              JSON.stringify(input),
            );
      const body = await readBody(((await once(sending, "response")) as [IncomingMessage])[0]);
      return () => JSON.parse(body) as unknown;
    },
  };
}

/** Every query is made anew from the catalog's own words. */
function queriesOf(tools: ListedTool[]): Record<string, () => string> {
  const wordsOf = (count: number) => oneOf(tools).description.split(/\s+/).slice(0, count).join(" ");
  return {
    "Search, a name's words": () => oneOf(tools).name.split("_").slice(1, 4).join(" "),
    "Search, 12 words": () => wordsOf(12),
    "Search, 60 words": () => Array.from({ length: 5 }, () => wordsOf(12)).join(" "),
  };
}

async function reportRatios(toolgate: Toolgate, tools: ListedTool[], { rounds }: Options): Promise<string[]> {
  const rows = [];
  for (const [channel, call] of Object.entries(await openCallers(toolgate))) {
    const plain = () => call("execute_tool", { tool_name: "up_echo", arguments: { message: "hello" } });
    const searches = Object.entries(queriesOf(tools)).map(
      ([name, next]) => [name, () => call("search_tools", { query: next() })] as const,
    );
    const sides = [["A plain call", plain] as const, ...searches].map(([name, send]) => ({
      ...{ name: `${channel}: ${name}`, send, cpuMs: 0 },
      samples: [] as number[],
    }));
    // In turns, so that a busy moment slows them all. The first round warms up.
    for (let turn = -turnsInRound; turn < rounds * turnsInRound; turn++) {
      for (const side of sides) {
        const cpuBeforeMs = readCpuTimeMs(toolgate.pid);
        for (let count = 0; count < callsInTurn; count++) {
          const startedAt = performance.now();
          const read = await side.send();
          if (turn >= 0) side.samples.push(performance.now() - startedAt);
          const answer = read() as { success?: boolean; total?: number };
          if (!answer.success && !answer.total) throw new ScriptError(`${side.name} got ${JSON.stringify(answer)}`);
        }
        if (turn >= 0) side.cpuMs += readCpuTimeMs(toolgate.pid) - cpuBeforeMs;
      }
    }
    const plainMs = median(sides[0]?.samples ?? []);
    for (const { name, samples, cpuMs } of sides)
      rows.push({ name, ms: median(samples), ratio: median(samples) / plainMs, cpuMs: cpuMs / samples.length });
  }
  const columns: Column<(typeof rows)[number]>[] = [
    ["Request", ({ name }) => name],
    ["Median ms", ({ ms }) => formatNumber(ms, 2)],
    ["Ratio", ({ ratio }) => formatNumber(ratio, 2)],
    ["CPU ms", ({ cpuMs }) => formatNumber(cpuMs, 2)],
  ];
  const worst = Math.max(...rows.map(({ ratio }) => ratio));
  const figure = `A search takes up to ${formatNumber(worst, 2)}× as long as a plain call`;
  return [...formatTable(columns, rows), "", formatGoal(figure, `at most ${goals.ratio}×`, worst <= goals.ratio)];
}

async function reportStalls(toolgate: Toolgate, tools: ListedTool[], addService: () => Promise<unknown>) {
  const { send } = toolgate;
  async function search(query: string, expected?: string) {
    const found = await send<{ tools: ListedTool[] }>(`GET /tools/search?query=${encodeURIComponent(query)}`);
    if (expected && !found.tools[0]?.name.startsWith(expected))
      throw new ScriptError(`${query} didn't find ${expected}.`);
  }
  const { name } = oneOf(tools);
  const longest = Array.from({ length: 200 }, () => oneOf(tools).description.slice(0, 40)).join(" ");
  const steps: Record<string, () => Promise<unknown>> = {
    "Nothing else": () => sleep(2000),
    "The first search": () => search("list"),
    "Reword a tool": () => send(`PATCH /tools/${name}/settings`, { description: "Tune a harpsichord." }),
    "The search that finds it": () => search("harpsichord", name),
    "Add a service": addService,
    "The search that finds that": () => search("newcomer list", "newcomer"),
    "A query of 2,000 characters": () => search(longest.slice(0, 2000)),
    "The catalog page's list": () => send("GET /tools"),
  };
  const connection = await McpConnection.open(toolgate.endpoint);
  for (let warmup = 0; warmup < 500; warmup++) await callEcho(connection, toolgate.echo);
  const phases: (Waits & { name: string })[] = [];
  for (const [phase, step] of Object.entries(steps))
    phases.push({ name: phase, ...(await whileCalling(() => callEcho(connection, toolgate.echo), step)) });
  await connection.close();
  return formatTable(
    [
      ["Meanwhile", (phase) => phase.name],
      ["Takes ms", ({ seconds }) => formatNumber(seconds * 1000)],
      ["Slowest other call ms", ({ slowestMs }) => formatNumber(slowestMs, 1)],
    ],
    phases,
  );
}

export async function runSearchSuite(options: Options): Promise<void> {
  await prepare(serverSteps);
  const { url } = (await startUpstream()).endpoint;
  const toolgate = await launchToolgate(url, options.profile);
  const given = options.document && readDocument(options.document);
  const documentOf = (seed: number) => given || generateApi(seed, 1000);
  const source = { kind: "openapi", url: url.origin, allow_private_network: true, default_access: "everyone" };
  const tools = await fillCatalog(toolgate, source, documentOf);
  await addRules(toolgate, tools);
  console.log(`${describeMachine()} ${formatNumber(tools.length)} tools, and a caller with 600 rules.`);

  const addService = () => toolgate.send("POST /services", { name: "newcomer", spec: documentOf(-1), ...source });
  console.log(`\n${(await reportStalls(toolgate, tools, addService)).join("\n")}`);
  await toolgate.send("DELETE /services/newcomer");
  console.log(`\n${(await reportRatios(toolgate, tools, options)).join("\n")}`);
  const indexMb = await measureIndexMb(toolgate.send, tools);
  const figure = `The index holds ${formatNumber(indexMb, 1)} MB`;
  console.log(formatGoal(figure, `under ${goals.indexMb} MB`, indexMb < goals.indexMb));
}
