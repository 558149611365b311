import { requireAction } from "../access/actions";
import { escalation, type Guarded } from "../access/escalation-guard";
import { principalsOf } from "../access/principals";
import type { Caller, Member } from "../identity/caller";
import { formatCents } from "./money";
import {
  byLimit,
  describeLimits,
  hasAny,
  limitNames,
  limitWords,
  loadLimits,
  saveLimits,
  tightestOf,
  type Limits,
} from "./spending-limits";

// Nobody but an owner can loosen their own spending limits, by any road.

type Author = Pick<Guarded, "rows" | "author">;

const none = byLimit(() => Infinity);

/** The most that the author can hand out: their own limits, and those of whoever may be acting through them. */
export async function ceilingOf({ rows, author }: Author): Promise<Limits> {
  if (author.member.role === "owner") return none;
  const where = { id: { in: await principalsOf(rows, author) }, role: { not: "owner" } };
  const principals = where.id.in.length > 0 ? await rows.member.findMany({ where, select: { id: true } }) : [];
  const ids = [author.member.id, ...principals.map(({ id }) => id)];
  const book = await loadLimits(rows, author.organization.id, ids);
  return tightestOf(ids.flatMap((id) => book.budgetsOf(id)));
}

/** `whose` starts the refusal's subject: "Ada's". */
export function requireWithin(ceiling: Limits, whose: string, after: Limits, before?: Limits): void {
  const name = limitNames.find((one) => after[one] > ceiling[one] && after[one] > (before?.[one] ?? 0));
  if (name)
    throw escalation(
      `${whose} ${limitWords[name]} spending limit would be above yours, ${formatCents(ceiling[name])}.`,
    );
}

/** For handing out a way to act as `holder`. */
export async function requireNoMoreSpending(guarded: Author, { member }: Caller): Promise<void> {
  const ceiling = await ceilingOf(guarded);
  if (!hasAny(ceiling)) return;
  const book = await loadLimits(guarded.rows, guarded.author.organization.id, [member.id]);
  requireWithin(ceiling, `${member.name}'s`, book.limitsOf(member.id));
}

export async function requireMayReprice(guarded: Author, toolName: string, before = 0, after = 0): Promise<void> {
  if (before === after) return;
  requireAction(guarded.author, "spending:Manage");
  if (after < before && hasAny(await ceilingOf(guarded)))
    throw escalation(`A lower price for \`${toolName}\` would get around your spending limits.`);
}

/**
 * Whoever creates a member holds its key or its link. A person starts with copies of their limits. An agent spends from
 * the same ones, since any number of agents with copies would multiply them. Answers how many limits it got.
 */
export async function inheritSpendingLimits(
  guarded: Guarded,
  heir: Pick<Member, "id" | "kind" | "name">,
): Promise<number> {
  const { rows, author, record } = guarded;
  const ceiling = await ceilingOf(guarded);
  if (!hasAny(ceiling)) return 0;
  const organizationId = author.organization.id;
  const book = await loadLimits(rows, organizationId, [author.member.id, heir.id]);
  const stored = book.storedOf(heir.id);
  const shared = heir.kind === "agent" ? book.budgetsOf(author.member.id).filter(({ limits }) => hasAny(limits)) : [];
  const before = book.limitsOf(heir.id);
  const bound = tightestOf([{ limits: before }, ...shared]);
  const copied = limitNames.filter((name) => ceiling[name] < bound[name]);
  if (shared.length + copied.length === 0) return 0;

  const lowered = { ...stored.lowered, ...Object.fromEntries(copied.map((name) => [name, ceiling[name]])) };
  const creatorIds = shared.map(({ memberId }) => memberId);
  await saveLimits(rows, organizationId, heir.id, { ...stored, lowered, creatorIds });
  const after = describeLimits(tightestOf([{ limits: bound }, { limits: ceiling }]));
  record({
    type: "spending",
    subjectId: heir.id,
    after: { name: `the spending limits of ${heir.name}`, ...after, counts_toward: creatorIds },
  });
  return limitNames.filter((name) => ceiling[name] !== Infinity).length;
}
