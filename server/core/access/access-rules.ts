import { digest } from "@/server/platform/crypto/tokens";
import { insertRows } from "@/server/platform/database/insert-rows";
import { ToolgateError } from "@/server/platform/errors";
import { piecesOf } from "@/server/platform/pieces";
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

export const targetIdOf = ({ service, tool }: Pick<RuleEdit, "service" | "tool">) => (tool ?? service).id;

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
export async function saveAccessRules(changing: Changing, found: FoundSubject, edits: RuleEdit[]): Promise<void> {
  const latest = [...new Map(edits.map((edit) => [targetIdOf(edit), edit]))];
  RefusedTargets.throwIfAny(
    latest.flatMap(([targetId, edit]) => {
      const refusal = findRefusal(found, edit);
      return refusal ? [[targetId, refusal]] : [];
    }),
  );
  const changed = latest.flatMap(([targetId, edit]) => {
    const current = found.subject.accessRules.get(targetId) ?? null;
    return edit.enabled === current ? [] : [{ ...edit, subjectId: found.subject.id, current }];
  });
  await writeAccessRules(changing, found.caller.organization.id, changed);
}

export interface RuleChange extends RuleEdit {
  subjectId: string;
  current: boolean | null;
}

/** For changes that have been checked, of any number of subjects. */
export async function writeAccessRules({ rows, record }: Changing, organizationId: string, changes: RuleChange[]) {
  for await (const piece of piecesOf(changes)) {
    const replaced = piece.filter(({ current }) => current !== null);
    for (const subjectId of new Set(replaced.map((change) => change.subjectId))) {
      const targetIds = replaced.filter((change) => change.subjectId === subjectId).map(targetIdOf);
      await rows.accessRule.deleteMany({ where: { subjectId, targetId: { in: targetIds } } });
    }
    await insertRows(
      rows,
      "AccessRule",
      piece.flatMap((change) => {
        const { subjectId, service, enabled } = change;
        if (enabled === null) return [];
        return { organizationId, subjectId, targetId: targetIdOf(change), serviceId: service.id, enabled };
      }),
    );
    for (const { subjectId, service, tool, enabled, current } of piece) {
      const rule = (value: boolean | null): RecordedRule => ({
        service: service.name,
        tool: tool?.name ?? null,
        enabled: value,
      });
      record({ type: "access_rule", subjectId, targetId: service.id, before: rule(current), after: rule(enabled) });
    }
  }
}
