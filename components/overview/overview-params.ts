import { createParser, parseAsString, type inferParserType } from "nuqs/server";
import type { Me, Outputs } from "@/components/api/types";
import { logFilterInput, logFilterParams } from "@/components/logs/log-params";
import { readTimeZone } from "./time-zone";

export type Overview = Outputs["get_overview"];

export const overviewParams = {
  days: logFilterParams.days,
  scope: logFilterParams.scope,
  service: logFilterParams.service,
  member: logFilterParams.member,
  /** Without it, the viewer's own. */
  zone: createParser({ parse: readTimeZone, serialize: parseAsString.serialize }),
};

export type OverviewFilters = inferParserType<typeof overviewParams>;

const rowsInRanking = 6;

/** Only services' tools: an agent's searches and a person's own visits to the log would drown them. */
export function overviewInput(me: Me, filters: Partial<OverviewFilters>, ownZone = "UTC") {
  const { scope, service, user_id } = logFilterInput(me, filters);
  return {
    kind: "tools",
    days: filters.days,
    scope,
    service,
    user_id,
    timezone: filters.zone ?? ownZone,
    top: rowsInRanking,
  } as const;
}

export const overviewPollMs = 15_000;
