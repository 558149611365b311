import {
  createSerializer,
  parseAsIsoDateTime,
  parseAsString,
  parseAsStringLiteral,
  type inferParserType,
} from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";
import type { Me } from "@/components/api/types";
import { logFilterParams } from "@/components/logs/log-params";

export const toolAccessParams = {
  /** Without it, the one that the other parameters speak of. */
  tab: parseAsStringLiteral(["service", "tool"]),
  service: logFilterParams.service,
  days: logFilterParams.days,
  from: logFilterParams.from,
  to: logFilterParams.to,
  tool: parseAsString.withDefault(""),
  at: parseAsIsoDateTime,
  show: parseAsStringLiteral(["allowed", "denied", "all"]).withDefault("allowed"),
  q: parseAsString.withDefault(""),
  page: pageParam,
};

type ToolAccessParams = inferParserType<typeof toolAccessParams>;

export const mayReviewServices = (me: Me) =>
  me.actions.includes("tool-permissions:Read") && me.actions.includes("audit:Read");

export function reviewTabOf(me: Me, { tab, tool }: ToolAccessParams) {
  return mayReviewServices(me) ? (tab ?? (tool ? "tool" : "service")) : "tool";
}

export function serviceAccessQuestion({ service, days, from, to, q }: ToolAccessParams) {
  const period = from || to ? { start_time: from || undefined, end_time: to || undefined } : { days };
  return { service, query: q, ...period };
}

export function serviceAccessInput(params: ToolAccessParams) {
  return { ...serviceAccessQuestion(params), ...pageInput(params.page) };
}

export function toolAccessQuestion({ tool, at, show, q }: ToolAccessParams) {
  return { tool_name: tool, at: at?.toISOString(), allowed: show === "all" ? undefined : show === "allowed", query: q };
}

export function toolAccessInput(params: ToolAccessParams) {
  return { ...toolAccessQuestion(params), ...pageInput(params.page) };
}

export function toolAccessHref(tool: string): string {
  return createSerializer(toolAccessParams)("/access", { tool });
}
