import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { decideAccess, type GuardedService, type Verdict } from "../access/tool-access";
import type { RecordedMember } from "../people/memberships";
import { guardedService, historyOf, PastState, peopleKinds, type RecordedService } from "./past-state";

export interface MemberAccess {
  id: string;
  member: Omit<RecordedMember, "sponsor_id">;
  verdict: Verdict;
}

async function serviceHolding(
  rows: ScopedTransaction,
  at: Date,
  toolName: string,
): Promise<GuardedService | undefined> {
  const services = new Map<string, RecordedService | undefined>();
  for (const { targetId, after } of await historyOf(rows, at, { types: ["service"] })) {
    services.set(targetId, after && { ...services.get(targetId), ...(after as RecordedService) });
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
  return id && service ? guardedService(id, service) : undefined;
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

  const past = new PastState(organizationId);
  for (const change of await historyOf(rows, at, peopleKinds, { types: ["access_rule"], targetIds: [service.id] }))
    past.apply(change);
  return [...past.members].flatMap(([id, member]) => {
    const facts = past.factsOf(id, service.id);
    return facts ? { id, member, verdict: decideAccess(facts, service, tool) } : [];
  });
}
