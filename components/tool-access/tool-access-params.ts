import {
  createSerializer,
  parseAsIsoDateTime,
  parseAsString,
  parseAsStringLiteral,
  type inferParserType,
} from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";

export const toolAccessParams = {
  tool: parseAsString.withDefault(""),
  at: parseAsIsoDateTime,
  show: parseAsStringLiteral(["allowed", "denied", "all"]).withDefault("allowed"),
  q: parseAsString.withDefault(""),
  page: pageParam,
};

type ToolAccessParams = inferParserType<typeof toolAccessParams>;

export function toolAccessQuestion({ tool, at, show, q }: ToolAccessParams) {
  return { tool_name: tool, at: at?.toISOString(), allowed: show === "all" ? undefined : show === "allowed", query: q };
}

export function toolAccessInput(params: ToolAccessParams) {
  return { ...toolAccessQuestion(params), ...pageInput(params.page) };
}

export function toolAccessHref(tool: string): string {
  return createSerializer(toolAccessParams)("/access", { tool });
}
