import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import type { Caller } from "../identity/caller";
import type { Change } from "../tenancy/change-record";
import { requireManageable } from "./actions";
import { decideAccess, type GuardedService, type GuardedTool } from "./tool-access";

export interface RuleTarget {
  service: GuardedService;
  tool?: GuardedTool;
}

/** Sets a member's rule, or with `null` removes it. */
export async function saveAccessRule(
  rows: ScopedTransaction,
  author: Caller,
  subject: Caller,
  { service, tool }: RuleTarget,
  enabled: boolean | null,
): Promise<Change> {
  requireManageable(author.member, subject.member);
  if (enabled !== false) requireOwnAccess(author, { service, tool });

  const { id: targetId, name } = tool ?? service;
  const rule = { subjectId: subject.member.id, targetId };
  await rows.accessRule.deleteMany({ where: rule });
  if (enabled !== null) {
    await rows.accessRule.create({
      data: { ...rule, organizationId: author.organization.id, serviceId: service.id, enabled },
    });
  }
  const named = { type: tool ? "tool" : "service", name, target_id: targetId };
  const before = subject.member.accessRules.get(targetId) ?? null;
  return { targetId: subject.member.id, before: { ...named, enabled: before }, after: { ...named, enabled } };
}

/** Else a denial could be lifted by its own subject, directly or through an agent. */
function requireOwnAccess({ organization, member }: Caller, { service, tool }: RuleTarget): void {
  if (member.role === "owner" || decideAccess({ organization, member }, service, tool).allowed) return;
  const message = `Only an owner can open up \`${(tool ?? service).name}\`, since you may not use it yourself.`;
  throw new ToolgateError("PERMISSION_DENIED", message, { reason: "own_access" });
}
