import { ToolgateError } from "@/server/platform/errors";

type Refusal = [targetId: string | undefined, error: ToolgateError];

/** Reads as the first of several refusals. It holds each by its service or tool, so that a batch can save the rest. */
export class RefusedTargets extends ToolgateError {
  private constructor(
    { code, message, details }: ToolgateError,
    readonly byTarget: ReadonlyMap<Refusal[0], ToolgateError>,
  ) {
    super(code, message, details);
  }

  static throwIfAny(refusals: Refusal[]): void {
    if (refusals[0]) throw new RefusedTargets(refusals[0][1], new Map(refusals));
  }
}
