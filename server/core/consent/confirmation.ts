import { digest, newToken } from "@/server/platform/crypto/tokens";
import { ToolgateError } from "@/server/platform/errors";
import { isJsonObject, type JsonObject } from "@/server/platform/json";
import type { CatalogTool } from "../catalog/catalog";
import type { JudgedCall } from "../execution/judge";
import type { RunStep } from "../execution/run-step";
import type { OperationContext } from "../operations/operation";
import { explainDemand, type ConsentVerdict } from "./decide-consent";
import { consentLimits, minutesFromNow, tooManyPending } from "./limits";
import type { Prompting } from "./prompting";
import { digestOfCall, promptFor, showCall } from "./shown-call";

/** Some clients confirm with `"confirm": true` among the arguments. It is ours unless the tool declares that name. */
export function takeConfirmFlag(tool: CatalogTool, args: JsonObject): { args: JsonObject; saysYes: boolean } {
  const { properties } = tool.inputSchema;
  if (typeof args.confirm !== "boolean" || (isJsonObject(properties) && "confirm" in properties))
    return { args, saysYes: false };
  const { confirm, ...rest } = args;
  return { args: rest, saysYes: confirm };
}

export interface Consent {
  token?: string;
  /** Counts only if this very call is waiting for a confirmation. */
  saysYes: boolean;
}

/** Spends the confirmation of exactly this call, or else throws the request for one. */
export function requireConfirmation(context: OperationContext, call: JudgedCall, verdict: ConsentVerdict) {
  const { prompting, step } = context.origin;
  if (step) return confirmStep(context, call, verdict, step);
  return prompting ? confirmByPrompt(context, call, verdict, prompting) : confirmByToken(context, call, verdict);
}

async function confirmByToken(context: OperationContext, call: JudgedCall, verdict: ConsentVerdict): Promise<void> {
  const { token, saysYes } = call.consent;
  const callDigest = digestOfCall(context, call);
  const agrees = token !== undefined || saysYes;
  if (agrees && (await spend(context, callDigest, token))) return;

  // Or else one loser of a race would be asked anew, and the next one's flag would answer for it.
  const isEcho = agrees && (await context.rows.confirmation.count({ where: current(callDigest, "spent") })) > 0;
  const shown = await showCall(context, call);
  const issued = await issue(context, call, callDigest, isEcho ? "token_only" : "open");
  const why = token
    ? "That confirm_token is used, expired, or for another call or other arguments."
    : isEcho
      ? "This very call was confirmed and started a moment ago, and this is a second one."
      : explainDemand(verdict, call.tool.name);
  throw new ToolgateError(
    "CONFIRMATION_REQUIRED",
    `${why} Nothing ran. Show your user this call, and if they agree, repeat it unchanged with the confirm_token in details.`,
    { confirm_token: issued.token, expires_at: issued.expiresAt.toISOString(), ...cause(verdict), ...shown },
  );
}

/** A run keeps its own confirmations, since it may wait for one much longer than a token lives. */
async function confirmStep(context: OperationContext, call: JudgedCall, verdict: ConsentVerdict, step: RunStep) {
  if (step.isConfirmed(digestOfCall(context, call))) return;
  const details = { ...cause(verdict), ...(await showCall(context, call)) };
  throw new ToolgateError("CONFIRMATION_REQUIRED", explainDemand(verdict, call.tool.name), details);
}

/** Only the user's answer counts here. A token or a flag from the model doesn't. */
async function confirmByPrompt(
  context: OperationContext,
  call: JudgedCall,
  verdict: ConsentVerdict,
  { answers, questions }: Prompting,
): Promise<void> {
  // Its own digest, so that `"confirm": true` over another interface can't find it.
  const callDigest = digest(`prompted ${digestOfCall(context, call)}`);
  const at = answers.findIndex((one) => one.callDigest === callDigest);
  const [answer] = at === -1 ? [] : answers.splice(at, 1);
  if (answer) {
    const isSpent = await spend(context, callDigest, answer.token);
    if (answer.action !== "accept") throw refusedByUser(call.tool, answer.action);
    if (isSpent) return;
  }

  const shown = await showCall(context, call);
  const { token } = await issue(context, call, callDigest, "open");
  questions.push({ callDigest, token, message: promptFor(shown) });
  throw new ToolgateError(
    "CONFIRMATION_REQUIRED",
    `${explainDemand(verdict, call.tool.name)} Nothing ran. Repeat this call unchanged, and your client will ask its user.`,
    { ...cause(verdict), ...shown },
  );
}

const cause = ({ reason, rules }: ConsentVerdict) => ({
  reason,
  rules: rules.length > 0 ? rules.map(({ name }) => name) : undefined,
});

function refusedByUser({ name }: CatalogTool, action: "decline" | "cancel"): ToolgateError {
  const [state, deed] = action === "decline" ? ["declined", "declined"] : ["cancelled", "closed the question about"];
  const message = `Your user ${deed} this call of \`${name}\`. Nothing ran. Ask them what they want before you repeat it.`;
  return new ToolgateError("APPROVAL_DENIED", message, { state });
}

type State = "open" | "token_only" | "spent";

const current = (callDigest: string, ...states: State[]) => ({
  callDigest,
  state: { in: states },
  expiresAt: { gt: new Date() },
});

/** With no token, any that waits for this call. */
async function spend({ rows: { confirmation } }: OperationContext, callDigest: string, token?: string) {
  const tokenHash = token
    ? digest(token)
    : (await confirmation.findFirst({ where: current(callDigest, "open") }))?.tokenHash;
  if (!tokenHash) return false;
  const where = { ...current(callDigest, "open", "token_only"), tokenHash };
  const data = { state: "spent", expiresAt: minutesFromNow(consentLimits.echoSeconds / 60) };
  // Of several calls that race for one token, only one changes the row.
  return (await confirmation.updateMany({ where, data })).count === 1;
}

async function issue(
  { rows, caller }: OperationContext,
  { tool, connection }: JudgedCall,
  callDigest: string,
  state: State,
) {
  const owner = { memberId: caller.member.id, keyId: caller.key?.id ?? null };
  await rows.confirmation.deleteMany({ where: { expiresAt: { lte: new Date() } } });
  const where = { ...owner, state: { not: "spent" } };
  const waiting = await rows.confirmation.aggregate({ where, _count: true, _min: { expiresAt: true } });
  if (waiting._count >= consentLimits.pendingConfirmationsPerKey)
    throw tooManyPending(`${waiting._count} of this key's calls wait for a confirmation`, waiting._min.expiresAt);

  const [token, expiresAt] = [newToken("tgc"), minutesFromNow(consentLimits.confirmationMinutes)];
  const call = { callDigest, connectionId: connection.id, effect: tool.effect, state };
  await rows.confirmation.create({
    data: { tokenHash: digest(token), organizationId: caller.organization.id, expiresAt, ...owner, ...call },
  });
  return { token, expiresAt };
}
