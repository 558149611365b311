import { ToolgateError } from "@/server/platform/errors";
import type { Core } from "../../core";
import type { Caller } from "../../identity/caller";
import type { Halt, Schedule } from "./schedule";

export const scheduleStates = ["off", "active", "paused", "stopped"] as const;

export interface Standing {
  state: (typeof scheduleStates)[number];
  halt?: { kind: Halt; message: string };
  /** Whose rights its runs have, while it is active. */
  setter?: Caller;
}

export function keyOf({ tenants }: Core, organizationId: string, id: string) {
  return tenants.cached(organizationId, "access", `key label ${id}`, ({ apiKey }) =>
    apiKey.findUniqueOrThrow({ where: { id }, select: { name: true } }),
  );
}

/** A revoked or expired key shows here at once, before a firing has found out. */
export async function standingOf(core: Core, memberId: string, schedule: Schedule): Promise<Standing> {
  const { organizationId, keyId, enabled, halt, haltMessage } = schedule;
  if (!enabled) return { state: "off" };
  if (halt)
    return {
      state: halt === "edited" ? "paused" : "stopped",
      halt: { kind: halt as Halt, message: haltMessage ?? "" },
    };
  try {
    return { state: "active", setter: await core.callers.current({ organizationId, memberId, keyId }) };
  } catch (error) {
    if (!(error instanceof ToolgateError) || error.code !== "UNAUTHENTICATED") throw error;
    return { state: "stopped", halt: { kind: "rights_ended", message: error.message } };
  }
}
