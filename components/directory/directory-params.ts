import { parseAsString, parseAsStringLiteral } from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";

export const directoryParams = {
  source: parseAsStringLiteral(["vendors", "registry", "apis"]).withDefault("vendors"),
  q: parseAsString.withDefault(""),
  page: pageParam,
  cursor: parseAsString.withOptions({ history: "push", scroll: true }),
};

export const registryInput = (query: string, cursor: string | null) => ({ query, cursor: cursor ?? undefined });

export const apiListInput = (query: string, page: number) => ({ query, ...pageInput(page) });
