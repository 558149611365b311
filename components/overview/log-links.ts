import { logsHref, type LogFilters } from "@/components/logs/log-params";
import type { OverviewFilters } from "./overview-params";
import type { Span } from "./span-labels";

/** The address of the calls behind a mark. */
export type LogLink = (span: Span, filters?: Partial<LogFilters>) => string;

/** Links name their exact span, so the log shows the calls that were counted, however much later it is opened. */
export function logLinkUnder({ scope, service, member }: Partial<OverviewFilters>): LogLink {
  return ({ start_time, end_time }, filters) =>
    logsHref({ kind: "tools", scope, service, member, from: start_time, to: end_time, ...filters });
}
