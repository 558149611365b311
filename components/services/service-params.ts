import { createSerializer, parseAsString, parseAsStringLiteral } from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";
import type { Me } from "@/components/api/types";

export const serviceListParams = { page: pageParam };

export const serviceParams = {
  tab: parseAsStringLiteral(["tools", "settings"]).withDefault("tools"),
  q: parseAsString.withDefault(""),
  page: pageParam,
  peek: parseAsString,
};

/** Those who may read every service also see the ones that are disabled, or denied to them. */
export function catalogScope(me: Me) {
  return { include_denied: me.actions.includes("services:Read") };
}

export function serviceListInput(me: Me, page: number) {
  return { ...catalogScope(me), ...pageInput(page) };
}

/** For pickers and filters. */
export function serviceChoicesInput(me: Me) {
  return { ...catalogScope(me), limit: 500 };
}

export function toolListInput(me: Me, service: string, page: number, query = "") {
  return { service, query, ...catalogScope(me), ...pageInput(page) };
}

export function toolSearchInput(service: string, query: string, page: number) {
  return { service, query, schema_limit: 0, ...pageInput(page) };
}

export function toolHref(service: string, tool: string): string {
  return createSerializer(serviceParams)(`/services/${service}`, { q: tool, peek: tool });
}
