import type { CallRecord } from "@/server/platform/database/generated/sqlite/client";
import type { Receipt } from "../payments/receipt";

/** Facts that few calls have, so they share one column. They hold names, and nothing of arguments or results. */
export interface CallNotes {
  /** The group whose access rule decided. */
  group?: string;
  /** The arguments that saved defaults filled in. */
  defaults?: string[];
  policies?: { field_name: string; policy_type: string; effect: string }[];
  /** What the call needed before it could run, and whether a schedule's standing consent gave it. */
  consent?: { demand: string; reason: string; rules: string[]; standing?: true };
  /** The first call with the same `request_id`. */
  retryOf?: string;
  batchId?: string;
  upstreamStatus?: number;
  /** The caller's answer was cut to size. */
  truncated?: true;
  /** The credits that it was charged. */
  costCents?: number;
  /** An x402 payment that was signed for the call. */
  payment?: Receipt;
}

export const notesOf = ({ notes }: Pick<CallRecord, "notes">) => (notes ? (JSON.parse(notes) as CallNotes) : {});
