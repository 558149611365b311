import { compareNumbers, equalityKey } from "@/server/platform/json-schema/decimals";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import type { Json, JsonObject } from "@/server/platform/json";
import type { FoundSubject } from "../access/subjects";
import type { CatalogTool } from "../catalog/catalog";
import type { Caller } from "../identity/caller";
import { loadCallers } from "../identity/load-callers";
import { newParsingBudget } from "@/server/platform/addresses";
import { compileConstraint } from "./constraints";
import { draftId, withDrafts, type Draft } from "./drafts";
import { effectivePolicies } from "./effective-policies";
import { compileEnforcer } from "./enforce";
import { contains, eachItem, parsePath } from "./field-path";
import { boundsOf, listedValues, writesValue, type PolicyRule } from "./parameter-policy";
import { attempt, PolicyViolation } from "./violation";

/**
 * Refuses drafts that could never be met beside the subject's other policies and those above it. A clash with a
 * narrower subject's policy is only a warning: it must not stand in the way of a rule for everyone.
 */
export function reviewDrafts(rows: ScopedTransaction, found: FoundSubject, drafts: Draft[]): Promise<string[]> {
  return reviewDraftsAmong(found, drafts, (tool) => loadMembersWithOtherPolicies(rows, found, tool));
}

/** `membersUnder` answers the subject's members to whom other policies on a tool apply. */
export async function reviewDraftsAmong(
  found: FoundSubject,
  drafts: Draft[],
  membersUnder: (tool: CatalogTool) => Caller[] | Promise<Caller[]>,
): Promise<string[]> {
  const subjectId = found.subject.id;
  const warnings = new Set<string>();
  for (const tool of new Set(drafts.map((draft) => draft.tool))) {
    const own = drafts.filter((draft) => draft.tool === tool);
    const findNew = (caller: Caller, find: (caller: Caller, tool: CatalogTool) => string[]) => {
      const known = find(caller, tool);
      return find(withDrafts(caller, subjectId, own), tool).find((clash) => !known.includes(clash));
    };
    const refuse = (clash: string) =>
      invalidArgument("policy_value", `contradicts another policy on \`${tool.name}\`: ${clash}`);

    const clash = findNew(found.caller, findContradictions);
    if (clash) throw refuse(clash);
    const holding = effectivePolicies(withDrafts(found.caller, subjectId, own), tool.id).filter(
      ({ id }) => id === draftId,
    );
    for (const { field, type } of own.filter(
      (draft) => !holding.some((one) => one.field === draft.field && one.type === draft.type),
    ))
      warnings.add(
        `The ${type} on \`${field}\` of \`${tool.name}\` has no effect while another policy's value beats it.`,
      );

    for (const member of await membersUnder(tool)) {
      const betweenGroups = findNew(member, findGroupClashes);
      if (betweenGroups) throw refuse(`${member.member.name} ${betweenGroups}`);
      const narrower = findNew(member, findContradictions);
      if (narrower)
        warnings.add(`Calls to \`${tool.name}\` may be refused for those with a narrower policy: ${narrower}.`);
    }
  }
  return [...warnings];
}

// A query takes only so many parameters.
const maxNamedSubjects = 400;

async function loadMembersWithOtherPolicies(
  rows: ScopedTransaction,
  { type, subject }: FoundSubject,
  tool: CatalogTool,
) {
  if (type === "member") return [];
  const where = { toolId: tool.id, subjectId: { not: subject.id } };
  const others = await rows.parameterPolicy.findMany({ where, select: { subjectId: true } });
  const ids = new Set(others.map(({ subjectId }) => subjectId));
  if (ids.size === 0) return [];
  const named = { in: [...ids] };
  const members = await loadCallers(rows, {
    ...(type === "group" && { groups: { some: { groupId: subject.id } } }),
    ...(ids.size <= maxNamedSubjects && { OR: [{ id: named }, { groups: { some: { groupId: named } } }] }),
  });
  return oneOfEachMix(members, ids);
}

/** One member for each mix of these subjects' policies. */
export function oneOfEachMix(members: Caller[], ids: ReadonlySet<string>): Caller[] {
  const mixOf = ({ groups, member }: Caller) => [...groups, member].flatMap(({ id }) => (ids.has(id) ? id : [])).join();
  return [...new Map(members.map((member) => [mixOf(member), member])).values()];
}

function findGroupClashes({ groups }: Caller, tool: CatalogTool): string[] {
  const values = groups.flatMap(({ name, parameterPolicies }) =>
    (parameterPolicies.get(tool.id) ?? [])
      .filter(({ type }) => type === "forced_value" || type === "default_value")
      .map((policy) => ({ ...policy, group: name })),
  );
  return values.flatMap((a, index) =>
    values
      .slice(index + 1)
      .filter(
        (b) =>
          a.group !== b.group &&
          a.field === b.field &&
          a.type === b.type &&
          equalityKey(a.value) !== equalityKey(b.value),
      )
      .map((b) => `is in both "${a.group}" and "${b.group}", which would give \`${a.field}\` different values`),
  );
}

function findContradictions(caller: Caller, tool: CatalogTool): string[] {
  const policies = effectivePolicies(caller, tool.id);
  const writers = policies.filter(({ type }) => writesValue(type));
  const constraints = policies.filter(({ type }) => !writesValue(type));
  return constraints.flatMap((constraint) => {
    const neighbors = constraints.filter(({ field }) => field === constraint.field);
    return findRefusedValue(tool, writers, constraint) ?? findImpossible(constraint, neighbors) ?? [];
  });
}

/** Tries the least that a call can send. A pattern may be met by what the caller puts before an addition. */
function findRefusedValue(tool: CatalogTool, writers: PolicyRule[], constraint: PolicyRule): string | undefined {
  const path = parsePath(constraint.field);
  const relevant = writers.filter(
    ({ field, type, value }) =>
      contains(parsePath(field), path) &&
      !(
        type === "forced_append" &&
        constraint.type === "pattern" &&
        typeof value.value === "string" &&
        !value.value.includes("@")
      ) &&
      !(type !== "forced_value" && constraint.type === "required_override" && field !== constraint.field),
  );
  if (!relevant[0]) return undefined;
  const written = parsePath(relevant[0].field);
  const least = written
    .slice(0, written.lastIndexOf(eachItem) + 1)
    .reduceRight<Json>((inner, step) => (step === eachItem ? [inner] : { [step]: inner }), {});
  const outcome = attempt(() => compileEnforcer(tool.inputSchema, [...relevant, constraint])(least as JsonObject));
  return outcome instanceof PolicyViolation
    ? `the value that a policy sets is refused, since ${outcome.withoutValues.slice(0, -1)}`
    : undefined;
}

function findImpossible(rule: PolicyRule, neighbors: PolicyRule[]): string | undefined {
  const { field, type } = rule;
  if (type === "allowlist" && listedValues(rule).length > 0) {
    const checks = neighbors
      .filter(
        (other) => other.type !== "max_items" && !(other.type === "allowlist" && listedValues(other).length === 0),
      )
      .map((other) => compileConstraint(other));
    const passes = (value: Json) => checks.every((check) => !check(value, newParsingBudget()));
    return listedValues(rule).some(passes) ? undefined : `no allowed value of \`${field}\` passes its other policies`;
  }
  const { min } = boundsOf(rule);
  const isBelow = (other: PolicyRule) => {
    const { max } = boundsOf(other);
    return min !== undefined && max !== undefined && compareNumbers(max, min) < 0;
  };
  if (type === "range" && neighbors.some(isBelow)) return `the ranges of \`${field}\` share no number`;
  const mustBeEmpty = neighbors.some((other) => other.type.startsWith("max_") && other.value.value === 0);
  return type === "required_override" && mustBeEmpty ? `\`${field}\` is required, yet must be empty` : undefined;
}
