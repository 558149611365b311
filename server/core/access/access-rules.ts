import { digest } from "@/server/platform/crypto/tokens";
import { ToolgateError } from "@/server/platform/errors";
import type { Changing } from "../audit/change";
import type { CatalogService } from "../catalog/catalog";
import type { Rules } from "../identity/caller";
import { RefusedTargets } from "./refused-targets";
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

export const targetIdOf = ({ service, tool }: RuleEdit) => (tool ?? service).id;

/** Changes whenever one of the subject's overrides in the service does. */
export function digestOverrides({ accessRules }: Rules, service: CatalogService): string {
  const overrides = [service, ...service.tools].filter(({ id }) => accessRules.has(id));
  return digest(overrides.map(({ id }) => `${id} ${accessRules.get(id)}`).join());
}

function findRefusal({ type, subject }: FoundSubject, edit: RuleEdit): ToolgateError | undefined {
  const { enabled, expected } = edit;
  const { id, name } = edit.tool ?? edit.service;
  const current = subject.accessRules.get(id) ?? null;
  if (type === "organization" && enabled) {
    return new ToolgateError(
      "INVALID_ARGUMENTS",
      `The organization can only deny \`${name}\`. To open a service to everyone, set its default_access.`,
    );
  }
  if (expected === undefined || expected === current || enabled === current) return undefined;
  return new ToolgateError(
    "CONFLICT",
    `Someone else changed this meanwhile: \`${name}\` now ${words(current)}. It stays that way.`,
    { name, current },
  );
}

/** Of several edits to one rule, the last counts. */
export async function saveAccessRules(
  { rows, record }: Changing,
  found: FoundSubject,
  edits: RuleEdit[],
): Promise<void> {
  const { subject, caller } = found;
  const latest = [...new Map(edits.map((edit) => [targetIdOf(edit), edit]))];
  RefusedTargets.throwIfAny(
    latest.flatMap(([targetId, edit]) => {
      const refusal = findRefusal(found, edit);
      return refusal ? [[targetId, refusal]] : [];
    }),
  );
  const changed = latest.flatMap(([targetId, { service, tool, enabled }]) => {
    const current = subject.accessRules.get(targetId) ?? null;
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
