import { timingSafeEqual } from "node:crypto";
import type { Keyring } from "@/server/platform/crypto/keyring";
import { ToolgateError } from "@/server/platform/errors";
import { consentLimits, minutesFromNow } from "../../consent/limits";
import type { OperationContext } from "../../operations/operation";
import type { Run } from "./run";

/** A token names its run, so a call that brings one can never start another. It answers one wait, for one key. */
export interface Ticket {
  runId: string;
  waitId: number;
  isExpired: boolean;
}

const form = /^(tgw_([\da-f-]{36})_(\d+)_(\d+))_([\w-]{43})$/;

const signatureOf = (keyring: Keyring, claim: string, keyId?: string | null) =>
  keyring.secretFor(`run token ${claim} ${keyId}`);

export function issueToken(keyring: Keyring, { id, waits, keyId }: Run): string {
  const claim = `tgw_${id}_${waits}_${Number(minutesFromNow(consentLimits.confirmationMinutes))}`;
  return `${claim}_${signatureOf(keyring, claim, keyId)}`;
}

export function readToken({ core, caller }: OperationContext, token: string): Ticket {
  const [, claim, runId = "", waitId, expiresMs, signature = ""] = form.exec(token) ?? [];
  if (claim && timingSafeEqual(Buffer.from(signature), Buffer.from(signatureOf(core.keyring, claim, caller.key?.id))))
    return { runId, waitId: Number(waitId), isExpired: Number(expiresMs) <= Date.now() };
  const message =
    "That confirm_token is not one that a workflow run gave this key. Nothing ran. get_workflow_execution gives a waiting run's token; leave it out to start a new run.";
  throw new ToolgateError("INVALID_ARGUMENTS", message, { reason: "unknown_confirm_token" });
}
