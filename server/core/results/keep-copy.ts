import { messageOf } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import type { OperationContext } from "../operations/operation";
import { openParts, type SealedCopy } from "./sealed-copy";
import type { Answer, Failure } from "./shape-answer";

/** Stores the copy that `shaped` is a part of. If it can't, it answers the whole, so that nothing is lost. */
export async function keepCopy<Shaped extends Answer | Failure>(
  { core, caller }: OperationContext,
  copy: SealedCopy,
  shaped: Shaped,
): Promise<Shaped> {
  try {
    await core.storedResults.saveCopy(caller, copy);
    return shaped;
  } catch (error) {
    logger.error({ cause: messageOf(error), logId: copy.id }, "A result's whole copy could not be stored");
  }
  const { upstream_text, attachments, ...main } = openParts(core.keyring, copy);
  const cause = "The result's copy could not be stored for fetch_result";
  const warning = `${cause}, so it comes whole, without regard to fields or max_response_chars.`;
  return {
    ...main,
    upstreamText: upstream_text ?? undefined,
    attachments: attachments ?? undefined,
    // Rows that were never read are missing still.
    truncation: shaped.truncation?.reason && { ...shaped.truncation, cuts: [], note: shaped.truncation.hint },
    warning,
  } as Shaped;
}
