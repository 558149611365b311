import type { ToolChange } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { mapInTurns } from "@/server/platform/pacing";
import type { Changing } from "../audit/change";
import { definitionOf, inChunks, readInPages } from "../catalog/stored-definition";
import { changedParts, onlyDeclaresLate, type Difference } from "./compare-tools";

/** Runs one transaction of a longer job, in its author's name. A `Step` drops no cache. */
export type Step = <T>(write: (changing: Changing) => Promise<T>) => Promise<T>;

export const changedMeanwhile = () =>
  new ToolgateError("CONFLICT", "The service changed meanwhile. Try again.", {}, { retryable: true });

export const loadChanges = (rows: ScopedTransaction, serviceId: string): Promise<ToolChange[]> =>
  readInPages(serviceId, (page) => rows.toolChange.findMany(page));

/**
 * Splits what is waiting into what still stands and what is out of date. A change that stands keeps its id and its
 * dismissal; one that differs at all gets a new id, so accepting an id approves exactly what the admin saw.
 */
export async function reconcile(waiting: readonly ToolChange[], differences: readonly Difference[]) {
  const outdated = new Map(waiting.map((change) => [change.sourceKey, change]));
  const isFresh = await mapInTurns(differences, ({ kind, stored, isLateDeclaration }) => {
    const change = outdated.get(stored.sourceKey);
    const stands =
      change?.kind === kind &&
      (changedParts(change, stored).length === 0 || (!isLateDeclaration && onlyDeclaresLate(change, stored)));
    if (stands) outdated.delete(stored.sourceKey);
    return !stands;
  });
  const fresh = differences.filter((_, index) => isFresh[index]);
  return { fresh, outdatedIds: [...outdated.values()].map(({ id }) => id) };
}

/** Late declarations are no news, yet no admin has read them. So they are filed as dismissed, to accept at will. */
export async function saveChanges(
  step: Step,
  service: { id: string; organizationId: string; revision: number; acceptsChanges: boolean },
  differences: readonly Difference[],
): Promise<void> {
  const { id: serviceId, organizationId, revision, acceptsChanges } = service;
  for await (const chunk of inChunks(differences, ({ stored }) => stored)) {
    await step(async ({ rows }) => {
      if ((await rows.service.count({ where: { id: serviceId, revision } })) === 0) throw changedMeanwhile();
      // Another replica may have found the same.
      const sourceKey = { in: chunk.map(({ stored }) => stored.sourceKey) };
      await rows.toolChange.deleteMany({ where: { serviceId, sourceKey } });
      // Or be halfway through accepting it, which raises the revision only at its end.
      const tools = await rows.tool.findMany({ where: { serviceId, sourceKey } });
      const isOpen = ({ kind, stored }: Difference) => {
        const tool = tools.find((one) => one.sourceKey === stored.sourceKey);
        if (!tool) return kind === "added";
        return kind === "removed" || (kind === "changed" && changedParts(tool, stored).length > 0);
      };
      await rows.toolChange.createMany({
        data: chunk.filter(isOpen).map(({ kind, toolId, stored, isLateDeclaration = false }) => ({
          ...definitionOf(stored),
          id: newId(),
          organizationId,
          serviceId,
          kind,
          toolId,
          dismissed: isLateDeclaration && !acceptsChanges,
        })),
      });
    });
  }
}
