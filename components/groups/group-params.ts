import { parseAsString } from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";

export const groupListParams = { q: parseAsString.withDefault(""), page: pageParam };

export function groupListInput({ q, page }: { q: string; page: number }) {
  return { query: q, ...pageInput(page) };
}
