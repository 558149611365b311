import type { Core } from "../core";
import { applyChange, type Change } from "./change";

interface AccountEvent extends Omit<Change, "subjectId"> {
  operation: string;
  sourceAddress?: string;
  /** False when it is not known who did it. */
  isOwnAct: boolean;
}

/** An account belongs to no one organization, so each that it is in gets the record. */
export async function recordAccountEvent(
  core: Core,
  accountId: string,
  { operation, sourceAddress, isOwnAct, ...change }: AccountEvent,
): Promise<void> {
  for (const { id, organizationId } of await core.database.client.member.findMany({ where: { accountId } })) {
    const author = { organizationId, authorId: isOwnAct ? id : undefined, sourceAddress, operation };
    await applyChange(core.tenants, author, [], ({ record }) => {
      record({ ...change, subjectId: id });
      return Promise.resolve();
    });
  }
}
