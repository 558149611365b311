import type { Changing } from "../audit/change";
import { voidApprovals } from "./approvals/void-approvals";
import { voidRunConfirmations } from "./waiting-runs";

/** Whose calls: one key's, one member's, one connection's, or with nothing given, all of the organization's writes. */
export interface CallFilter {
  keyId?: string;
  memberId?: string;
  connectionId?: string;
}

/** Voids the confirmations and approvals that those calls wait for or have been given. Answers how many. */
export async function voidPending(
  changing: Changing,
  { keyId, memberId, connectionId }: CallFilter,
  note = "An emergency stop voided it.",
): Promise<number> {
  const calls = (keyId ?? memberId ?? connectionId) ? { keyId, memberId, connectionId } : { effect: "write" };
  // One that names no member could be anyone's.
  const where = { OR: [calls, { memberId: null }], state: { not: "spent" }, expiresAt: { gt: new Date() } };
  const { count } = await changing.rows.confirmation.deleteMany({ where });
  const ofRuns = await voidRunConfirmations(changing.rows, { keyId, memberId, connectionId });
  return count + ofRuns + (await voidApprovals(changing, calls, note));
}
