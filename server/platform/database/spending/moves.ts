import { dayMs } from "../../limits";

/** Where each kind of ledger entry takes its amount from, and where it puts it. `wallet` is the entry's member's. */
export const accountsByKind = {
  grant: { debit: "budget", credit: "wallet" },
  take_back: { debit: "wallet", credit: "budget" },
  card: { debit: "card", credit: "wallet" },
  charge: { debit: "wallet", credit: "tools" },
  payment: { debit: "usdc", credit: "upstreams" },
} as const;

export type EntryKind = keyof typeof accountsByKind;

/** The tally of what a member has left to spend. */
export const creditsTally = "credits";

export type Period = "daily" | "monthly";

// Nearly every question is about the same day as the last.
let latest = { number: NaN, periods: { daily: "", monthly: "" } };

/** The names of the tallies of a moment's day and month, in UTC. */
export function periodsOf(time: Date): Readonly<Record<Period, string>> {
  const number = Math.floor(time.getTime() / dayMs);
  if (number !== latest.number) {
    const daily = time.toISOString().slice(0, 10);
    latest = { number, periods: { daily, monthly: daily.slice(0, 7) } };
  }
  return latest.periods;
}

export interface Hold {
  id: string;
  organizationId: string;
  memberId: string;
  /** A charge is paid in the member's credits, and a payment from the organization's own wallet. */
  kind: "charge" | "payment";
  micros: number;
  toolName: string;
  executionId: string;
  /** The members against whose day and month it counts, whichever day it ends on. */
  budgetIds: string[];
  createdAt: Date;
  expiresAt: Date;
}

/** The most that a member's day and month may come to, in micros. */
type Ceilings = Record<Period, number>;

/** Why a hold was refused. `micros` is the tally without it. */
export interface Shortfall {
  memberId: string;
  of: Period | "credits";
  micros: number;
}

export interface Opening {
  hold: Hold;
  /** One for each of its `budgetIds`. */
  ceilings: Ceilings[];
  /** Set once it is stored or refused. The record that came with a refused one is not stored. */
  shortfall?: Shortfall;
}

export interface Closing {
  hold: Hold;
  /** `unknown` is settled too. A hold that is gone already is left alone. */
  outcome: "settled" | "unknown" | "released";
}

/** What a commit does with money, beside storing a record. */
export interface Moves {
  opening?: Opening;
  closings?: Closing[];
}
