"use client";

import { useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { TextLink } from "@/components/ui/text-link";
import { logFilterParams, logsHref, type LogFilters } from "./log-params";

const { days, from, to } = logFilterParams;
const periodParams = { days, from, to };

/** Leads to all the calls that share one fact, in the period on show. */
export function FilterLink({ filters, children }: { filters: Partial<LogFilters>; children: ReactNode }) {
  const [period] = useQueryStates(periodParams);
  return (
    <TextLink href={logsHref({ ...period, ...filters })} title="Show all such calls">
      {children}
    </TextLink>
  );
}
