import { newId } from "@/server/platform/ids";
import { stringifyJson } from "@/server/platform/json";

export interface ChangeAuthor {
  organizationId: string;
  memberId: string;
  keyId?: string;
  sourceAddress?: string;
  operation: string;
}

/** Neither side may hold a secret. A thing that is new has no `before`; one that is gone has no `after`. */
export interface Change {
  targetId: string;
  before?: object;
  after?: object;
}

export function changeRecordRow(author: ChangeAuthor, { targetId, before, after }: Change) {
  return {
    id: newId(),
    ...author,
    targetId,
    before: before && stringifyJson(before),
    after: after && stringifyJson(after),
  };
}
