import { noDuration } from "../analytics/usage/columns";
import { dimensions, type Facts } from "../analytics/usage/dimensions";
import type { Scan } from "../analytics/usage/scan";
import { isToolCall, ledgerIn, outcomeOf, weekMs, windowMs, type Ledger } from "./ledger";

const toolNameOf = (facts: Facts<"tool">) => (isToolCall(facts) ? facts.toolName : undefined);

/** Runs in the analytics thread. Each ledger is text, so that the event loop can take them in a few at a time. */
export async function readLedgers(scan: Scan, asOf: number): Promise<[toolName: string, ledger: string][]> {
  const ledgers = new Map<string, Ledger>();
  const query = { from: asOf - windowMs, to: asOf + 1, asOf, filter: { conditions: [] } };
  for await (const { columns, start, end } of scan.slices(query, ["times", "durations", "outcome", "tool", "member"])) {
    const { times, durations, outcome, tool, member } = columns;
    const [outcomes, toolNames] = [outcome.map(outcomeOf), tool.mapAfresh(toolNameOf)];
    const memberIds = member.map(dimensions.member.labelOf);
    for (let place = start; place < end; place++) {
      const toolName = toolNames[tool.codes[place] as number];
      const ending = outcomes[outcome.codes[place] as number];
      if (!toolName || !ending) continue;
      const [atMs, hundredths] = [times.at(place), durations[place] as number];
      const memberId = memberIds[member.codes[place] as number] as string;
      const durationMs = hundredths === noDuration ? 0 : hundredths / 100;
      ledgerIn(ledgers, toolName).add(ending, memberId, atMs, durationMs, atMs >= asOf - weekMs);
    }
  }
  return Array.from(ledgers, ([toolName, ledger]) => [toolName, ledger.serialize()]);
}
