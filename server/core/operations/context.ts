import { ToolgateError } from "@/server/platform/errors";
import { findRefusal } from "../access/actions";
import { withoutEscalation, type Guarded } from "../access/escalation-guard";
import { applyChange } from "../audit/change";
import type { Core } from "../core";
import type { Caller } from "../identity/caller";
import { loadCallers } from "../identity/load-callers";
import { loadPauses, requireUnpaused } from "../pauses/pauses";
import type { Topic } from "../tenancy/tenants";
import type { Operation, OperationContext, Origin } from "./operation";

export function contextFor(
  core: Core,
  caller: Caller,
  origin: Origin,
  operation: Pick<Operation, "name" | "scope" | "action">,
): OperationContext {
  const organizationId = caller.organization.id;

  async function change<T>(topics: Topic[], write: (guarded: Guarded) => Promise<T>): Promise<T> {
    // Outside the transaction, which holds SQLite's one connection.
    const catalog = await core.catalogs.of(organizationId);
    const { member, key } = caller;
    const signature = {
      organizationId,
      authorId: member.id,
      keyId: key?.id,
      sourceAddress: origin.sourceAddress,
      operation: operation.name,
    };
    return applyChange(core.tenants, signature, topics, async ({ rows, record }) => {
      // The change may have waited behind one that took its author's rights away.
      const [current] = await loadCallers(rows, { id: member.id, status: "active" });
      if (!current) throw new ToolgateError("UNAUTHENTICATED", "You were suspended or removed just now.");
      const author = { ...current, key };
      if (key) requireUnpaused(await loadPauses(rows, [member.id, key.id]), author);
      const refusal = findRefusal(author, operation);
      if (refusal) throw refusal;
      return write({ rows, record, author, catalog });
    });
  }

  return {
    core,
    caller,
    origin,
    rows: core.tenants.rows(organizationId),
    change,
    changeRights: (reach, write, topics = []) =>
      change(["access", ...topics], async (guarded) => {
        const affected = typeof reach === "function" ? await reach(guarded) : reach;
        return withoutEscalation(guarded, affected, () => write(guarded));
      }),
  };
}
