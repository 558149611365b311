import { newId } from "@/server/platform/ids";
import { shorten } from "@/server/platform/text";
import { inheritConsentRules } from "../consent/rules/rule-guard";
import { noRules, type Subject } from "../identity/caller";
import { effectivePolicies, isSame } from "../policies/effective-policies";
import { writePolicies } from "../policies/write-policies";
import { saveAccessRules, targetIdOf, type RuleEdit } from "./access-rules";
import { writeAttachments } from "./action-policies";
import type { ActionPolicy } from "./action-statements";
import type { Guarded } from "./escalation-guard";
import { requireSubject } from "./subjects";
import { decideAccess } from "./tool-access";

/**
 * Whoever creates a member holds its key or its link, so it starts with the denials, parameter policies, deny
 * statements and boundary that bind them. They are copies: an owner can lift them for the new member alone. What the
 * heir has of its own stays. Answers how many were added.
 */
export async function inheritLimits(guarded: Guarded, memberId: string): Promise<number> {
  if (guarded.author.member.role === "owner") return 0;
  const found = await requireSubject(guarded.rows, guarded.author, memberId);
  const heir = found.subject;
  const denials = denialsOf(guarded).filter((edit) => !heir.accessRules.has(targetIdOf(edit)));
  await saveAccessRules(guarded, found, denials);
  return (
    denials.length +
    (await copyPolicies(guarded, heir)) +
    (await inheritConsentRules(guarded, heir)) +
    (await attach(guarded, heir, "grant", await denyingPoliciesOf(guarded))) +
    (await attach(guarded, heir, "cap", guarded.author.member.caps))
  );
}

function denialsOf({ author: { organization, groups, member }, catalog }: Guarded): RuleEdit[] {
  const ruledIds = new Set([...groups, member].flatMap(({ accessRules }) => [...accessRules.keys()]));
  // The organization's own denials bind the heir as they are, and may be lifted before the author's.
  const facts = { organization: { ...organization, accessRules: new Map<string, boolean>() }, groups, member };
  const targets = [...catalog.services.values()].flatMap((service) => [
    ...(ruledIds.has(service.id) ? [{ service }] : []),
    ...service.tools.filter(({ id }) => ruledIds.has(id)).map((tool) => ({ service, tool })),
  ]);
  return targets
    .map((target): RuleEdit => ({ ...target, enabled: false }))
    .filter(({ service, tool }) => !decideAccess(facts, { ...service, enabled: true }, tool).allowed);
}

async function copyPolicies(guarded: Guarded, heir: Subject): Promise<number> {
  const { author, catalog } = guarded;
  // An organization's value may beat one of the author's today, and be gone tomorrow.
  const alone = { ...author, organization: { ...author.organization, ...noRules } };
  const toolIds = new Set(
    [...author.groups, author.member].flatMap(({ parameterPolicies }) => [...parameterPolicies.keys()]),
  );
  const copies = [...toolIds].flatMap((toolId) =>
    effectivePolicies(alone, toolId)
      .filter((policy) => policy.type !== "default_value")
      .filter((policy) => !heir.parameterPolicies.get(toolId)?.some((own) => isSame(own, policy)))
      .map((policy) => ({
        subjectId: heir.id,
        tool: { id: toolId, name: catalog.toolsById.get(toolId)?.name },
        after: { ...policy, inherited: true },
      })),
  );
  await writePolicies(guarded, copies);
  return copies.length;
}

async function denyingPoliciesOf(guarded: Guarded): Promise<ActionPolicy[]> {
  const { groups, member } = guarded.author;
  const policies: ActionPolicy[] = [];
  for (const policy of [...groups, member].flatMap(({ grants }) => grants)) {
    const statements = policy.statements.filter(({ effect }) => effect === "deny");
    if (statements.length === policy.statements.length) policies.push(policy);
    else if (statements.length > 0) policies.push(await saveDenials(guarded, { ...policy, statements }));
  }
  return policies;
}

/** The heir must not get what the policy allows, so its denials become a policy of their own, which later heirs share. */
async function saveDenials({ rows, record, author }: Guarded, source: ActionPolicy): Promise<ActionPolicy> {
  const statements = JSON.stringify(source.statements);
  const existing = await rows.actionPolicy.findMany();
  for (let number = 1; ; number++) {
    const name = `${shorten(source.name, 80)} (denials${number > 1 ? ` ${number}` : ""})`;
    const holder = existing.find((other) => other.name.toLowerCase() === name.toLowerCase());
    if (holder?.statements === statements) return { ...source, id: holder.id, name: holder.name };
    if (holder) continue;
    const [id, version] = [newId(), 1];
    await rows.actionPolicy.create({ data: { id, organizationId: author.organization.id, name, statements, version } });
    const after = { policy_id: id, name, statements: source.statements, version };
    record({ type: "action_policy", targetId: id, after });
    return { ...source, id, name };
  }
}

async function attach(
  guarded: Guarded,
  heir: Subject,
  use: "grant" | "cap",
  policies: readonly ActionPolicy[],
): Promise<number> {
  const lacking = new Map(policies.map((policy) => [policy.id, policy]));
  for (const { id } of use === "cap" ? heir.caps : heir.grants) lacking.delete(id);
  const changes = [...lacking.values()].map((policy) => ({ subjectId: heir.id, policy, use, attached: true }));
  await writeAttachments(guarded, changes);
  return changes.length;
}
