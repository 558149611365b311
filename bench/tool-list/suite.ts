import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { prepare, serverSteps } from "@/scripts/prepare/prepare";
import { callEcho } from "../load";
import { McpConnection } from "../mcp-connection";
import type { Options } from "../options";
import { describeMachine, formatGoal, formatNumber, formatTable, type Column } from "../report";
import { median } from "../statistics";
import { startUpstream } from "../targets/baselines";
import { launchToolgate } from "../targets/toolgate";

const coreTokenGoal = 3000;
const turnsInRound = 200;
const handshake = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "bench", version: "1" } };

interface Size {
  list: string;
  tools: number;
  tokens: number;
}

const sizeColumns: Column<Size>[] = [
  ["List", ({ list }) => list],
  ["Tools", ({ tools }) => formatNumber(tools)],
  ["Tokens", ({ tokens }) => formatNumber(tokens)],
];

/** What a client pays to connect: the tokens of the gateway's own tools, and the time to get them. */
export async function runToolListSuite({ rounds, profile }: Options): Promise<void> {
  await prepare(serverSteps);
  const { origin, adminKey, agent, endpoint, echo } = await launchToolgate(
    (await startUpstream()).endpoint.url,
    profile,
  );

  async function sizeOf(list: string, key: string, query: string): Promise<Size> {
    const headers = { authorization: `Bearer ${key}` };
    const connection = await McpConnection.open({ url: new URL(`/mcp${query}`, origin), headers });
    const { tools } = (await connection.request("tools/list", {})) as { tools: unknown[] };
    await connection.close();
    return { list, tools: tools.length, tokens: countTokens(JSON.stringify(tools)) };
  }
  const ownersCore = await sizeOf("An owner, `?tools=core`", adminKey, "?tools=core");
  const sizes = [
    await sizeOf("A member's default key", agent.api_key, ""),
    await sizeOf("A member, `?tools=core`", agent.api_key, "?tools=core"),
    await sizeOf("An owner's key with every scope", adminKey, ""),
    ownersCore,
  ];

  const connection = await McpConnection.open(endpoint);
  const requests = [
    { name: "A plain call", send: () => callEcho(connection, echo) },
    { name: "`initialize`", send: () => connection.requestUnread("initialize", handshake) },
    { name: "`tools/list`", send: () => connection.requestUnread("tools/list", {}) },
  ].map((request) => ({ ...request, timesMs: [] as number[] }));
  // They take turns, so that the machine's noise falls on each alike.
  for (let turn = 0; turn < rounds * turnsInRound; turn++) {
    for (const { send, timesMs } of requests) {
      const sentAt = performance.now();
      await send();
      timesMs.push(performance.now() - sentAt);
    }
  }
  await connection.close();

  const callMs = median(requests[0]?.timesMs ?? []);
  const timeColumns: Column<(typeof requests)[number]>[] = [
    ["Request", ({ name }) => name],
    ["Median ms", ({ timesMs }) => formatNumber(median(timesMs), 2)],
    ["× a call", ({ timesMs }) => formatNumber(median(timesMs) / callMs, 2)],
  ];
  const figure = `An owner's core list takes ${formatNumber(ownersCore.tokens)} tokens`;
  const goal = formatGoal(figure, `under ${formatNumber(coreTokenGoal)}`, ownersCore.tokens < coreTokenGoal);
  const tables = [...formatTable(sizeColumns, sizes), "", ...formatTable(timeColumns, requests)];
  console.log([describeMachine(), "", ...tables, "", goal].join("\n"));
}
