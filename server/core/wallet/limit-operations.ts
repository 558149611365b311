import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { findRefusal, requireAction, requireManageable } from "../access/actions";
import { escalation, type Guarded } from "../access/escalation-guard";
import { requireMember } from "../identity/load-callers";
import { listedOnlyWith } from "../operations/fields";
import { defineOperation, overwrites, type OperationContext } from "../operations/operation";
import { loadFigures } from "./balances";
import {
  limitEditFields,
  limitsShape,
  managesSpending,
  memberInSight,
  otherMemberField,
  readsOwn,
  readsSpending,
  spentShape,
} from "./fields";
import { formatCents } from "./money";
import { ceilingOf, requireWithin } from "./raising";
import { resetsOf } from "./refusals";
import {
  byLimit,
  describeLimits,
  hasAny,
  limitNames,
  limitsUnder,
  limitWords,
  loadLimits,
  saveLimits,
  type LimitName,
  type Limits,
  type StoredLimits,
} from "./spending-limits";

export const memberLimits = limitsShape.extend({
  user_id: z.string(),
  ...spentShape,
  day_resets_at: z.string(),
  month_resets_at: z.string(),
  counts_toward: z
    .array(z.object({ user_id: z.string(), name: z.string() }))
    .optional()
    .describe("An agent's creators, whose limits bind it too and are shared with it."),
});

export async function readLimits(
  { rows, caller }: OperationContext,
  id: string,
): Promise<z.output<typeof memberLimits>> {
  const now = new Date();
  const book = await loadLimits(rows, caller.organization.id, [id]);
  const { spent_today_cents, spent_this_month_cents } = (await loadFigures(rows, [id], now))(id);
  const { creatorIds } = book.storedOf(id);
  const creators =
    creatorIds.length > 0 ? await rows.member.findMany({ where: { id: { in: creatorIds } } }) : undefined;
  return {
    user_id: id,
    ...describeLimits(book.limitsOf(id)),
    spent_today_cents,
    spent_this_month_cents,
    day_resets_at: resetsOf(now).daily,
    month_resets_at: resetsOf(now).monthly,
    counts_toward: creators?.map(({ id, name }) => ({ user_id: id, name })),
  };
}

export const getSpendingLimits = defineOperation({
  name: "get_spending_limits",
  group: "wallet",
  description: "Get your limits per call, day and month, and what you have spent against them.",
  route: "GET /wallet/limits",
  input: z.strictObject({ user_id: otherMemberField("spending:Read") }),
  output: memberLimits,
  ...readsOwn,
  run: async (context, { user_id }) => readLimits(context, await memberInSight(context, user_id)),
});

type Edits = Partial<Record<LimitName, number | null>>;

/** Null takes a limit out. */
function withEdits(limits: Partial<Limits>, edits: Edits): Partial<Limits> {
  const edited = limitNames.map((name) => [name, edits[name] === undefined ? limits[name] : edits[name]] as const);
  return Object.fromEntries(edited.filter(([, cents]) => typeof cents === "number"));
}

function lowerOwn({ author }: Guarded, stored: StoredLimits, current: Limits, edits: Edits): StoredLimits {
  const raised = limitNames.find((name) => edits[name] !== undefined && (edits[name] ?? Infinity) > current[name]);
  if (!raised) return { ...stored, lowered: withEdits(stored.lowered, edits) };
  const problem = `That would raise your ${limitWords[raised]} spending limit, which is ${formatCents(current[raised])}.`;
  if (!findRefusal(author, managesSpending)) throw escalation(problem);
  const message = `${problem} You can only lower your own. Ask an admin to raise it.`;
  throw new ToolgateError("PERMISSION_DENIED", message, {
    reason: "raises_own_limit",
    required_action: "spending:Manage",
  });
}

/** What an admin sets takes the place of what the member lowered it to. */
function grant(stored: StoredLimits, edits: Edits): StoredLimits {
  const cleared = byLimit((name) => (edits[name] === undefined ? undefined : null));
  return { ...stored, granted: withEdits(stored.granted, edits), lowered: withEdits(stored.lowered, cleared) };
}

async function changeLimits(guarded: Guarded, id: string, edits: Edits, getsOwnBudget: boolean): Promise<void> {
  const { rows, author, record } = guarded;
  const isOwn = id === author.member.id;
  if (!isOwn || getsOwnBudget) requireAction(author, "spending:Manage");
  const { member } = isOwn ? author : await requireMember(rows, id);
  requireManageable(author.member, member);
  const book = await loadLimits(rows, author.organization.id, [id]);
  const before = book.storedOf(id);
  const mayRaise = !isOwn || (author.member.role === "owner" && !findRefusal(author, managesSpending));
  const after = mayRaise ? grant(before, edits) : lowerOwn(guarded, before, book.limitsOf(id), edits);

  const ceiling = await ceilingOf(guarded);
  const describe = (stored: StoredLimits) => limitsUnder(book.defaults, stored);
  requireWithin(ceiling, `${member.name}'s`, describe(after), describe(before));
  if (getsOwnBudget && before.creatorIds.length > 0) {
    if (hasAny(ceiling))
      throw escalation(`With a budget of its own, ${member.name} could spend on top of your limits.`);
    after.creatorIds = [];
  }
  if (isDeepStrictEqual(before, after)) return;
  await saveLimits(rows, author.organization.id, id, after);
  const [was, is] = [before, after].map((stored) => ({
    name: `the spending limits of ${member.name}`,
    ...describeLimits(describe(stored)),
    counts_toward: stored.creatorIds,
  }));
  record({ type: "spending", subjectId: id, before: was, after: is });
}

export const updateSpendingLimits = defineOperation({
  name: "update_spending_limits",
  group: "wallet",
  description: "Lower your spending limits. Only an admin can raise one again, or remove it with null.",
  route: "PATCH /wallet/limits",
  input: z.strictObject({
    ...limitEditFields,
    user_id: otherMemberField("spending:Manage"),
    own_budget: z
      .boolean()
      .optional()
      .describe("Stops an agent sharing its creator's limits.")
      .register(listedOnlyWith, { action: "spending:Manage" }),
  }),
  output: memberLimits.extend({ warning: z.string().optional() }),
  scope: "tasks:create",
  action: null,
  annotations: overwrites,
  async run(context, { user_id = context.caller.member.id, own_budget = false, ...edits }) {
    await context.change(["wallet"], (guarded) => changeLimits(guarded, user_id, edits, own_budget));
    const limits = await readLimits(context, user_id);
    const bound = limitNames.find((name) => edits[name] !== undefined && edits[name] !== limits[name]);
    const cause = limits.counts_toward ? "its creator's limit, until own_budget is set" : "the organization's default";
    return { ...limits, warning: bound && `The ${limitWords[bound]} limit is still bound by ${cause}.` };
  },
});

export const getDefaultSpendingLimits = defineOperation({
  name: "get_default_spending_limits",
  description: "Get the spending limits that each member has unless an admin has set theirs.",
  route: "GET /spending/default-limits",
  input: z.strictObject({}),
  output: limitsShape,
  ...readsSpending,
  run: async ({ rows, caller }) => describeLimits((await loadLimits(rows, caller.organization.id, [])).defaults),
});

export const setDefaultSpendingLimits = defineOperation({
  name: "set_default_spending_limits",
  description:
    "Set the spending limits that each member has unless an admin has set theirs. What you leave out stays; null removes one.",
  route: "PATCH /spending/default-limits",
  input: z.strictObject(limitEditFields),
  output: limitsShape,
  ...managesSpending,
  run: (context, edits) =>
    context.change(["wallet"], async (guarded) => {
      const { rows, author, record } = guarded;
      const { id } = author.organization;
      const before = (await loadLimits(rows, id, [])).storedOf(id);
      const after = grant(before, edits);
      const [was, is] = [limitsUnder({}, before), limitsUnder({}, after)];
      requireWithin(await ceilingOf(guarded), "The default", is, was);
      if (!isDeepStrictEqual(was, is)) {
        await saveLimits(rows, id, id, after);
        const named = (limits: Limits) => ({ name: "the default spending limits", ...describeLimits(limits) });
        record({ type: "spending", subjectId: id, before: named(was), after: named(is) });
      }
      return describeLimits(is);
    }),
});
