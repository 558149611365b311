import {
  createSerializer,
  parseAsNumberLiteral,
  parseAsString,
  parseAsStringLiteral,
  type inferParserType,
} from "nuqs/server";
import { pageInput, pageParam, pageSize } from "@/components/api/paging";
import type { Me, Outputs } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";

export type LedgerEntry = Outputs["list_ledger_entries"]["entries"][number];

export const entryLabels: Record<LedgerEntry["kind"], Message> = {
  grant: msg("Granted|credits"),
  take_back: msg("Taken back"),
  card: msg("Paid by card"),
  charge: msg("Tool's price"),
  payment: msg("x402 payment"),
};

export const periodsInDays = [7, 30, 90] as const;

const text = parseAsString.withDefault("");

export const spendingParams = {
  tab: parseAsStringLiteral(["spend", "ledger", "wallets", "prices", "funding"]).withDefault("spend"),
  days: parseAsNumberLiteral(periodsInDays).withDefault(30),
  member: text,
  tool: text,
  kind: parseAsStringLiteral(Object.keys(entryLabels) as LedgerEntry["kind"][]),
  cursor: parseAsString.withOptions({ history: "push" }),
  q: text,
  page: pageParam,
  /** Where Stripe sends the browser back to. */
  checkout: parseAsStringLiteral(["paid", "cancelled"]),
};

export type SpendingParams = inferParserType<typeof spendingParams>;

export const spendingHref = (params: Partial<SpendingParams>) => createSerializer(spendingParams)("/spending", params);

export const seesAllSpending = (me: Me) => me.actions.includes("spending:Read");

/** A link made for an admin shows a member their own part of it. */
export const tabOf = (me: Me, tab: SpendingParams["tab"]) => (seesAllSpending(me) || tab === "ledger" ? tab : "spend");

const memberOf = (me: Me, member: string) => (seesAllSpending(me) && member) || undefined;

export const spendInput = (me: Me, { days, member, tool }: SpendingParams) => ({
  days,
  user_id: memberOf(me, member),
  tool_name: tool || undefined,
});

export const ledgerInput = (me: Me, { member, kind, cursor }: SpendingParams) => ({
  user_id: memberOf(me, member),
  kind: kind ?? undefined,
  cursor: cursor ?? undefined,
  limit: pageSize,
});

export const walletsInput = (q: string, page: number) => ({ query: q.trim() || undefined, ...pageInput(page) });
