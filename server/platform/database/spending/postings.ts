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

export interface TallyKey {
  memberId: string;
  name: string;
}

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
  opened: (Omit<Hold, "budgetIds"> & { budgetIds: string })[];
  entries: ReturnType<typeof entryOf>[];
  tallies: TallyChange[];
  days: ReturnType<typeof dayOf>[];
}

/** What a sink's error says when a hold is gone, or a tally is out of bounds, since they were read. */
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
  const lines = budgetIds.flatMap((budgetId, place): Line[] => [
    { memberId: budgetId, name: monthly, of: "monthly", place, micros },
    { memberId: budgetId, name: daily, of: "daily", place, micros },
  ]);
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

const keyOf = ({ memberId, name }: TallyKey) => `${memberId} ${name}`;

/** Judges one batch's holds in their order, against the tallies as they were read, and gathers its rows. */
export class Poster {
  private readonly read: Map<string, number>;
  /** `room` is how much more others may add before a verdict turns false. */
  private readonly sums = new Map<string, { change: TallyChange; room: number }>();
  private readonly days = new Map<string, Postings["days"][number]>();
  private readonly rows: Omit<Postings, "tallies" | "days"> = { closedIds: [], opened: [], entries: [] };

  constructor(tallies: TallyRow[]) {
    this.read = new Map(tallies.map((row) => [keyOf(row), row.micros]));
  }

  /** All closings come before the first opening, which may use what they release. */
  close(closing: Closing): void {
    const { hold, outcome } = closing;
    this.rows.closedIds.push(hold.id);
    if (outcome === "released") {
      for (const line of linesOf(hold)) this.sumOf(hold, line).change.micros -= line.micros;
      return;
    }
    this.rows.entries.push(entryOf(closing));
    const fresh = dayOf(hold);
    const key = `${fresh.day} ${hold.memberId} ${hold.kind} ${hold.toolName}`;
    const day = this.days.get(key) ?? fresh;
    this.days.set(key, day);
    day.micros += hold.micros;
    day.entries++;
  }

  open({ hold, ceilings }: Opening): Shortfall | undefined {
    const lines = linesOf(hold).map((line) => {
      const before = (this.read.get(keyOf(line)) ?? 0) + (this.sums.get(keyOf(line))?.change.micros ?? 0);
      const after = before + line.micros;
      const room = line.of === "credits" ? after : (ceilings[line.place]?.[line.of] ?? Infinity) - after;
      return { line, before, room };
    });
    const short = lines.find(({ room }) => room < 0);
    if (short) return { memberId: short.line.memberId, of: short.line.of, micros: short.before };
    for (const { line, room } of lines) {
      const sum = this.sumOf(hold, line);
      sum.change.micros += line.micros;
      if (line.of !== "credits") sum.room = Math.min(sum.room, room);
    }
    this.rows.opened.push({ ...hold, budgetIds: JSON.stringify(hold.budgetIds) });
    return undefined;
  }

  get postings(): Postings {
    const tallies = [...this.sums].map(([key, { change, room }]) => ({
      ...change,
      most: Math.min(unbounded, (this.read.get(key) ?? 0) + change.micros + room),
    }));
    return { ...this.rows, tallies, days: [...this.days.values()] };
  }

  private sumOf({ organizationId }: Hold, line: Line) {
    const { memberId, name } = line;
    const sum = this.sums.get(keyOf(line)) ?? {
      change: { memberId, name, organizationId, micros: 0, most: unbounded },
      room: Infinity,
    };
    this.sums.set(keyOf(line), sum);
    return sum;
  }
}
