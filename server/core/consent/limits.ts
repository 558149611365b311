import { ToolgateError } from "@/server/platform/errors";

export const consentLimits = {
  confirmationMinutes: 5,
  /** A yes that comes this soon after its call's confirmation was spent is taken for a copy of the one that spent it. */
  echoSeconds: 2,
  pendingConfirmationsPerKey: 500,
  pendingApprovalsPerMember: 50,
  approvalArgumentCharacters: 1_000_000,
  defaultApprovalMinutes: 24 * 60,
  maxApprovalMinutes: 7 * 24 * 60,
  /** How long a rejection still answers for its call, once the caller has been told. */
  rejectionMinutes: 10,
  /** From its expiry. */
  approvalKeptDays: 30,
  noteCharacters: 1000,
  rulesPerSubject: 200,
  conditionsPerRule: 10,
  approversPerRule: 50,
} as const;

export const minutesFromNow = (minutes: number) => new Date(Date.now() + minutes * 60_000);

export function tooManyPending(problem: string, firstExpiry: Date | null): ToolgateError {
  const retry_after_seconds = Math.max(1, Math.ceil((Number(firstExpiry) - Date.now()) / 1000));
  const advice = `Settle one of them, or retry in ${retry_after_seconds} seconds, when the first expires.`;
  return new ToolgateError("RATE_LIMITED", `${problem}, which is the limit. Nothing ran. ${advice}`, {
    retry_after_seconds,
  });
}
