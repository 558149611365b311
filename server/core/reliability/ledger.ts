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

/** One tool's calls in the window. They can be added in any order. */
export class Ledger {
  successes = 0;
  ratedCalls = 0;
  ratedCallsInWeek = 0;
  failures: (Failure & { count: number })[] = [];
  lastSuccessMs = 0;
  /** The upstream's. */
  lastFailure: (Failure & { atMs: number }) | undefined;
  /** The steps that durations have fallen on, and how many on each. An array by step would be mostly holes. */
  private steps: number[] = [];
  private stepCounts: number[] = [];
  private callers: Set<string> | number = new Set<string>();

  static parse(text: string): Ledger {
    const { callers, ...counts } = JSON.parse(text) as { callers: string[] | number };
    const ledger = Object.assign(new Ledger(), counts);
    ledger.callers = typeof callers === "number" ? callers : new Set(callers.map(interned));
    return ledger;
  }

  serialize(): string {
    const { callers, callerCount } = this;
    const isNamed = typeof callers !== "number" && callerCount <= maxNamedCallers;
    return JSON.stringify(Object.assign({}, this, { callers: isNamed ? [...callers] : callerCount }));
  }

  add(outcome: Outcome, memberId: string, atMs: number, durationMs: number, isInWeek: boolean) {
    const { failure, isRated, isTimed } = isCutShort(outcome, durationMs) ? cutShort : outcome;
    if (typeof this.callers !== "number" && !this.callers.has(memberId)) this.callers.add(interned(memberId));
    if (isRated) this.ratedCalls++;
    if (isRated && isInWeek) this.ratedCallsInWeek++;
    if (isTimed) {
      const step = Math.round(Math.log2(1 + durationMs * 100) * stepsPerDoubling);
      const place = this.steps.indexOf(step);
      if (place >= 0) (this.stepCounts[place] as number)++;
      // Unlike `push`, this leaves no room to grow in each of thousands of ledgers.
      else [this.steps, this.stepCounts] = [this.steps.concat(step), this.stepCounts.concat(1)];
    }
    if (!failure) {
      this.successes++;
      this.lastSuccessMs = Math.max(this.lastSuccessMs, atMs);
      return;
    }
    const known = this.failures.find(({ code, fault }) => code === failure.code && fault === failure.fault);
    if (known) known.count++;
    else this.failures.push({ ...failure, count: 1 });
    if (isRated && atMs >= (this.lastFailure?.atMs ?? 0)) this.lastFailure = { ...failure, atMs };
  }

  get rate(): number | null {
    return this.ratedCalls < minCallsToRate ? null : this.successes / this.ratedCalls;
  }

  get isFlagged(): boolean {
    return this.ratedCalls >= flagging.minCalls && (this.rate ?? 1) < flagging.belowRate;
  }

  get callerCount(): number {
    return typeof this.callers === "number" ? this.callers : this.callers.size;
  }

  mayHaveBeenCalledBy(memberId: string): boolean {
    return typeof this.callers === "number" || this.callers.has(memberId);
  }

  /** The duration that this share of the calls stayed within, to three digits. */
  secondsAt(share: number): number | null {
    const steps = this.steps
      .map((step, place) => [step, this.stepCounts[place] ?? 0] as const)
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
