import type { SpendingLimit } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";

export const limitNames = ["max_per_call_cents", "daily_limit_cents", "monthly_limit_cents"] as const;
export type LimitName = (typeof limitNames)[number];

export const limitWords: Record<LimitName, string> = {
  max_per_call_cents: "per-call",
  daily_limit_cents: "daily",
  monthly_limit_cents: "monthly",
};

/** Infinity is no limit. */
export type Limits = Record<LimitName, number>;

export interface StoredLimits {
  /** Set by an admin, in place of the organization's default. */
  granted: Partial<Limits>;
  /** Set by the member. Apart, so that it can't shield them from a default that is lowered later. */
  lowered: Partial<Limits>;
  creatorIds: string[];
}

/** A member's own limits, or those of someone whose limits their spending also counts against. */
export interface Budget {
  memberId: string;
  limits: Limits;
}

export function byLimit<T>(valueOf: (name: LimitName) => T): Record<LimitName, T> {
  return Object.fromEntries(limitNames.map((name) => [name, valueOf(name)])) as Record<LimitName, T>;
}

export function limitsUnder(defaults: Partial<Limits>, { granted, lowered }: StoredLimits): Limits {
  return byLimit((name) => Math.min(granted[name] ?? defaults[name] ?? Infinity, lowered[name] ?? Infinity));
}

export const tightestOf = (budgets: Pick<Budget, "limits">[]): Limits =>
  byLimit((name) => Math.min(...budgets.map(({ limits }) => limits[name])));

export const hasAny = (limits: Limits) => limitNames.some((name) => limits[name] !== Infinity);

export const describeLimits = (limits: Partial<Limits>) =>
  byLimit((name) => (limits[name] === Infinity ? null : (limits[name] ?? null)));

function parseRow(row?: SpendingLimit): StoredLimits {
  return {
    granted: JSON.parse(row?.granted ?? "{}") as Partial<Limits>,
    lowered: JSON.parse(row?.lowered ?? "{}") as Partial<Limits>,
    creatorIds: JSON.parse(row?.creatorIds ?? "[]") as string[],
  };
}

export interface LimitBook {
  defaults: Partial<Limits>;
  storedOf(subjectId: string): StoredLimits;
  /** The member's own comes first. */
  budgetsOf(memberId: string): Budget[];
  /** What binds the member. */
  limitsOf(memberId: string): Limits;
}

/** All that decides these members' limits. */
export async function loadLimits(
  rows: ScopedTransaction,
  organizationId: string,
  memberIds: string[],
): Promise<LimitBook> {
  const stored = new Map<string, StoredLimits>();
  async function load(ids: string[]): Promise<void> {
    const found = ids.length > 0 ? await rows.spendingLimit.findMany({ where: { subjectId: { in: ids } } }) : [];
    for (const row of found) stored.set(row.subjectId, parseRow(row));
  }
  await load([organizationId, ...memberIds]);
  await load([...new Set([...stored.values()].flatMap(({ creatorIds }) => creatorIds))]);

  const storedOf = (id: string) => stored.get(id) ?? parseRow();
  const defaults = storedOf(organizationId).granted;
  const budgetsOf = (id: string) =>
    [id, ...storedOf(id).creatorIds].map((memberId) => ({
      memberId,
      limits: limitsUnder(defaults, storedOf(memberId)),
    }));
  return { defaults, storedOf, budgetsOf, limitsOf: (id) => tightestOf(budgetsOf(id)) };
}

export async function saveLimits(
  rows: ScopedTransaction,
  organizationId: string,
  subjectId: string,
  { granted, lowered, creatorIds }: StoredLimits,
): Promise<void> {
  const data = {
    granted: JSON.stringify(granted),
    lowered: JSON.stringify(lowered),
    creatorIds: JSON.stringify(creatorIds),
  };
  await rows.spendingLimit.upsert({
    where: { subjectId },
    create: { subjectId, organizationId, ...data },
    update: data,
  });
}
