import { ToolgateError } from "@/server/platform/errors";
import type { Caller } from "../identity/caller";

/** Of one replica. Fewer than its requests in flight, so that there is room for all that is no tool call. */
export const maxCallsInFlight = 3072;
/** Below this many, nobody can be over their share. */
export const crowdedAt = maxCallsInFlight / 2;

/**
 * A member may hold as many places as are still free, and an organization twice as many. So one that is alone gets most
 * of them, and there are always some left for the next.
 */
export function requireFairShare(flights: Iterable<{ caller: Caller }>, { organization, member }: Caller): void {
  let [free, ofOrganization, ofMember] = [maxCallsInFlight, 0, 0];
  for (const { caller } of flights) {
    free--;
    if (caller.organization.id === organization.id) ofOrganization++;
    if (caller.member.id === member.id) ofMember++;
  }
  if (ofMember < free && ofOrganization < 2 * free) return;
  const message = "Toolgate has too many calls waiting for their services, so this one was not sent. Retry shortly.";
  throw new ToolgateError("OVERLOADED", message, { sent: false, retry_after_seconds: 1 });
}
