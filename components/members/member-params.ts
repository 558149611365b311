import { parseAsString, parseAsStringLiteral } from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";

export const memberListParams = { page: pageParam };

export const memberParams = {
  tab: parseAsStringLiteral(["access", "keys"]).withDefault("access"),
  /** Shows this service's tools in place of the services. */
  service: parseAsString.withDefault("").withOptions({ history: "push" }),
  q: parseAsString.withDefault(""),
  page: pageParam,
};

/** For pickers and filters. */
export const memberChoicesInput = { limit: 200 };

export function accessInput(userId: string, { service, q, page }: { service: string; q: string; page: number }) {
  return { target_user_id: userId, service, query: q, ...pageInput(page) };
}
