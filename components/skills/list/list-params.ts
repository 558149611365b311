import { parseAsString, parseAsStringLiteral, type inferParserType } from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";

export const skillListParams = {
  q: parseAsString.withDefault(""),
  source: parseAsStringLiteral(["all", "mine", "others", "elsewhere"]).withDefault("all"),
  visibility: parseAsStringLiteral(["private", "shared", "internal", "public"]),
  owner: parseAsString,
  sort: parseAsStringLiteral(["updated", "name", "most_used"]),
  page: pageParam,
};

export function skillListInput({ q, source, visibility, owner, sort, page }: inferParserType<typeof skillListParams>) {
  return {
    query: q,
    source,
    ...(visibility && { visibility }),
    ...(owner && { owner_id: owner }),
    ...(sort && { sort }),
    ...pageInput(page),
  };
}
