import { dimensions, type Facts } from "../../analytics/usage/dimensions";
import type { Query, Scan } from "../../analytics/usage/scan";
import { select } from "../../analytics/usage/select";
import { isToolCall, outcomeOf, windowMs } from "../../reliability/ledger";
import { coUseLimits } from "../limits";
import { apartMs, CoUseTally } from "./co-use-tally";

export interface CoUse {
  companions: string[];
  callsRead: number;
}

const toolNameOf = (facts: Facts<"tool">) => (isToolCall(facts) ? facts.toolName : undefined);
const sessionOf = ({ sessionId, workflowRunId }: Facts<"session">) => workflowRunId ?? sessionId ?? "";

function hasRunWell(facts: Facts<"outcome">): boolean {
  const outcome = outcomeOf(facts);
  return outcome !== undefined && !outcome.failure;
}

/** When each member called the anchor, the earliest first, and how far back the log was read for it. */
async function findAnchors(scan: Scan, query: Query) {
  const byMember = new Map<string, number[]>();
  let [callsRead, from] = [0, query.from];
  for await (const slice of scan.slices(query, ["times", "member"])) {
    const { times, member } = slice.columns;
    const memberIds = member.map(dimensions.member.labelOf);
    for (const place of select(slice, query.filter).toReversed()) {
      const memberId = memberIds[member.codes[place] as number] as string;
      const anchors = byMember.get(memberId) ?? byMember.set(memberId, []).get(memberId);
      anchors?.push(times.at(place));
    }
    callsRead += slice.end - slice.start;
    if (callsRead < coUseLimits.callsRead) continue;
    from = slice.from;
    break;
  }
  for (const anchors of byMember.values()) anchors.reverse();
  return { byMember, callsRead, from };
}

/** The calls must come newest first, since it drops the anchors that they have passed. */
function isNear(anchors: number[], atMs: number): boolean {
  while ((anchors.at(-1) ?? 0) > atMs + apartMs) anchors.pop();
  return (anchors.at(-1) ?? 0) >= atMs - apartMs;
}

/** Runs in the analytics thread. A first pass finds the anchor's calls, so that the second can skip most others. */
export async function readCoUse(scan: Scan, anchor: string): Promise<CoUse> {
  const window = { from: Date.now() - windowMs, to: Date.now() + 1, asOf: Infinity };
  const ofAnchor: Query = { ...window, filter: { conditions: [["tool", [anchor]]] } };
  const { byMember, callsRead, from } = await findAnchors(scan, ofAnchor);
  if (byMember.size === 0) return { companions: [], callsRead };

  const tally = new CoUseTally(anchor);
  const query = { ...window, from, filter: { conditions: [] } };
  for await (const slice of scan.slices(query, ["times", "outcome", "tool", "member", "session"])) {
    const { times, outcome, tool, member, session } = slice.columns;
    const [ranWell, toolNames] = [outcome.map(hasRunWell), tool.map(toolNameOf)];
    const [memberIds, sessions] = [member.map(dimensions.member.labelOf), session.map(sessionOf)];
    const anchorsOf = memberIds.map((id) => byMember.get(id));
    for (let place = slice.end - 1; place >= slice.start; place--) {
      const memberCode = member.codes[place] as number;
      const [anchors, atMs] = [anchorsOf[memberCode], times.at(place)];
      if (!anchors || !isNear(anchors, atMs) || !ranWell[outcome.codes[place] as number]) continue;
      const toolName = toolNames[tool.codes[place] as number];
      const sessionId = sessions[session.codes[place] as number] as string;
      if (toolName) tally.add(memberIds[memberCode] as string, sessionId, toolName, atMs);
    }
    tally.passTo(slice.from);
  }
  return { companions: tally.rank(), callsRead };
}
