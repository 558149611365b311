import { ScriptError } from "@/scripts/lib/script-error";
import { prepare, serverSteps } from "@/scripts/prepare/prepare";
import { limits } from "@/server/platform/limits";
import { startMcpUpstream } from "@/test/support/mcp-upstream";
import { McpConnection } from "../mcp-connection";
import { stopProcesses } from "../processes";
import { formatGoal, formatNumber, formatTable, type Column } from "../report";
import { startUpstream } from "../targets/baselines";
import { launchToolgate, type Toolgate } from "../targets/toolgate";
import { bm25Over } from "./bm25";
import { mean, measure, type Answer } from "./measures";
import { labelOf, readSets, type Half, type LabelledSet } from "./sets";

const goals = { meanRatio: 1.35, leastRatio: 1, matchShare: 0.8 };

interface Row {
  name: string;
  service: string;
  source_name: string;
  match: string;
}

async function serviceNames({ send }: Toolgate): Promise<string[]> {
  const names: string[] = [];
  for (;;) {
    const page = await send<{ services: { name: string }[]; has_more: boolean }>(
      `GET /services?offset=${names.length}`,
    );
    names.push(...page.services.map(({ name }) => name));
    if (!page.has_more) return names;
  }
}

/** Adds each of the set's services as an MCP server. Answers each tool's label by its name in the catalog. */
async function addServices(toolgate: Toolgate, { tools }: LabelledSet): Promise<Map<string, string>> {
  const { send } = toolgate;
  const labels = new Map<string, string>();
  const taken = new Set(await serviceNames(toolgate));
  for (const service of new Set(tools.map((tool) => tool.service))) {
    let name = (service.toLowerCase().match(/[a-z\d]+/g) ?? [])
      .join("_")
      .replace(/^(?![a-z])/, "s")
      .slice(0, 28);
    while (taken.has(name)) name += "2";
    taken.add(name);
    const upstream = await startMcpUpstream({
      tools: tools
        .filter((tool) => tool.service === service)
        .map((tool) => ({
          name: tool.name,
          description: tool.description ?? "",
          inputSchema: tool.inputSchema ?? undefined,
        })),
    });
    const source = { kind: "mcp", url: upstream.url, allow_private_network: true };
    const added = await send<{ tool_count: number }>("POST /services", { name, display_name: service, ...source });
    for (let offset = 0; offset < added.tool_count; offset += 200) {
      const page = await send<{ tools: Row[] }>(`GET /services/${name}/tools?limit=200&offset=${offset}`);
      for (const row of page.tools) labels.set(row.name, labelOf({ service, name: row.source_name }));
    }
    await upstream.stop();
  }
  if (labels.size !== tools.length)
    throw new ScriptError(`Only ${labels.size} of ${tools.length} tools were imported.`);
  return labels;
}

/** In a gateway of its own, beside the built-in services, which are not connected. */
async function evaluate(set: LabelledSet) {
  const toolgate = await launchToolgate((await startUpstream()).endpoint.url);
  const { send, endpoint } = toolgate;
  await send("DELETE /services/up");
  const labels = await addServices(toolgate, set);
  const agent = await send<{ user_id: string; api_key: string }>("POST /agents", {
    name: "searcher",
    services: await serviceNames(toolgate),
    rate_limit_per_minute: 1_000_000,
  });
  const connection = await McpConnection.open({ ...endpoint, headers: { authorization: `Bearer ${agent.api_key}` } });
  async function search(query: string): Promise<Row[]> {
    // The longest that search_tools takes.
    const input = { query: query.slice(0, limits.searchQueryCharacters), limit: 10, schema_limit: 0 };
    const reply = await connection.request("tools/call", { name: "search_tools", arguments: input });
    const [{ text }] = (reply as { content: [{ text: string }] }).content;
    const { tools } = JSON.parse(text) as { tools?: Row[] };
    if (!tools) throw new ScriptError(`search_tools failed: ${text}`);
    return tools;
  }
  const allow = (names: string[], enabled: boolean) =>
    send(`POST /users/${agent.user_id}/permissions`, {
      operations: names.map((name) => ({ type: "tool", name, enabled })),
    });

  const answers: Answer[] = [];
  const [strongIfRight, weakIfRemoved]: [number[], number[]] = [[], []];
  for (const { query, relevant } of set.queries) {
    const rows = await search(query);
    const found = rows.map(({ name }) => labels.get(name) ?? name);
    answers.push({ found, relevant });
    if (relevant.includes(found[0] ?? "")) strongIfRight.push(Number(rows[0]?.match === "strong"));
    // To search, a denied tool is one that the catalog lacks.
    const rightNames = [...labels].filter(([, label]) => relevant.includes(label)).map(([name]) => name);
    await allow(rightNames, false);
    weakIfRemoved.push(Number((await search(query))[0]?.match !== "strong"));
    await allow(rightNames, true);
  }
  await connection.close();
  await stopProcesses();

  const bm25 = bm25Over(set.tools);
  const baseline = measure(set.queries.map(({ query, relevant }) => ({ found: bm25(query), relevant })));
  const own = measure(answers);
  return { set, own, baseline, ratio: own.ndcg / baseline.ndcg, strongIfRight, weakIfRemoved };
}

type Result = Awaited<ReturnType<typeof evaluate>>;

const percentOf = (marks: number[]) => `${formatNumber(100 * mean(marks), 1)}%`;
const figuresOf = ({ recallAt1, recallAt5, ndcg }: Result["own"]) =>
  [recallAt1, recallAt5, ndcg].map((figure) => formatNumber(figure, 3)).join(" / ");

const columns: Column<Result>[] = [
  ["Set", ({ set }) => set.name],
  ["Tools", ({ set }) => formatNumber(set.tools.length)],
  ["Queries", ({ set }) => formatNumber(set.queries.length)],
  ["R@1 / R@5 / nDCG@10", ({ own }) => figuresOf(own)],
  ["BM25's", ({ baseline }) => figuresOf(baseline)],
  ["Ratio", ({ ratio }) => formatNumber(ratio, 2)],
  ["Strong if right", ({ strongIfRight }) => percentOf(strongIfRight)],
  ["Weak if removed", ({ weakIfRemoved }) => percentOf(weakIfRemoved)],
];

function formatGoals(results: Result[]): string[] {
  const ratios = results.map(({ ratio }) => ratio);
  const ratioGoal = (what: string, ratio: number, goal: number) =>
    formatGoal(`${what}, nDCG@10 is ${formatNumber(ratio, 3)}× BM25's`, `at least ${goal}×`, ratio >= goal);
  const matchGoal = (what: string, marks: number[]) =>
    formatGoal(
      `${what} for ${percentOf(marks)} of all queries`,
      `at least ${100 * goals.matchShare}%`,
      mean(marks) >= goals.matchShare,
    );
  return [
    ratioGoal("Averaged over the sets", mean(ratios), goals.meanRatio),
    ratioGoal("On the worst set", Math.min(...ratios), goals.leastRatio),
    matchGoal(
      "A first result that is right is strong",
      results.flatMap(({ strongIfRight }) => strongIfRight),
    ),
    matchGoal(
      "Without the right tools, none is first and strong",
      results.flatMap(({ weakIfRemoved }) => weakIfRemoved),
    ),
  ];
}

export async function runRetrievalSuite({ folder, half }: { folder?: string; half: Half }): Promise<void> {
  if (!folder)
    throw new ScriptError("Give --folder, with a subfolder for each labelled set. See docs/search-ranking.md.");
  const sets = readSets(folder, half);
  await prepare(serverSteps);
  const results: Result[] = [];
  for (const set of sets) {
    console.log(`Searching ${set.name}…`);
    results.push(await evaluate(set));
  }
  console.log([`Queries: ${half}.`, "", ...formatTable(columns, results), "", ...formatGoals(results)].join("\n"));
}
