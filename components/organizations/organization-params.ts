import { parseAsString, parseAsStringLiteral, type inferParserType } from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";
import { planNames } from "@/components/plans/plan-names";

export const organizationListParams = {
  q: parseAsString.withDefault(""),
  plan: parseAsStringLiteral(["any", ...planNames] as const).withDefault("any"),
  page: pageParam,
};

export function organizationListInput({ q, plan, page }: inferParserType<typeof organizationListParams>) {
  return { query: q, plan: plan === "any" ? undefined : plan, ...pageInput(page) };
}
