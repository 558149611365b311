import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { creditsTally, periodsOf } from "@/server/platform/database/spending/moves";
import { toCents } from "./money";

/** What the member has left to spend, in micros. What is held for calls in flight is not in it. */
export async function balanceOf(rows: ScopedTransaction, memberId: string): Promise<number> {
  return Number((await rows.tally.findFirst({ where: { memberId, name: creditsTally } }))?.micros ?? 0);
}

/** Reads these members' figures at once, and answers the way to look one up. */
export async function loadFigures(rows: ScopedTransaction, memberIds: string[], now = new Date()) {
  const { daily, monthly } = periodsOf(now);
  const memberId = { in: memberIds };
  const tallies = await rows.tally.findMany({ where: { memberId, name: { in: [creditsTally, daily, monthly] } } });
  const holds = await rows.hold.groupBy({
    by: "memberId",
    where: { memberId, kind: "charge" },
    _sum: { micros: true },
  });
  const cents = new Map(tallies.map((tally) => [`${tally.memberId} ${tally.name}`, toCents(tally.micros)]));
  const held = new Map(holds.map((sum) => [sum.memberId, toCents(sum._sum.micros ?? 0)]));
  return (id: string) => ({
    has_wallet: cents.has(`${id} ${creditsTally}`),
    balance_cents: cents.get(`${id} ${creditsTally}`) ?? 0,
    held_cents: held.get(id) ?? 0,
    spent_today_cents: cents.get(`${id} ${daily}`) ?? 0,
    spent_this_month_cents: cents.get(`${id} ${monthly}`) ?? 0,
  });
}
