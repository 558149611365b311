import { digest } from "@/server/platform/crypto/tokens";
import { isUniqueViolation } from "@/server/platform/database/database";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { stringifyJson } from "@/server/platform/json";
import { storableText } from "@/server/platform/text";
import type { CallTrace } from "../../analytics/call-trace";
import type { JudgedCall } from "../../execution/judge";
import type { OperationContext } from "../../operations/operation";
import { explainDemand, type ConsentVerdict } from "../decide-consent";
import { consentLimits, minutesFromNow, tooManyPending } from "../limits";
import { digestOfCall, showCall } from "../shown-call";
import { announceApproval } from "./announce-approval";
import {
  adviceOn,
  argumentsBinding,
  inboxUrl,
  lifetimeMinutes,
  requirementOf,
  requirementsOf,
  stateOf,
  withoutArguments as omit,
  type Approval,
} from "./approval";
import { approvalTokenOf } from "./approval-token";
import { audienceOf } from "./approvers";

/** Spends the approval of exactly this call, or else throws where it stands, after asking for one if need be. */
export async function requireApproval(
  context: OperationContext,
  call: JudgedCall,
  verdict: ConsentVerdict,
  trace: CallTrace,
): Promise<void> {
  const { rows } = context;
  const { token } = call.consent;
  const callDigest = digestOfCall(context, call);
  const named = token && (await rows.approval.findFirst({ where: { tokenHash: digest(token), callDigest }, omit }));
  let approval = named || (await rows.approval.findFirst({ where: { openDigest: callDigest }, omit }));
  let preface = token && !named ? "That confirm_token is not an approval of this call with these arguments. " : "";

  if (approval?.openDigest && !satisfiesAll(approval, verdict) && approval.status !== "rejected") {
    await close(context, approval, { status: "voided", note: "Its rules have changed since it was asked for." });
    [approval, preface] = [null, "The rules have changed since you last asked. "];
  } else if (approval && !named && approval.expiresAt.getTime() <= Date.now()) {
    await close(context, approval);
    [approval, preface] = [null, `${preface}Your earlier request has ended, so this is a new one. `];
  }
  approval ??= await ask(context, call, verdict, callDigest);

  // A run that was cut off takes its step again, and itself sees to it that no write is sent twice.
  if (context.origin.step && stateOf(approval) === "used") {
    trace.describe({ approverId: approval.decidedById });
    return;
  }
  if (stateOf(approval) === "approved") {
    // Of several calls that race for it, only one changes the row.
    const { count } = await rows.approval.updateMany({
      where: { id: approval.id, status: "approved", expiresAt: { gt: new Date() } },
      data: { status: "used", openDigest: null, executionId: trace.id },
    });
    if (count === 1) {
      trace.describe({ approverId: approval.decidedById });
      return;
    }
    approval = await rows.approval.findUniqueOrThrow({ where: { id: approval.id }, omit });
  }
  if (stateOf(approval) !== "pending") throw await refusalOf(context, approval);
  throw new ToolgateError(
    "APPROVAL_REQUIRED",
    `${preface}${explainDemand(verdict, call.tool.name)} ${adviceOn(approval)}`,
    {
      confirm_token: approvalTokenOf(context.core.keyring, approval.id),
      approval_id: approval.id,
      state: "pending",
      url: inboxUrl(context.core.publicUrl, approval.id),
      expires_at: approval.expiresAt.toISOString(),
      reason: verdict.reason,
      rules: verdict.rules.map(({ name }) => name),
      ...(await showCall(context, call)),
    },
  );
}

function satisfiesAll(approval: Approval, { rules }: ConsentVerdict): boolean {
  const requirements = requirementsOf(approval);
  return rules.every(({ id, version }) => requirements.some((one) => one.ruleId === id && one.version === version));
}

/** Makes way for a new approval of the same call. */
async function close({ rows }: OperationContext, { id }: Approval, data?: { status: string; note: string }) {
  const where = { id, openDigest: { not: null }, status: data && { in: ["pending", "approved"] } };
  await rows.approval.updateMany({ where, data: { ...data, openDigest: null } });
}

async function refusalOf({ rows }: OperationContext, approval: Approval): Promise<ToolgateError> {
  const { id, toolName, note, executionId } = approval;
  const state = stateOf(approval);
  if (state === "rejected") {
    // Long enough to stop a loop of retries from asking again, and short enough to mend a mistaken no.
    const expiresAt = minutesFromNow(consentLimits.rejectionMinutes);
    await rows.approval.updateMany({ where: { id, expiresAt: { gt: expiresAt } }, data: { expiresAt } });
  }
  return new ToolgateError(
    state === "used" ? "CONFLICT" : "APPROVAL_DENIED",
    `This call of \`${toolName}\` needs an approval. ${adviceOn(approval)}`,
    { approval_id: id, state, note: note ?? undefined, spent_on: executionId ?? undefined },
  );
}

/** Opens an approval, or finds the one that a racing call just did. */
async function ask(
  context: OperationContext,
  { tool, connection, args }: JudgedCall,
  { rules }: ConsentVerdict,
  callDigest: string,
): Promise<Approval> {
  const { core, caller, origin, rows } = context;
  const text = stringifyJson(args);
  const { approvalArgumentCharacters: most, pendingApprovalsPerMember } = consentLimits;
  if (text.length > most) {
    const message = `A call that needs an approval can have at most ${most} characters of arguments, and this has ${text.length}. Send less.`;
    throw new ToolgateError("TOO_LARGE", message);
  }

  const [id, requirements] = [newId(), rules.map(requirementOf)];
  const account = connection.connectedAs ?? connection.name;
  const audience = audienceOf(requirements);
  const data = {
    ...{ id, organizationId: caller.organization.id, memberId: caller.member.id, keyId: caller.key?.id },
    ...{ serviceId: tool.service.id, toolId: tool.id, toolName: tool.name, effect: tool.effect },
    ...{ connectionId: connection.id, connectedAs: account && storableText(account) },
    ...{
      callDigest,
      openDigest: callDigest,
      tokenHash: digest(approvalTokenOf(context.core.keyring, id)),
      status: "pending",
    },
    ...{ requirements: JSON.stringify(requirements), audience, waitingFor: audience },
    ...{ workflowRunId: origin.step?.runId, workflowStep: origin.step?.number },
    expiresAt: minutesFromNow(lifetimeMinutes(requirements)),
    costCents: tool.settings.price_per_call_cents,
    sealedArguments: core.keyring.seal(text, argumentsBinding(id)),
  };
  try {
    const approval = await rows.$transaction(async (transaction) => {
      const { sponsorId } = await transaction.member.findUniqueOrThrow({ where: { id: data.memberId } });
      const created = await transaction.approval.create({ data: { ...data, sponsorId }, omit });
      const others = await transaction.approval.aggregate({
        where: { memberId: data.memberId, id: { not: id }, status: "pending", expiresAt: { gt: new Date() } },
        _count: true,
        _min: { expiresAt: true },
      });
      if (others._count >= pendingApprovalsPerMember)
        throw tooManyPending(`${others._count} of your calls wait for an approval`, others._min.expiresAt);
      await announceApproval(transaction, core.publicUrl, created);
      return created;
    });
    core.announcer.wake();
    return approval;
  } catch (error) {
    if (!isUniqueViolation(error)) throw error;
    const where = { memberId: data.memberId, callDigest };
    return rows.approval.findFirstOrThrow({ where, omit, orderBy: { id: "desc" } });
  }
}
