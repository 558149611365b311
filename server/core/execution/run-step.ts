import { limits } from "@/server/platform/limits";
import type { Terms } from "../results/prepare-outcome";
import type { SealedCopy } from "../results/sealed-copy";

/** What passes between the pipeline and the workflow run whose step a call is. */
export interface RunStep {
  runId: string;
  /** Counts from 1. */
  number: number;
  /** The author of its schedule has agreed to its steps beforehand. */
  hasStandingConsent: boolean;
  /** The person who answered its last confirmation in the dashboard. */
  confirmedById: string | null;
  /** Whether exactly this call has been confirmed. If not, it is the one that the run will wait for. */
  isConfirmed(callDigest: string): boolean;
  /** Takes the whole of an answer that was cut. */
  keepWhole(copy: SealedCopy): void;
}

/**
 * Later steps read a result whole, whatever its tool's cap and the organization's payload setting. Under these terms it
 * is either answered whole, or is too long for the log and so has a copy.
 */
export function wholeTerms(terms: Terms): Terms {
  const settings = { ...terms.settings, max_response_chars: undefined };
  return { ...terms, settings, storesPayloads: true, maxResponseChars: 2 * limits.storedPayloadCharacters };
}
