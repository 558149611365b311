import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import type { RecordedRule } from "../access/access-rules";
import { decideAccess, type GuardedService, type Verdict } from "../access/tool-access";
import type { RecordedMember } from "../people/memberships";
import type { Change } from "./change";

export interface MemberAccess {
  id: string;
  member: Omit<RecordedMember, "sponsor_id">;
  verdict: Verdict;
}

interface RecordedService {
  name: string;
  enabled: boolean;
  default_access: GuardedService["defaultAccess"];
  /** In the record of its import. */
  tools?: string[];
}

interface Past<State> {
  subjectId: string;
  targetId: string;
  state: State | undefined;
}

/** What the history says of one type of thing up to a moment, oldest first. */
async function historyOf<State>(
  rows: ScopedTransaction,
  at: Date,
  type: Change["type"],
  targetId?: string,
): Promise<Past<State>[]> {
  const records = await rows.changeRecord.findMany({
    where: { type, targetId, createdAt: { lte: at } },
    orderBy: [{ revision: "asc" }, { position: "asc" }],
    select: { subjectId: true, targetId: true, after: true },
  });
  return records.map((record) => ({
    subjectId: record.subjectId ?? "",
    targetId: record.targetId ?? "",
    state: record.after === null ? undefined : (JSON.parse(record.after) as State),
  }));
}

async function serviceHolding(
  rows: ScopedTransaction,
  at: Date,
  toolName: string,
): Promise<GuardedService | undefined> {
  const services = new Map<string, RecordedService | undefined>();
  for (const { targetId, state } of await historyOf<RecordedService>(rows, at, "service")) {
    services.set(targetId, state && { ...services.get(targetId), ...state });
  }
  // A tool that came or went after its service's import has a record of its own.
  const naming = { contains: `"name":${JSON.stringify(toolName)}` };
  const later = await rows.changeRecord.findMany({
    where: { type: "tool", createdAt: { lte: at }, OR: [{ after: naming }, { before: naming }] },
    orderBy: [{ revision: "asc" }, { position: "asc" }],
    select: { targetId: true, before: true, after: true },
  });
  const own = later.filter(({ before, after }) => (after ?? before)?.includes(naming.contains));
  const isThere = new Map(own.map(({ targetId, after }) => [targetId, after !== null]));
  const [id, service] =
    [...services].find(([id, state]) => state && (isThere.get(id) ?? state.tools?.includes(toolName))) ?? [];
  return id && service
    ? { id, name: service.name, enabled: service.enabled, defaultAccess: service.default_access }
    : undefined;
}

/** Every member's verdict on a tool as things stood then, by today's function. Nothing, if there was no such tool. */
export async function accessAt(
  rows: ScopedTransaction,
  organizationId: string,
  toolName: string,
  at: Date,
): Promise<MemberAccess[] | undefined> {
  const service = await serviceHolding(rows, at, toolName);
  if (!service) return undefined;
  const tool = { id: toolName, name: toolName };

  const rules = new Map<string, Map<string, boolean>>();
  const rulesOf = (subjectId: string) => rules.get(subjectId) ?? new Map<string, boolean>();
  for (const { subjectId, state } of await historyOf<RecordedRule>(rows, at, "access_rule", service.id)) {
    if (!state) continue;
    const [own, targetId] = [rulesOf(subjectId), state.tool ?? service.id];
    if (state.enabled === null) own.delete(targetId);
    else rules.set(subjectId, own.set(targetId, state.enabled));
  }

  const latest = <State>(history: Past<State>[]) => new Map(history.map(({ subjectId, state }) => [subjectId, state]));
  const groups = latest(await historyOf<{ name: string }>(rows, at, "group"));
  const groupIdsOf = new Map<string, Set<string>>();
  for (const { subjectId, targetId, state } of await historyOf(rows, at, "group_member")) {
    const own = groupIdsOf.get(subjectId) ?? new Set();
    if (state) groupIdsOf.set(subjectId, own.add(targetId));
    else own.delete(targetId);
  }

  return [...latest(await historyOf<RecordedMember>(rows, at, "member"))].flatMap(([id, member]) => {
    if (!member || member.status === "removed") return [];
    const facts = {
      organization: { accessRules: rulesOf(organizationId) },
      groups: [...(groupIdsOf.get(id) ?? [])].sort().flatMap((groupId) => {
        const group = groups.get(groupId);
        return group ? { name: group.name, accessRules: rulesOf(groupId) } : [];
      }),
      member: { ...member, accessRules: rulesOf(id) },
    };
    return { id, member, verdict: decideAccess(facts, service, tool) };
  });
}
