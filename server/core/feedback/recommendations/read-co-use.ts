import { dimensions, type Facts } from "../../analytics/usage/dimensions";
import type { Scan } from "../../analytics/usage/scan";
import { isToolCall, outcomeOf, windowMs } from "../../reliability/ledger";
import { coUseLimits } from "../limits";
import { CoUseTally, type Companion } from "./co-use-tally";

export interface CoUse {
  companions: Companion[];
  callsRead: number;
}

const toolNameOf = (facts: Facts<"tool">) => (isToolCall(facts) ? facts.toolName : undefined);
const sessionOf = ({ sessionId, workflowRunId }: Facts<"session">) => workflowRunId ?? sessionId ?? "";

function hasRunWell(facts: Facts<"outcome">): boolean {
  const outcome = outcomeOf(facts);
  return outcome !== undefined && !outcome.failure;
}

/** Runs in the analytics thread. */
export async function readCoUse(scan: Scan, anchor: string): Promise<CoUse> {
  const tally = new CoUseTally(anchor);
  const query = { from: Date.now() - windowMs, to: Date.now() + 1, asOf: Infinity, filter: { conditions: [] } };
  let callsRead = 0;
  for await (const slice of scan.slices(query, ["times", "outcome", "tool", "member", "session"])) {
    const { times, outcome, tool, member, session } = slice.columns;
    const [ranWell, toolNames] = [outcome.map(hasRunWell), tool.map(toolNameOf)];
    const [memberIds, sessions] = [member.map(dimensions.member.labelOf), session.map(sessionOf)];
    for (let place = slice.end - 1; place >= slice.start; place--) {
      const toolName = toolNames[tool.codes[place] as number];
      if (!toolName || !ranWell[outcome.codes[place] as number]) continue;
      const memberId = memberIds[member.codes[place] as number] as string;
      tally.add(memberId, sessions[session.codes[place] as number] as string, toolName, times[place] as number);
    }
    tally.passTo(slice.from);
    callsRead += slice.end - slice.start;
    if (callsRead >= coUseLimits.callsRead) break;
  }
  return { companions: tally.rank(), callsRead };
}
