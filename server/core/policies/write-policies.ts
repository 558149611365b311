import { insertRows } from "@/server/platform/database/insert-rows";
import { newId } from "@/server/platform/ids";
import { stringifyJson } from "@/server/platform/json";
import { piecesOf } from "@/server/platform/pieces";
import type { Guarded } from "../access/escalation-guard";
import { describeRule } from "./fields";
import type { ParameterPolicy, PolicyRule } from "./parameter-policy";

export interface PolicyChange {
  subjectId: string;
  tool: { id: string; name?: string };
  before?: ParameterPolicy;
  after?: PolicyRule & { inherited?: boolean };
}

/** How the history holds a policy. Its record's target is the tool. */
export const recordedPolicy = <Name>(tool: { name?: Name }, rule: PolicyRule) => ({
  tool_name: tool.name as Name,
  ...describeRule(rule),
});

/** For changes that have been checked, of any number of subjects. */
export async function writePolicies({ rows, record, author }: Guarded, changes: PolicyChange[]): Promise<void> {
  // Policies load in the order of their ids, and additions to one text must keep theirs.
  const ids = changes.map(newId).sort().reverse();
  for await (const piece of piecesOf(changes)) {
    const replacedIds = piece.flatMap(({ before }) => before?.id ?? []);
    if (replacedIds.length > 0) await rows.parameterPolicy.deleteMany({ where: { id: { in: replacedIds } } });
    await insertRows(
      rows,
      "ParameterPolicy",
      piece.flatMap(({ subjectId, tool, after }) => {
        if (!after) return [];
        const { field, type, value, inherited = false } = after;
        const owner = { organizationId: author.organization.id, subjectId, toolId: tool.id, createdAt: new Date() };
        return { ...owner, id: ids.pop() as string, field, type, value: stringifyJson(value), inherited };
      }),
    );
    for (const { subjectId, tool, before, after } of piece) {
      const sides = { before: before && recordedPolicy(tool, before), after: after && recordedPolicy(tool, after) };
      record({ type: "parameter_policy", subjectId, targetId: tool.id, ...sides });
    }
  }
}
