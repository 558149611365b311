import { parseAsString, parseAsStringLiteral } from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";

export const accessParams = {
  /** Shows this service's tools in place of the services. */
  service: parseAsString.withDefault("").withOptions({ history: "push" }),
  list: parseAsStringLiteral(["services", "tools"]).withDefault("services"),
  q: parseAsString.withDefault(""),
  page: pageParam,
};

/** The most rows that the server lists, or changes, at once. */
export const maxBatchSize = 500;

/** Tabs share the address, and one's filters mean nothing in the next. */
export const clearedTabParams = { service: null, list: null, q: null, page: null };

export function accessInput(
  subjectId: string,
  { service, list, q, page }: { service: string; list: string; q: string; page: number },
) {
  return { target_user_id: subjectId, service, all_tools: list === "tools", query: q, ...pageInput(page) };
}

/** Finds the open service's own row, among those whose names contain its name. */
export function serviceRowInput(subjectId: string, service: string) {
  return { target_user_id: subjectId, query: service, limit: maxBatchSize };
}
