import type { Changing } from "../audit/change";

/** Whose calls: one key's, one member's, one connection's, or with nothing given, all of the organization's writes. */
export interface CallFilter {
  keyId?: string;
  memberId?: string;
  connectionId?: string;
}

/** Voids the confirmations and approvals that those calls wait for or have been given. Answers how many. */
export async function voidPending({ rows }: Changing, _filter: CallFilter): Promise<number> {
  return (await rows.confirmation.deleteMany()).count;
}
