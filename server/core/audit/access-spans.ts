import { isDeepStrictEqual } from "node:util";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { mapInTurns, pacer } from "@/server/platform/pacing";
import { decideAccess, type AccessFacts, type AccessRule, type GuardedService } from "../access/tool-access";
import { guardedService, historyOf, PastState, peopleKinds, type PastChange, type RecordedService } from "./past-state";

/** How much of a service a member may run, and by which rule. */
interface Reach {
  tools: "all" | "some";
  rule: AccessRule;
  group?: string;
}

export interface AccessSpan {
  start: Date;
  end: Date;
  reach: Reach;
}

/** The service that bore one name, as the changes applied so far left it. */
class PastService {
  guarded: GuardedService | undefined;
  tools = new Set<string>();
  private recorded: RecordedService | undefined;

  /** Answers whether that may have changed anyone's access. */
  apply({ type, targetId, before, after }: PastChange): boolean {
    const isCurrent = targetId === this.guarded?.id;
    if (type === "tool") {
      const { name } = (after ?? before ?? {}) as { name?: string };
      if (!isCurrent || name === undefined || this.tools.has(name) === Boolean(after)) return false;
      if (after) this.tools.add(name);
      else this.tools.delete(name);
      return true;
    }
    const [earlier, state] = [this.guarded, after as RecordedService | undefined];
    if (!isCurrent && !state?.tools) return false;
    if (state?.tools) this.tools = new Set(state.tools);
    this.recorded = state && { ...(isCurrent && this.recorded), ...state };
    this.guarded = this.recorded && guardedService(targetId, this.recorded);
    return !isDeepStrictEqual(earlier, this.guarded);
  }
}

/** Tools with no rule of their own share one verdict, so a large service costs no more than a small one. */
function reachOf(facts: AccessFacts, service: GuardedService, tools: Set<string>): Reach | undefined {
  const targets = [facts.organization, facts.member, ...facts.groups].flatMap((one) => [...one.accessRules.keys()]);
  const ruled = new Set(targets.filter((name) => tools.has(name)).sort());
  const verdicts = [...ruled].map((name) => decideAccess(facts, service, { id: name, name }));
  if (ruled.size < tools.size) verdicts.unshift(decideAccess(facts, service));
  const first = verdicts.find(({ allowed }) => allowed);
  const isWhole = verdicts.every(({ allowed }) => allowed);
  return first && { tools: isWhole ? "all" : "some", rule: first.rule, group: first.group };
}

/** The changes of one revision were committed together, so no state between them was ever in force. */
function byRevision(changes: PastChange[]): { at: Date; changes: PastChange[] }[] {
  const revisions = new Map<number, { at: Date; changes: PastChange[] }>();
  for (const change of changes) {
    const revision = revisions.get(change.revision) ?? { at: change.at, changes: [] };
    revision.changes.push(change);
    revisions.set(change.revision, revision);
  }
  return [...revisions.values()];
}

/**
 * For each member, the spans of the period in which they could run any of a service's tools. It replays the history,
 * so a grant that came and went inside the period shows. Nothing, if no service had had that name by the period's end.
 */
export async function accessSpans(
  rows: ScopedTransaction,
  organizationId: string,
  serviceName: string,
  { start, end }: { start: Date; end: Date },
) {
  const targetIds = (await historyOf(rows, end, { types: ["service"] }))
    .filter(({ after }) => (after as RecordedService | undefined)?.name === serviceName)
    .map(({ targetId }) => targetId);
  if (targetIds.length === 0) return undefined;
  const ofService = {
    types: ["service" as const, "tool" as const, "access_rule" as const],
    targetIds: [...new Set(targetIds)],
  };
  const history = byRevision(await historyOf(rows, end, peopleKinds, ofService));

  const [past, service] = [new PastState(organizationId), new PastService()];
  const spans = new Map<string, AccessSpan[]>();
  const running = new Map<string, AccessSpan>();

  /** Answers the member, group or organization whose access it may have changed. */
  function apply(change: PastChange): string[] {
    if (change.type === "service" || change.type === "tool") return service.apply(change) ? [organizationId] : [];
    past.apply(change);
    return [change.subjectId];
  }

  function judge(memberId: string, at: Date): void {
    const { guarded, tools } = service;
    const facts = guarded && past.members.get(memberId)?.joined ? past.factsOf(memberId, guarded.id) : undefined;
    const reach = guarded && facts && reachOf(facts, guarded, tools);
    const current = running.get(memberId);
    if (isDeepStrictEqual(current?.reach, reach)) return;
    if (current) current.end = at;
    running.delete(memberId);
    if (!reach) return;
    const span = { start: at, end, reach };
    running.set(memberId, span);
    spans.set(memberId, [...(spans.get(memberId) ?? []), span]);
  }

  const pause = pacer();
  await mapInTurns(history, ({ at, changes }) => at <= start && changes.flatMap(apply));
  await mapInTurns(past.membersUnder(organizationId), (id) => judge(id, start));
  for (const { at, changes } of history.filter((revision) => revision.at > start)) {
    const concerned = [...new Set(changes.flatMap(apply))].flatMap((subjectId) => past.membersUnder(subjectId));
    await mapInTurns(new Set(concerned), (id) => judge(id, at));
    await pause();
  }
  return { spans, members: past.members };
}
