import {
  accountsByKind,
  creditsTally,
  periodsOf,
  type Closing,
  type Hold,
  type Opening,
  type Period,
  type Shortfall,
} from "./moves";
import { TallyMap, type TallyKey } from "./tally-map";

export interface TallyRow extends TallyKey {
  micros: number;
}

/** An amount to add. The batch's verdicts are true only if the sum is then between zero and `most`. */
export interface TallyChange extends TallyRow {
  organizationId: string;
  most: number;
}

/** The rows that one batch writes. Each list has the columns of its table. */
export interface Postings {
  closedIds: string[];
  opened: Hold[];
  entries: ReturnType<typeof entryOf>[];
  tallies: TallyChange[];
  days: ReturnType<typeof dayOf>[];
}

/** What a sink's error says when a hold is gone, or a tally is out of bounds, since they were seen. */
export const overtaken = "Another writer moved the same money first, so the batch is tried again";

const unbounded = Number.MAX_SAFE_INTEGER;

interface Line extends TallyKey {
  of: Period | "credits";
  /** Which of the hold's budgets. */
  place: number;
  micros: number;
}

/** What a hold adds to which tallies. */
export function linesOf({ kind, memberId, budgetIds, micros, createdAt }: Hold): Line[] {
  const { daily, monthly } = periodsOf(createdAt);
  const lines: Line[] = [];
  for (const [place, budgetId] of budgetIds.entries()) {
    lines.push({ memberId: budgetId, name: monthly, of: "monthly", place, micros });
    lines.push({ memberId: budgetId, name: daily, of: "daily", place, micros });
  }
  if (kind === "charge") lines.push({ memberId, name: creditsTally, of: "credits", place: 0, micros: -micros });
  return lines;
}

function entryOf({ hold, outcome }: Closing) {
  const { id, organizationId, createdAt, kind, memberId, micros, toolName, executionId } = hold;
  const { debit, credit } = accountsByKind[kind];
  const isUnknown = outcome === "unknown";
  return { id, organizationId, createdAt, kind, memberId, debit, credit, micros, toolName, executionId, isUnknown };
}

function dayOf({ organizationId, createdAt, memberId, toolName, kind }: Hold) {
  return { organizationId, day: periodsOf(createdAt).daily, memberId, toolName, kind, micros: 0, entries: 0 };
}

/** Judges one batch's holds in their order, against the tallies as last seen, and gathers its rows. */
export class Poster {
  readonly postings: Postings = { closedIds: [], opened: [], entries: [], tallies: [], days: [] };
  private readonly changes = new TallyMap<TallyChange>();
  /** Under each member's tally of the day. */
  private readonly days = new TallyMap<Postings["days"]>();

  constructor(private readonly seen: TallyMap<number>) {}

  /** All closings come before the first opening, which may use what they release. */
  close(closing: Closing): void {
    const { hold, outcome } = closing;
    this.postings.closedIds.push(hold.id);
    if (outcome === "released") {
      for (const line of linesOf(hold)) this.add(hold, line, -line.micros);
      return;
    }
    this.postings.entries.push(entryOf(closing));
    const key = { memberId: hold.memberId, name: periodsOf(hold.createdAt).daily };
    const days = this.days.get(key) ?? this.days.set(key, []);
    let day = days.find(({ kind, toolName }) => kind === hold.kind && toolName === hold.toolName);
    if (!day) {
      days.push((day = dayOf(hold)));
      this.postings.days.push(day);
    }
    day.micros += hold.micros;
    day.entries++;
  }

  open({ hold, ceilings }: Opening): Shortfall | undefined {
    const lines = linesOf(hold);
    const ceilingOf = ({ of, place }: Line) => (of === "credits" ? Infinity : (ceilings[place]?.[of] ?? Infinity));
    for (const line of lines) {
      const before = (this.seen.get(line) ?? 0) + (this.changes.get(line)?.micros ?? 0);
      const after = before + line.micros;
      if (line.of === "credits" ? after < 0 : after > ceilingOf(line))
        return { memberId: line.memberId, of: line.of, micros: before };
    }
    for (const line of lines) {
      const change = this.add(hold, line, line.micros);
      // An earlier hold's ceiling binds only the sum up to that hold.
      change.most = Math.min(unbounded, change.most + Math.max(0, line.micros), ceilingOf(line));
    }
    this.postings.opened.push(hold);
    return undefined;
  }

  private add({ organizationId }: Hold, line: Line, micros: number): TallyChange {
    let change = this.changes.get(line);
    if (!change) {
      change = { memberId: line.memberId, name: line.name, organizationId, micros: 0, most: unbounded };
      this.postings.tallies.push(this.changes.set(line, change));
    }
    change.micros += micros;
    return change;
  }
}
