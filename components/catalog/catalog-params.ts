import { parseAsBoolean, parseAsNumberLiteral, parseAsString, type inferParserType } from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";
import type { Me } from "@/components/api/types";

export const successRates = [0, 0.8, 0.9, 0.99] as const;

export const catalogParams = {
  q: parseAsString.withDefault(""),
  service: parseAsString.withDefault(""),
  ready: parseAsBoolean.withDefault(false),
  min_rate: parseAsNumberLiteral(successRates).withDefault(0),
  /** Search as this member. */
  member: parseAsString.withDefault(""),
  page: pageParam,
};

export const searchesAsOthers = (me: Me) =>
  me.actions.includes("tool-permissions:Read") && me.actions.includes("members:Read");

export function catalogInput({ q, service, ready, min_rate, member, page }: inferParserType<typeof catalogParams>) {
  return {
    query: q.trim(),
    service,
    ready_only: ready,
    min_success_rate: min_rate,
    user_id: member || undefined,
    detail: "full",
    ...pageInput(page),
  } as const;
}
