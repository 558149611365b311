import { parseAsString, type inferParserType } from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";

export const appListParams = { page: pageParam, member: parseAsString };

export function appListInput({ page, member }: inferParserType<typeof appListParams>) {
  return { user_id: member ?? undefined, ...pageInput(page) };
}
