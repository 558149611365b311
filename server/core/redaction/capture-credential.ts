import type { JudgedCall } from "../execution/judge";
import type { OperationContext } from "../operations/operation";
import type { CleanOutput, RedactionReport } from "./clean-output";

/** Answers the report, with where the minted credential was stored or why it was not. Never rejects. */
export function captureCredential(
  _context: OperationContext,
  _call: JudgedCall,
  { redaction }: Pick<CleanOutput, "minted" | "redaction">,
): Promise<RedactionReport | undefined> {
  return Promise.resolve(redaction);
}
