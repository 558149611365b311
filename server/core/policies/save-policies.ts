import { canonicalJson } from "@/server/platform/canonical-json";
import { ToolgateError } from "@/server/platform/errors";
import type { JsonObject } from "@/server/platform/json";
import { actsOnOwner } from "../access/actions";
import type { Guarded } from "../access/escalation-guard";
import { requireManageableSubject, topicsOfRules, type FoundSubject } from "../access/subjects";
import type { CatalogTool } from "../catalog/catalog";
import { requireTool } from "../catalog/lookup";
import type { Caller } from "../identity/caller";
import type { OperationContext } from "../operations/operation";
import { reviewDrafts } from "./contradictions";
import { requireDraft, type Draft } from "./drafts";
import { findUnenforced } from "./effective-policies";
import { describeRule, type DraftInput } from "./fields";
import { writesValue, type ParameterPolicy, type PolicyRule, type PolicyType } from "./parameter-policy";
import { findField } from "./tool-fields";
import { recordedPolicy, writePolicies, type PolicyChange } from "./write-policies";

function policiesOn({ subject }: FoundSubject, tool: CatalogTool, field: string, type?: PolicyType): ParameterPolicy[] {
  const policies = subject.parameterPolicies.get(tool.id) ?? [];
  return policies.filter((policy) => policy.field === field && (!type || policy.type === type));
}

function holdsValues(policies: PolicyRule[], values: JsonObject[]): boolean {
  const textOf = (list: JsonObject[]) =>
    list
      .map((value) => canonicalJson(value))
      .sort()
      .join();
  return textOf(policies.map(({ value }) => value)) === textOf(values);
}

function requireExpected(current: PolicyRule[], expected: JsonObject[] | undefined, tool: CatalogTool, field: string) {
  if (!expected || holdsValues(current, expected)) return;
  throw new ToolgateError(
    "CONFLICT",
    `Someone else changed the policy on \`${field}\` of \`${tool.name}\` meanwhile. Nothing was saved. Look at it again first.`,
    { current: current.map(describeRule) },
  );
}

const removals = (tool: CatalogTool, policies: ParameterPolicy[]): PolicyChange[] =>
  policies.map((before) => ({ subjectId: before.subjectId, tool, before }));

/** A constraint can only refuse an owner's call, whereas a value would change what is done in their name. */
export function requireOwnerForCommonValues(
  author: Caller,
  { type }: Pick<FoundSubject, "type">,
  rules: PolicyRule[],
): void {
  if (type === "organization" && author.member.role !== "owner" && rules.some((rule) => writesValue(rule.type)))
    throw actsOnOwner("A value that is set for the organization goes into owners' calls too. ");
}

/** A constraint that is at least as tight as those that it replaces can give nobody more. */
async function reachOfSaving({ rows, catalog, author }: Guarded, subjectId: string, inputs: DraftInput[]) {
  const found = await requireManageableSubject(rows, author, subjectId);
  const mayLoosen = (draft: Draft) =>
    writesValue(draft.type) ||
    findUnenforced(policiesOn(found, draft.tool, draft.field, draft.type), [{ ...draft, id: "", subjectId }]);
  const drafts = inputs.map((input) => requireDraft(catalog, author, input));
  return { subjectIds: [subjectId], only: drafts.filter(mayLoosen).map(({ tool }) => tool.id) };
}

/** All or nothing. Each replaces every policy of its type on its field, inherited ones included. */
export async function savePolicies(context: OperationContext, subjectId: string, inputs: DraftInput[]) {
  const reach = (guarded: Guarded) => reachOfSaving(guarded, subjectId, inputs);
  return context.changeRights(
    reach,
    async (guarded) => {
      const { rows, author, catalog } = guarded;
      const found = await requireManageableSubject(rows, author, subjectId);
      const drafts = inputs.map((input) => requireDraft(catalog, author, input));
      if (new Set(drafts.map(({ tool, field, type }) => [tool.id, type, field].join())).size < drafts.length)
        throw new ToolgateError(
          "INVALID_ARGUMENTS",
          "Two of the policies have the same tool, field and type. Keep one.",
        );
      requireOwnerForCommonValues(author, found, drafts);
      const warnings = await reviewDrafts(rows, found, drafts);

      const changes = drafts.flatMap((draft) => {
        const { tool, field, type, value } = draft;
        const current = policiesOn(found, tool, field, type);
        if (holdsValues(current, [value])) return [];
        requireExpected(current, draft.expected, tool, field);
        const [before, ...extra] = current;
        return [...removals(tool, extra), { subjectId, tool, before, after: draft }];
      });
      await writePolicies(guarded, changes);
      return { policies: drafts.map((draft) => recordedPolicy(draft.tool, draft)), warnings };
    },
    await topicsOfRules(context.rows, subjectId),
  );
}

type Deletion = Pick<DraftInput, "tool_name" | "field_name" | "expected"> & { policy_type?: PolicyType };

export async function deletePolicies(context: OperationContext, subjectId: string, input: Deletion) {
  const reach = ({ catalog, author }: Guarded) => ({
    subjectIds: [subjectId],
    only: [requireTool(catalog, author, input.tool_name).id],
  });
  return context.changeRights(
    reach,
    async (guarded) => {
      const found = await requireManageableSubject(guarded.rows, guarded.author, subjectId);
      const tool = requireTool(guarded.catalog, guarded.author, input.tool_name);
      const field = findField(tool.inputSchema, input.field_name)?.name ?? input.field_name;
      const current = policiesOn(found, tool, field, input.policy_type);
      if (current.length === 0) {
        throw new ToolgateError(
          "NOT_FOUND",
          `${found.subject.name} has no ${input.policy_type ?? "policy"} of its own on \`${field}\` of \`${tool.name}\`. ` +
            "Call get_tool_parameter_policy to see what applies, and whose it is.",
        );
      }
      requireOwnerForCommonValues(guarded.author, found, current);
      requireExpected(current, input.expected, tool, field);
      await writePolicies(guarded, removals(tool, current));
      return { deleted: current.map(describeRule) };
    },
    await topicsOfRules(context.rows, subjectId),
  );
}
