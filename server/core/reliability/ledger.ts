import type { Fault } from "@/server/platform/errors";
import { interned } from "@/server/platform/text";
import { handshakes } from "../analytics/error-categories";
import type { Facts } from "../analytics/usage/dimensions";
import { gatewayService } from "../catalog/logged-services";
import { backoffLimits } from "../execution/backoff";

const dayMs = 24 * 60 * 60_000;
export const windowDays = 30;
export const windowMs = windowDays * dayMs;
export const weekMs = 7 * dayMs;

/** Fewer calls give no rate. */
const minCallsToRate = 10;
const flagging = { minCalls: 20, belowRate: 0.8 };
/** A duration is kept as its place on a scale with this many steps to each doubling, so it is right within 3%. */
const stepsPerDoubling = 12;
/** No duration reaches this step. */
const stepCount = 1024;
/** A list of callers takes a fraction of the memory of a set, and is quick up to this length. */
const maxListedCallers = 32;
/** Past this many, a tool's callers are handed over as a number, which stands until the log is read again. */
const maxNamedCallers = 50;

export interface Failure {
  code: string;
  fault: Fault;
}

export interface Outcome {
  /** With none, the call succeeded. */
  failure?: Failure;
  /** Its duration says something about the upstream. */
  isTimed: boolean;
  /** A success or the upstream's fault. */
  isRated: boolean;
}

export const isToolCall = ({ service }: Facts<"tool">) => service !== null && service !== gatewayService;

const success: Outcome = { isTimed: true, isRated: true };

/** Nothing for a record that tells nothing of its tool: one still running, a replay, or a request for consent. */
export function outcomeOf({ status, errorCode, fault, refused, billingReason }: Facts<"outcome">): Outcome | undefined {
  if (billingReason === "replayed_request") return undefined;
  if (status === "success") return success;
  if (!errorCode || !fault || handshakes.includes(errorCode)) return undefined;
  const isRated = fault === "upstream";
  return { failure: { code: errorCode, fault: fault as Fault }, isRated, isTimed: isRated && !refused };
}

/** Else one member could flag a sound tool for everyone, by giving it no time to answer. */
const cutShort: Outcome = { failure: { code: "UPSTREAM_TIMEOUT", fault: "caller" }, isRated: false, isTimed: false };
// A timer may fire a moment early.
const isCutShort = ({ failure }: Outcome, durationMs: number) =>
  failure?.code === "UPSTREAM_TIMEOUT" && durationMs + 100 < backoffLimits.saneTimeoutSeconds * 1000;

const none = [] as const;

/**
 * One tool's calls in the window. They can be added in any order. Its lists grow by `concat`, which unlike `push`
 * leaves no spare room in each of thousands of ledgers.
 */
export class Ledger {
  successes = 0;
  ratedCalls = 0;
  ratedCallsInWeek = 0;
  failures: readonly (Failure & { count: number })[] = none;
  lastSuccessMs = 0;
  /** The upstream's. */
  lastFailure: (Failure & { atMs: number }) | undefined;
  /** Each step that durations have fallen on, plus `stepCount` for each that did. */
  private durations: readonly number[] = none;
  private callers: readonly string[] | Set<string> | number = none;

  static parse(text: string): Ledger {
    const { callers, ...counts } = JSON.parse(text) as { callers: string[] | number };
    const ledger = Object.assign(new Ledger(), counts);
    if (ledger.failures.length === 0) ledger.failures = none;
    ledger.callers = typeof callers === "number" ? callers : callers.map(interned);
    return ledger;
  }

  serialize(): string {
    const { callers, callerCount } = this;
    const isNamed = typeof callers !== "number" && callerCount <= maxNamedCallers;
    return JSON.stringify(Object.assign({}, this, { callers: isNamed ? [...callers] : callerCount }));
  }

  add(outcome: Outcome, memberId: string, atMs: number, durationMs: number, isInWeek: boolean) {
    const { failure, isRated, isTimed } = isCutShort(outcome, durationMs) ? cutShort : outcome;
    if (!this.mayHaveBeenCalledBy(memberId)) this.addCaller(interned(memberId));
    if (isRated) this.ratedCalls++;
    if (isRated && isInWeek) this.ratedCallsInWeek++;
    if (isTimed) this.addDuration(Math.round(Math.log2(1 + durationMs * 100) * stepsPerDoubling));
    if (!failure) {
      this.successes++;
      this.lastSuccessMs = Math.max(this.lastSuccessMs, atMs);
      return;
    }
    const known = this.failures.find(({ code, fault }) => code === failure.code && fault === failure.fault);
    if (known) known.count++;
    else this.failures = this.failures.concat({ code: failure.code, fault: failure.fault, count: 1 });
    if (isRated && atMs >= (this.lastFailure?.atMs ?? 0)) this.lastFailure = { ...failure, atMs };
  }

  private addCaller(memberId: string): void {
    const { callers } = this;
    if (typeof callers === "number") return;
    if (callers instanceof Set) callers.add(memberId);
    else this.callers = callers.length < maxListedCallers ? callers.concat(memberId) : new Set(callers).add(memberId);
  }

  private addDuration(step: number): void {
    const durations = this.durations as number[];
    const place = durations.findIndex((counted) => counted % stepCount === step);
    if (place >= 0) (durations[place] as number) += stepCount;
    else this.durations = durations.concat(step + stepCount);
  }

  get rate(): number | null {
    return this.ratedCalls < minCallsToRate ? null : this.successes / this.ratedCalls;
  }

  get isFlagged(): boolean {
    return this.ratedCalls >= flagging.minCalls && (this.rate ?? 1) < flagging.belowRate;
  }

  get callerCount(): number {
    const { callers } = this;
    return typeof callers === "number" ? callers : callers instanceof Set ? callers.size : callers.length;
  }

  mayHaveBeenCalledBy(memberId: string): boolean {
    const { callers } = this;
    return typeof callers === "number" || (callers instanceof Set ? callers.has(memberId) : callers.includes(memberId));
  }

  /** The duration that this share of the calls stayed within, to three digits. */
  secondsAt(share: number): number | null {
    const steps = this.durations
      .map((counted) => [counted % stepCount, Math.floor(counted / stepCount)] as const)
      .sort(([a], [b]) => a - b);
    let left = Math.ceil(share * steps.reduce((sum, [, count]) => sum + count, 0));
    const [step] = steps.find(([, count]) => (left -= count) <= 0) ?? [];
    return step === undefined ? null : Number(((2 ** (step / stepsPerDoubling) - 1) / 100_000).toPrecision(3));
  }
}

export function ledgerIn(ledgers: Map<string, Ledger>, toolName: string): Ledger {
  let ledger = ledgers.get(toolName);
  if (!ledger) ledgers.set(toolName, (ledger = new Ledger()));
  return ledger;
}
