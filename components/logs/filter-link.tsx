"use client";

import { useQueryStates } from "nuqs";
import type { ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { TextLink } from "@/components/ui/text-link";
import { logFilterParams, logsHref, type LogFilters } from "./log-params";

const { days, from, to } = logFilterParams;
const periodParams = { days, from, to };

/** Leads to all the calls that share one fact, in the period on show. */
export function FilterLink({ filters, children }: { filters: Partial<LogFilters>; children: ReactNode }) {
  const t = useT();
  const [period] = useQueryStates(periodParams);
  return (
    <TextLink href={logsHref({ ...period, ...filters })} title={t("Show all such calls")}>
      {children}
    </TextLink>
  );
}
