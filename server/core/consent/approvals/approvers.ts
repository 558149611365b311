import type { Prisma } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { decideAction } from "../../access/actions";
import type { Caller } from "../../identity/caller";
import { makersOf } from "../../identity/key-makers";
import { rulesOn } from "../rules/binding";
import type { ConsentRule } from "../rules/consent-rule";
import { requirementOf, type Approval, type Requirement } from "./approval";

// An approval lists its approvers as words in a text, so that the database can find someone's inbox.

const byDefault = "default";
const selfMark = "self:";

const wordsOf = ({ approverIds }: Requirement) => (approverIds.length > 0 ? approverIds : [byDefault]);

export function audienceOf(requirements: Requirement[]): string {
  return requirements.flatMap((one) => wordsOf(one).map((word) => (one.allowsSelf ? selfMark + word : word))).join(" ");
}

function wordsFor(person: Caller): string[] {
  const isDefault = decideAction(person, "approvals:Decide").allowed;
  return [person.member.id, ...person.groups.map(({ id }) => id), ...(isDefault ? [byDefault] : [])];
}

/** The approvals that list this person in that column. Their own count only where a rule lets them decide those. */
export function listing(person: Caller, column: "audience" | "waitingFor"): Prisma.ApprovalWhereInput {
  const named = (mark: string) => wordsFor(person).map((word) => ({ [column]: { contains: mark + word } }));
  return { OR: [{ memberId: { not: person.member.id }, OR: named("") }, ...named(selfMark)] };
}

function isNamedBy(requirement: Requirement, person: Caller): boolean {
  const words = wordsFor(person);
  return wordsOf(requirement).some((word) => words.includes(word));
}

/** Whether `person` could approve the calls that this rule keeps `bound` from making alone. */
export function canApproveFor(person: Caller, bound: Caller, rule: ConsentRule): boolean {
  const { id, kind } = person.member;
  if (rule.terms.demand !== "approval" || kind !== "person" || id === bound.member.id) return false;
  const requirement = requirementOf(rule);
  return isNamedBy(requirement, person) && !(requirement.allowsSelf && isNamedBy(requirement, bound));
}

/**
 * Whether the call counts as this person's own. An agent's does for its sponsor and its key's makers, if they couldn't
 * approve it when they made it themselves: else the agent would be their way around that rule. An owner needs none.
 */
async function isOwnCall(rows: ScopedTransaction, person: Caller, approval: Approval): Promise<boolean> {
  const { id, role } = person.member;
  if (approval.memberId === id) return true;
  const tool = { id: approval.toolId, effect: approval.effect, service: { id: approval.serviceId } };
  const isBound = rulesOn(person, tool).some(({ terms }) => terms.demand === "approval" && !terms.allow_self_approval);
  if (role === "owner" || !isBound) return false;
  return approval.sponsorId === id || (approval.keyId !== null && (await makersOf(rows, approval.keyId)).includes(id));
}

/** The requirements that this person may decide, or why there are none. */
export async function standingOf(
  rows: ScopedTransaction,
  person: Caller,
  approval: Approval,
  requirements: Requirement[],
): Promise<{ decidable: Requirement[]; whyNot?: string }> {
  const named = requirements.filter((one) => isNamedBy(one, person));
  if (named.length === 0) return { decidable: [], whyNot: "You are not among its approvers." };
  const decidable = (await isOwnCall(rows, person, approval)) ? named.filter(({ allowsSelf }) => allowsSelf) : named;
  if (decidable.length > 0) return { decidable };
  const whyNot =
    approval.memberId === person.member.id
      ? "You asked for it, so someone else must decide."
      : "It comes from your own agent, and its rule binds you too, so someone else must decide.";
  return { decidable, whyNot };
}
