import type { Closing, Hold, Opening } from "@/server/platform/database/spending/moves";
import { ToolgateError, type ErrorCode } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import type { CallTrace } from "../analytics/call-trace";
import type { JudgedCall } from "../execution/judge";
import type { OperationContext } from "../operations/operation";
import { balanceOf } from "./balances";
import { walletLimits } from "./limits";
import { formatCents, formatMicros, toCents, toMicros } from "./money";
import { insufficientBalance, limitExceeded, resetsOf } from "./refusals";
import { loadLimits, type Budget } from "./spending-limits";

type PricedCall = Pick<JudgedCall, "tool" | "timeoutSeconds">;

const cutOffCodes = new Set<ErrorCode>(["UPSTREAM_TIMEOUT", "CANCELLED", "PAUSED", "SHUTTING_DOWN"]);

const wasCutOff = ({ code, details }: ToolgateError) =>
  details.effect_unknown === true && cutOffCodes.has(code) && details.upstream_status === undefined;

/** What one call has set aside. It is closed in the commit of that call's last record. */
export class Bill {
  private readonly closings: Closing[] = [];

  get micros(): number {
    return this.closings.reduce((sum, { hold, outcome }) => sum + (outcome === "released" ? 0 : hold.micros), 0);
  }

  add(hold: Hold): Closing {
    const closing: Closing = { hold, outcome: "settled" };
    this.closings.push(closing);
    return closing;
  }

  /**
   * A price is due for a success, and for a write that was sent and not waited for: else hanging up would make any
   * write free. A signed payment can be collected however the call ends.
   */
  close(error?: ToolgateError): { closings: Closing[]; costCents?: number } {
    const price = this.closings.find(({ hold }) => hold.kind === "charge");
    if (price && error) price.outcome = wasCutOff(error) ? "unknown" : "released";
    const costCents = price && price.outcome !== "released" ? toCents(price.hold.micros) : undefined;
    return { closings: this.closings, costCents };
  }
}

/** Sets a tool's price aside, or throws why the caller can't pay it. `withIntent` stores a write's in the same commit. */
export async function reservePrice(
  context: OperationContext,
  call: PricedCall,
  trace: CallTrace,
  { cents, withIntent }: { cents: number; withIntent: boolean },
): Promise<void> {
  await reserve(context, call, trace, { kind: "charge", micros: toMicros(cents) }, withIntent);
}

/** Sets an upstream's price aside against the caller's limits. It counts as paid unless it is released. */
export async function reservePayment(
  context: OperationContext,
  call: PricedCall,
  trace: CallTrace,
  micros: number,
): Promise<{ release(): void }> {
  if (micros > toMicros(walletLimits.priceCents)) {
    const message = `\`${call.tool.name}\` asks for ${formatMicros(micros)}, and no call may cost over ${formatCents(walletLimits.priceCents)}. Nothing was paid.`;
    throw new ToolgateError("SPENDING_LIMIT_EXCEEDED", message, { limit: "per_call", sent: false });
  }
  const closing = await reserve(context, call, trace, { kind: "payment", micros }, false);
  return { release: () => void (closing.outcome = "released") };
}

/** What every hold of one member shares. */
function boundsOf(budgets: Budget[]) {
  const ceilings = budgets.map(({ limits }) => ({
    daily: toMicros(limits.daily_limit_cents),
    monthly: toMicros(limits.monthly_limit_cents),
  }));
  return { budgets, ceilings, budgetIds: budgets.map(({ memberId }) => memberId) };
}

async function reserve(
  context: OperationContext,
  { tool, timeoutSeconds }: PricedCall,
  trace: CallTrace,
  { kind, micros }: Pick<Hold, "kind" | "micros">,
  withIntent: boolean,
): Promise<Closing> {
  const { core, caller } = context;
  const [organizationId, memberId] = [caller.organization.id, caller.member.id];
  const { budgets, budgetIds, ceilings } = await core.tenants.cached(
    organizationId,
    "wallet",
    `budgets-${memberId}`,
    async (rows) => boundsOf((await loadLimits(rows, organizationId, [memberId])).budgetsOf(memberId)),
  );
  const bill = (trace.bill ??= new Bill());
  const cost = bill.micros + micros;
  for (const budget of budgets) {
    const limit = toMicros(budget.limits.max_per_call_cents);
    if (cost > limit) throw limitExceeded(tool.name, { cost, limit, ...(await standingOf(context, budget)) });
  }

  const createdAt = new Date();
  const hold: Hold = {
    id: newId(),
    organizationId,
    memberId,
    kind,
    micros,
    toolName: tool.name,
    executionId: trace.id,
    budgetIds,
    createdAt,
    expiresAt: new Date(Number(createdAt) + (timeoutSeconds + walletLimits.holdGraceSeconds) * 1000),
  };
  const opening: Opening = { hold, ceilings };
  try {
    await trace.storeHold(opening, withIntent);
  } catch (error) {
    // A commit whose answer was lost may have happened.
    bill.add(hold).outcome = "released";
    throw error;
  }
  if (!opening.shortfall) return bill.add(hold);

  const { of, micros: tally, memberId: budgetId } = opening.shortfall;
  if (of === "credits") throw insufficientBalance(hold, tally, core.publicUrl);
  const limit = (ceilings[hold.budgetIds.indexOf(budgetId)] as Opening["ceilings"][number])[of];
  const period = { name: of, spent: tally, resetsAt: resetsOf(createdAt)[of] };
  throw limitExceeded(tool.name, {
    cost: micros,
    limit,
    period,
    ...(await standingOf(context, { memberId: budgetId })),
  });
}

async function standingOf({ rows, caller }: OperationContext, { memberId: id }: Pick<Budget, "memberId">) {
  const select = { id: true, name: true };
  return {
    balance: await balanceOf(rows, caller.member.id),
    creator: id === caller.member.id ? undefined : await rows.member.findUniqueOrThrow({ where: { id }, select }),
  };
}
