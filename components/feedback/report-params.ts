import { createSerializer, parseAsString, parseAsStringLiteral, type inferParserType } from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";

export const reportParams = {
  status: parseAsStringLiteral(["open", "resolved", "dismissed", "all"]).withDefault("open"),
  tool: parseAsString,
  page: pageParam,
  peek: parseAsString,
};
type ReportParams = inferParserType<typeof reportParams>;

export const reportsInput = ({ status, tool, page }: ReportParams) => ({
  status,
  tool_name: tool?.trim() || undefined,
  ...pageInput(page),
});

export const reportsHref = (params: Partial<ReportParams>) => createSerializer(reportParams)("/reports", params);

export const ratingsInPage = 10;

export const ratingsInput = (tool_name: string, page = 1) => ({
  tool_name,
  limit: ratingsInPage,
  offset: (page - 1) * ratingsInPage,
});
