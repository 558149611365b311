import { parseAsStringLiteral, type inferParserType } from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";

export const searchQualityParams = {
  tab: parseAsStringLiteral(["misses", "meaning", "learning"]).withDefault("misses").withOptions({ history: "push" }),
  state: parseAsStringLiteral(["open", "dismissed"]).withDefault("open"),
  sort: parseAsStringLiteral(["members", "recent"]).withDefault("members"),
  page: pageParam,
};

export function missesInput({ state, sort, page }: inferParserType<typeof searchQualityParams>) {
  return { state, sort, ...pageInput(page) };
}
