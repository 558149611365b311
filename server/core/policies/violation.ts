import { ToolgateError } from "@/server/platform/errors";
import { shorten } from "@/server/platform/text";
import type { PolicyType } from "./parameter-policy";

export interface Problem {
  /** Reads on from the field's name, and holds nothing that the caller sent. */
  demand: string;
  /** The part of the arguments that is at fault, where naming it helps. */
  found?: string;
}

export class PolicyViolation extends ToolgateError {
  readonly withValues: string;
  /** For those who may not see the arguments. */
  readonly withoutValues: string;

  constructor(
    readonly field: string,
    readonly rule: PolicyType | "undeclared_argument",
    { demand, found }: Problem,
  ) {
    const sentence = `${field ? `\`${field}\`` : "The call"} ${demand} (${rule})`;
    const culprit = found === undefined ? "" : `, but has \`${shorten(found, 100)}\``;
    super("POLICY_VIOLATION", `${sentence}${culprit}. Change it, or ask an admin.`, { field: field || found, rule });
    this.withValues = `${sentence}${culprit}.`;
    this.withoutValues = `${sentence}.`;
  }
}

/** A violation as a value. */
export function attempt<T>(judge: () => T): T | PolicyViolation {
  try {
    return judge();
  } catch (error) {
    if (error instanceof PolicyViolation) return error;
    throw error;
  }
}
