import { createParser, parseAsString, type inferParserType } from "nuqs/server";
import type { Me, Outputs } from "@/components/api/types";
import { logFilterParams, logScope } from "@/components/logs/log-params";
import { readTimeZone } from "./time-zone";

export type Overview = Outputs["get_overview"];

const { days, scope, service, member } = logFilterParams;

export const overviewParams = {
  days,
  scope,
  service,
  member,
  /** Without it, the viewer's own. */
  zone: createParser({ parse: readTimeZone, serialize: parseAsString.serialize }),
};

export type OverviewFilters = inferParserType<typeof overviewParams>;

const rowsInRanking = 6;

/** Only services' tools: an agent's searches and a person's own visits to the log would drown them. */
export function overviewInput(me: Me, filters: Partial<OverviewFilters>, ownZone = "UTC") {
  return {
    kind: "tools",
    days: filters.days,
    scope: filters.scope ?? logScope(me),
    service: filters.service || undefined,
    user_id: filters.member || undefined,
    timezone: filters.zone ?? ownZone,
    top: rowsInRanking,
  } as const;
}

export const overviewPollMs = 15_000;
