import {
  createSerializer,
  parseAsBoolean,
  parseAsString,
  parseAsStringLiteral,
  type inferParserType,
} from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";
import type { Me } from "@/components/api/types";

export const serviceListParams = {
  kind: parseAsStringLiteral(["all", "added", "builtin"]).withDefault("all"),
  page: pageParam,
};

export const serviceParams = {
  tab: parseAsStringLiteral(["tools", "policy", "changes", "defaults", "health", "settings"]).withDefault("tools"),
  q: parseAsString.withDefault(""),
  page: pageParam,
  peek: parseAsString,
  dismissed: parseAsBoolean.withDefault(false),
};

/** Those who may read every service also see the ones that are disabled, or denied to them. */
export function catalogScope(me: Me) {
  return { include_denied: me.actions.includes("services:Read") };
}

export function serviceListInput(me: Me, { kind, page }: inferParserType<typeof serviceListParams>) {
  return { ...catalogScope(me), kind: kind === "all" ? undefined : kind, ...pageInput(page) };
}

/** For pickers and filters. */
export function serviceChoicesInput(me: Me) {
  return { ...catalogScope(me), limit: 500 };
}

export function toolListInput(me: Me, service: string, page: number, query = "") {
  return { service, query, ...catalogScope(me), ...pageInput(page) };
}

export function toolSearchInput(service: string, query: string, page: number) {
  return { service, query, schema_limit: 0, detail: "full", ...pageInput(page) } as const;
}

export const changesPerPage = 20;

export function changeListInput(service: string, dismissed: boolean, page: number) {
  return { service, dismissed, limit: changesPerPage, offset: (page - 1) * changesPerPage };
}

export function serviceHref(service: string, tab?: inferParserType<typeof serviceParams.tab>): string {
  return createSerializer(serviceParams)(`/services/${service}`, { tab });
}
