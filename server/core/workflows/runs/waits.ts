import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { stateOf, withoutArguments } from "../../consent/approvals/approval";
import { minutesFromNow } from "../../consent/limits";
import type { ShownCall } from "../../consent/shown-call";
import { resumeRuns } from "../../consent/waiting-runs";
import { runLimits } from "./limits";
import type { LiveRun, Wait } from "./run";

type Asked = ShownCall & { approval_id: string; confirm_token: string; expires_at: string; reason: string };

/** If the pipeline's refusal asks for consent, the current step waits for it. */
export function beginWait({ progress, payloads }: LiveRun, error: ErrorBody, callDigest: string): Wait | undefined {
  const isApproval = error.code === "APPROVAL_REQUIRED";
  if (!progress.current || (!isApproval && error.code !== "CONFIRMATION_REQUIRED")) return undefined;
  const asked = error.details as Asked;
  const { tool_name, connection_id, connection_name, connected_as, cost_cents } = asked;
  const account = { connection_id, connection_name, connected_as };
  const terms = { approvalToken: asked.confirm_token, writesMask: asked.reason === "masked_text" || undefined };
  payloads.asked = { tool_name, ...account, cost_cents, arguments: asked.arguments, ...terms };
  progress.current.status = "waiting";
  const expiresMs = isApproval
    ? Date.parse(asked.expires_at)
    : Number(minutesFromNow(runLimits.confirmationHours * 60));
  const kind = isApproval
    ? { for: "approval" as const, approvalId: asked.approval_id }
    : { for: "confirmation" as const, callDigest };
  return (progress.wait = { ...kind, expiresMs, connectionId: connection_id });
}

const endings = {
  declined: "Its confirmation was declined.",
  voided: "An emergency stop, or a new credential for its connection, voided its confirmation.",
  expired: `Nobody confirmed it within ${runLimits.confirmationHours} hours.`,
};

/** Why a step that waited may not run. The pipeline would let it, if the rule that it waited under were gone by now. */
export async function refusalOfWait(
  rows: ScopedClient,
  { progress: { wait }, decision }: LiveRun,
): Promise<ErrorBody | undefined> {
  if (wait?.for === "approval") {
    const approval = await rows.approval.findUnique({ where: { id: wait.approvalId }, omit: withoutArguments });
    const state = approval ? stateOf(approval) : "expired";
    if (state === "pending" || state === "approved" || state === "used") return undefined;
    return denialOf({ approval_id: wait.approvalId, state, note: approval?.note ?? undefined });
  }
  if (!wait || decision === "confirmed") return undefined;
  const state = (decision ?? "expired") as keyof typeof endings;
  return new ToolgateError("APPROVAL_DENIED", `${endings[state]} It did not run.`, { state }).toJSON();
}

function denialOf(details: ErrorBody["details"]): ErrorBody {
  const { state, note } = details;
  const noted = typeof note === "string" ? ` The note on it: ${JSON.stringify(note)}` : "";
  const fate = state === "expired" ? "expired" : `was ${String(state)}`;
  return new ToolgateError("APPROVAL_DENIED", `Its approval ${fate}. It did not run.${noted}`, details).toJSON();
}

/** The pipeline's advice is to repeat the call, which a run's caller can't do. */
export const inRunTerms = (error: ErrorBody): ErrorBody =>
  error.code === "APPROVAL_DENIED" && error.details.approval_id ? denialOf(error.details) : error;

/** A decision that came before the run was stored as waiting found nothing to resume. */
export async function resumeIfDecided(rows: ScopedClient, approvalId: string, workflowRunId: string): Promise<void> {
  if ((await rows.approval.count({ where: { id: approvalId, status: "pending" } })) === 0)
    await resumeRuns(rows, [{ workflowRunId }]);
}
