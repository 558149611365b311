import { newId } from "@/server/platform/ids";
import { stringifyJson } from "@/server/platform/json";
import { effectivePolicies } from "../policies/effective-policies";
import { saveAccessRules, type RuleEdit } from "./access-rules";
import type { Guarded } from "./escalation-guard";
import { requireSubject } from "./subjects";
import { decideAccess } from "./tool-access";

/**
 * Whoever creates a member holds its key or its link, so it starts with the denials, parameter policies and boundary
 * that bind them. They are copies: an owner can lift them for the new member alone. Answers how many there are.
 */
export async function inheritLimits(guarded: Guarded, memberId: string): Promise<number> {
  if (guarded.author.member.role === "owner") return 0;
  const denials = denialsOf(guarded);
  await saveAccessRules(guarded, await requireSubject(guarded.rows, guarded.author, memberId), denials);
  return denials.length + (await copyPolicies(guarded, memberId)) + (await copyBoundary(guarded, memberId));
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

async function copyPolicies({ rows, record, author, catalog }: Guarded, subjectId: string): Promise<number> {
  const organizationId = author.organization.id;
  const toolIds = new Set(
    [...author.groups, author.member].flatMap(({ parameterPolicies }) => [...parameterPolicies.keys()]),
  );
  const copies = [...toolIds].flatMap((toolId) =>
    effectivePolicies(author, toolId)
      .filter((policy) => policy.subjectId !== organizationId && policy.type !== "default_value")
      .map(({ field, type, value }) => ({ toolId, field, type, value })),
  );
  // Policies load in the order of their ids, and additions to one text must keep theirs.
  const ids = copies.map(newId).sort();
  await rows.parameterPolicy.createMany({
    data: copies.map((copy, index) => ({
      ...copy,
      id: ids[index] as string,
      organizationId,
      subjectId,
      value: stringifyJson(copy.value),
      inherited: true,
    })),
  });
  for (const { toolId, field, type, value } of copies) {
    const after = {
      tool_name: catalog.toolsById.get(toolId)?.name,
      field_name: field,
      policy_type: type,
      policy_value: value,
    };
    record({ type: "parameter_policy", subjectId, targetId: toolId, after });
  }
  return copies.length;
}

async function copyBoundary({ rows, record, author }: Guarded, subjectId: string): Promise<number> {
  const { caps } = author.member;
  const organizationId = author.organization.id;
  await rows.actionPolicyAttachment.createMany({
    data: caps.map(({ id }) => ({ organizationId, subjectId, policyId: id, use: "cap" })),
  });
  for (const { id, name } of caps)
    record({ type: "policy_attachment", subjectId, targetId: id, after: { policy: name, use: "cap" } });
  return caps.length;
}
