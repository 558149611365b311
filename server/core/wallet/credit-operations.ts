import { z } from "zod";
import { digest } from "@/server/platform/crypto/tokens";
import { creditsTally } from "@/server/platform/database/spending/moves";
import { ToolgateError } from "@/server/platform/errors";
import { requireManageable } from "../access/actions";
import type { Role } from "../identity/caller";
import { memberNotFound } from "../identity/load-callers";
import { idField, lineField, pageFields, pageOf, pageSummary, summarizePage } from "../operations/fields";
import { adds, defineOperation, type OperationContext } from "../operations/operation";
import { balanceOf, loadFigures } from "./balances";
import {
  balanceShape,
  limitsShape,
  managesSpending,
  memberInSight,
  otherMemberField,
  readsOwn,
  readsSpending,
  spentShape,
} from "./fields";
import { fundingMethods, methodsSetUp } from "./funding-operation";
import { walletLimits } from "./limits";
import { formatCents, toCents, toMicros } from "./money";
import { postFunds, requireRoomFor } from "./post-funds";
import { describeLimits, loadLimits } from "./spending-limits";

export const walletBalance = z.object({
  user_id: z.string(),
  ...balanceShape,
  formatted: z.string().describe("The balance in dollars."),
  has_wallet: z.boolean().describe("False until it is first funded."),
  funding_methods: z.array(z.enum(fundingMethods)).describe("Those of fund_agent_wallet that are set up."),
});

export async function readBalance(context: OperationContext, id: string): Promise<z.output<typeof walletBalance>> {
  const { balance_cents, held_cents, has_wallet } = (await loadFigures(context.rows, [id]))(id);
  const [formatted, funding_methods] = [formatCents(balance_cents), await methodsSetUp(context)];
  return { user_id: id, balance_cents, held_cents, formatted, has_wallet, funding_methods };
}

export const getWalletBalance = defineOperation({
  name: "get_wallet_balance",
  group: "wallet",
  description: "Get your credits, which pay for tools that have a price_per_call_cents.",
  route: "GET /wallet/balance",
  input: z.strictObject({ user_id: otherMemberField("spending:Read") }),
  output: walletBalance,
  ...readsOwn,
  run: async (context, { user_id }) => readBalance(context, await memberInSight(context, user_id)),
});

export const listWallets = defineOperation({
  name: "list_wallets",
  description: "List each member's credits, limits and spending. A removed member is listed while they have credits.",
  route: "GET /wallets",
  input: z.strictObject({
    query: lineField(200).toLowerCase().default("").describe("Part of a name or an email address."),
    ...pageFields(50, 200),
  }),
  output: z.object({
    wallets: z.array(
      limitsShape.extend({
        user_id: z.string(),
        name: z.string(),
        kind: z.string(),
        status: z.string(),
        ...balanceShape,
        ...spentShape,
        shares_limits: z.boolean().describe("Its spending also counts against its creator's limits."),
      }),
    ),
    totals: z.object(balanceShape).describe("Of all the organization's wallets."),
    ...pageSummary,
  }),
  ...readsSpending,
  async run({ rows, caller }, input) {
    const left = await rows.$queryRaw<{ id: string }[]>`
      SELECT "id" FROM "Member" JOIN "Tally" ON "memberId" = "id" AND "Tally"."name" = ${creditsTally}
      WHERE "Member"."organizationId" = ${caller.organization.id} AND "status" = 'removed' AND "micros" > 0`;
    const leftIds = new Set(left.map(({ id }) => id));
    const everyone = await rows.$queryRaw<Record<"id" | "name" | "kind" | "status" | "email", string>[]>`
      SELECT "id", "name", "kind", "status", COALESCE("email", '') AS "email" FROM "Member"
      WHERE "organizationId" = ${caller.organization.id} ORDER BY "createdAt", "id"`;
    // Matched here, since the two databases fold letter case differently.
    const matching = everyone
      .filter(({ id, status }) => status !== "removed" || leftIds.has(id))
      .filter(({ name, email }) => `${name}\n${email}`.toLowerCase().includes(input.query));
    const members = pageOf(matching, input);
    const ids = members.map(({ id }) => id);
    const [figuresOf, book] = [await loadFigures(rows, ids), await loadLimits(rows, caller.organization.id, ids)];
    const balances = await rows.tally.aggregate({ where: { name: creditsTally }, _sum: { micros: true } });
    const holds = await rows.hold.aggregate({ where: { kind: "charge" }, _sum: { micros: true } });
    return {
      wallets: members.map(({ id, name, kind, status }) => {
        const { has_wallet: _has, ...figures } = figuresOf(id);
        const shares_limits = book.storedOf(id).creatorIds.length > 0;
        return { user_id: id, name, kind, status, ...figures, ...describeLimits(book.limitsOf(id)), shares_limits };
      }),
      totals: { balance_cents: toCents(balances._sum.micros ?? 0), held_cents: toCents(holds._sum.micros ?? 0) },
      ...summarizePage(matching.length, input),
    };
  },
});

export const grantCredits = defineOperation({
  name: "grant_credits",
  description: "Give a member credits from the organization's budget, or take unspent ones back.",
  route: "POST /wallets/{user_id}/grants",
  input: z.strictObject({
    user_id: idField,
    amount_cents: z
      .int()
      .min(-walletLimits.amountCents)
      .max(walletLimits.amountCents)
      .refine((cents) => cents !== 0, "must not be 0")
      .describe("Below zero takes credits back."),
    note: lineField(200).optional().describe("Kept in the ledger."),
    request_id: lineField(200).optional().describe("A repeat with it grants nothing more."),
  }),
  output: z.object({ entry_id: z.string(), user_id: z.string(), balance_cents: balanceShape.balance_cents }),
  ...managesSpending,
  annotations: adds,
  run: (context, { user_id, amount_cents, note, request_id }) =>
    context.change([], async ({ rows, author, record }) => {
      const member = await rows.member.findUnique({ where: { id: user_id } });
      if (!member || (member.status === "removed" && amount_cents > 0)) throw memberNotFound(user_id);
      if (amount_cents < 0) requireManageable(author.member, { role: member.role as Role });
      const answer = async (entry_id: string) => ({
        entry_id,
        user_id,
        balance_cents: toCents(await balanceOf(rows, user_id)),
      });

      const targetId = request_id ? digest(`${author.member.id} ${request_id}`) : undefined;
      const earlier = targetId && (await rows.changeRecord.findFirst({ where: { type: "spending", targetId } }));
      if (earlier) {
        const first = JSON.parse(earlier.after as string) as { entry_id: string; amount_cents: number };
        if (earlier.subjectId === user_id && first.amount_cents === amount_cents) return answer(first.entry_id);
        const message = "That request_id was used for another member or amount. Give each grant a new one.";
        throw new ToolgateError("CONFLICT", message, { reason: "request_id_reused" });
      }

      if (amount_cents > 0) await requireRoomFor(rows, amount_cents);
      const entry_id = await postFunds(rows, {
        organizationId: author.organization.id,
        memberId: user_id,
        kind: amount_cents > 0 ? "grant" : "take_back",
        micros: toMicros(Math.abs(amount_cents)),
        authorId: author.member.id,
        note: note || undefined,
      });
      const name = `a grant of ${formatCents(amount_cents)} to ${member.name}`;
      record({ type: "spending", subjectId: user_id, targetId, after: { name, entry_id, amount_cents, note } });
      return answer(entry_id);
    }),
});
