import type { CallRecord } from "@/server/platform/database/generated/sqlite/client";
import { ledgerIn, type Ledger, type Outcome } from "./ledger";

const flaggedWeight = 0.7;

/** The factor for a tool's score in search. It moves in steps, so that few calls change it. */
function weightOf({ rate, isFlagged }: Ledger): number {
  return isFlagged ? flaggedWeight : Math.round((1 - (1 - (rate ?? 1)) * (1 - flaggedWeight)) * 50) / 50;
}

let lastVersion = 0;

/** One organization's ledgers, by the name of a tool. */
export class Ledgers {
  /** Only the tools that rank lower for their failures. */
  readonly weights = new Map<string, number>();
  /** Changes whenever `weights` does. */
  version = ++lastVersion;
  readonly byTool = new Map<string, Ledger>();
  /** Those whose upstream has failed at all. */
  readonly failing = new Map<string, Ledger>();

  /** `readAtMs` is when the log was read. With none, these are only this process's calls. */
  constructor(readonly readAtMs?: number) {}

  put(toolName: string, ledger: Ledger): void {
    this.byTool.set(toolName, ledger);
    this.weigh(toolName, ledger);
  }

  add({ toolName, memberId, startedAt, durationMs }: CallRecord, outcome: Outcome): void {
    const ledger = ledgerIn(this.byTool, toolName);
    ledger.add(outcome, memberId, startedAt.getTime(), durationMs ?? 0, true);
    this.weigh(toolName, ledger);
  }

  private weigh(toolName: string, ledger: Ledger): void {
    if (!ledger.lastFailure) return;
    this.failing.set(toolName, ledger);
    const weight = weightOf(ledger);
    if (weight === (this.weights.get(toolName) ?? 1)) return;
    if (weight === 1) this.weights.delete(toolName);
    else this.weights.set(toolName, weight);
    this.version = ++lastVersion;
  }
}
