import { findRefusal } from "../../access/actions";
import type { Core } from "../../core";
import type { CallerIds } from "../../identity/callers";
import { contextFor } from "../../operations/context";
import type { OperationContext, Origin } from "../../operations/operation";

const running = { name: "execute_workflow", scope: "tasks:create", action: null } as const;

/** The rights that a run has by now. Throws if its key or its member is gone, or may no longer run tools. */
export async function runContext(core: Core, ids: CallerIds, origin: Origin): Promise<OperationContext> {
  const caller = await core.callers.current(ids);
  const refusal = findRefusal(caller, running);
  if (refusal) throw refusal;
  return contextFor(core, caller, origin, running);
}
