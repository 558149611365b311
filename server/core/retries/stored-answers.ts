import type { CallRequest } from "@/server/platform/database/generated/sqlite/client";
import { megabyte } from "@/server/platform/limits";
import type { Core } from "../core";
import type { OperationContext } from "../operations/operation";

const answerLimits = {
  /** A longer one is kept as a stored result, in pieces and under their totals. */
  inRowCharacters: 64 * 1024,
  bytesPerMember: 256 * megabyte,
};
/** Adding up a member's answers takes a scan, so it is done once for this much. */
const recountBytes = 4 * megabyte;
const rowsInTurn = 50;

const placeOf = ({ executionId }: CallRequest) => `${executionId} answer`;

/** What calls with a `request_id` answered: sealed, and dropped oldest first. The id stays taken without its answer. */
export class StoredAnswers {
  private readonly uncountedBytes = new Map<string, number>();

  constructor(private readonly core: Core) {}

  /** Answers what its row is to hold. */
  async keep({ caller }: OperationContext, request: CallRequest, text: string) {
    if (!caller.organization.storesPayloads) return { sealedAnswer: null, answerBytes: 0 };
    const isLarge = text.length > answerLimits.inRowCharacters;
    if (isLarge) await this.core.storedResults.save(caller, placeOf(request), text);
    const sealedAnswer = isLarge ? null : this.core.keyring.seal(text, placeOf(request));
    return { sealedAnswer, answerBytes: sealedAnswer?.length ?? 0 };
  }

  /** Takes note of a row that was written, and makes room now and then. */
  async count(context: OperationContext, answerBytes: number): Promise<void> {
    const { caller } = context;
    const uncounted = (this.uncountedBytes.get(caller.member.id) ?? 0) + answerBytes;
    this.uncountedBytes.set(caller.member.id, uncounted % recountBytes);
    if (uncounted >= recountBytes) await makeRoom(context);
  }

  async load({ caller }: OperationContext, request: CallRequest): Promise<string | undefined> {
    return request.sealedAnswer
      ? this.core.keyring.open(request.sealedAnswer, placeOf(request))
      : this.core.storedResults.load(caller, placeOf(request));
  }
}

async function makeRoom({ caller, rows: { callRequest } }: OperationContext): Promise<void> {
  const where = { memberId: caller.member.id, answerBytes: { gt: 0 } };
  const held = (await callRequest.aggregate({ where, _sum: { answerBytes: true } }))._sum.answerBytes ?? 0;
  for (let excess = held + recountBytes - answerLimits.bytesPerMember; excess > 0;) {
    const select = { id: true, answerBytes: true };
    const oldest = await callRequest.findMany({ where, select, orderBy: { createdAt: "asc" }, take: rowsInTurn });
    if (oldest.length === 0) return;
    const data = { sealedAnswer: null, answerBytes: 0 };
    await callRequest.updateMany({ where: { id: { in: oldest.map(({ id }) => id) } }, data });
    for (const { answerBytes } of oldest) excess -= answerBytes;
    await new Promise(setImmediate);
  }
}
