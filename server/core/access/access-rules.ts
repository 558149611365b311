import { ToolgateError } from "@/server/platform/errors";
import type { Changing } from "../audit/change";
import type { FoundSubject } from "./subjects";
import type { GuardedService, GuardedTool } from "./tool-access";

export interface RuleEdit {
  service: GuardedService;
  tool?: GuardedTool;
  /** Null removes the rule. */
  enabled: boolean | null;
  /** What the editor saw, if they want to be told that someone else has changed it since. */
  expected?: boolean | null;
}

/** How the history holds a rule. Its record's target is the service. */
export interface RecordedRule {
  service: string;
  tool: string | null;
  enabled: boolean | null;
}

const words = (enabled: boolean | null) => (enabled === null ? "has no rule" : enabled ? "is allowed" : "is denied");
const deleteChunkSize = 500;

/** Of several edits to one rule, the last counts. */
export async function saveAccessRules(
  { rows, record }: Changing,
  { type, subject, caller }: FoundSubject,
  edits: RuleEdit[],
): Promise<void> {
  const latest = [...new Map(edits.map((edit) => [(edit.tool ?? edit.service).id, edit]))];
  const changed = latest.flatMap(([targetId, { service, tool, enabled, expected }]) => {
    const { name } = tool ?? service;
    const current = subject.accessRules.get(targetId) ?? null;
    if (type === "organization" && enabled) {
      throw new ToolgateError(
        "INVALID_ARGUMENTS",
        `The organization can only deny \`${name}\`. To open a service to everyone, set its default_access.`,
      );
    }
    if (expected !== undefined && expected !== current && enabled !== current) {
      throw new ToolgateError(
        "CONFLICT",
        `Someone else changed this meanwhile: \`${name}\` now ${words(current)}. It stays that way.`,
        { name, current },
      );
    }
    return enabled === current ? [] : [{ targetId, service, tool, enabled, current }];
  });

  const subjectId = subject.id;
  const replaced = changed.filter(({ current }) => current !== null).map(({ targetId }) => targetId);
  while (replaced.length > 0)
    await rows.accessRule.deleteMany({ where: { subjectId, targetId: { in: replaced.splice(0, deleteChunkSize) } } });
  await rows.accessRule.createMany({
    data: changed.flatMap(({ targetId, service, enabled }) =>
      enabled === null
        ? []
        : { organizationId: caller.organization.id, subjectId, targetId, serviceId: service.id, enabled },
    ),
  });
  for (const { service, tool, enabled, current } of changed) {
    const rule = (value: boolean | null): RecordedRule => ({
      service: service.name,
      tool: tool?.name ?? null,
      enabled: value,
    });
    record({ type: "access_rule", subjectId, targetId: service.id, before: rule(current), after: rule(enabled) });
  }
}
