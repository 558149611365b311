"use client";

import { skipToken, useQuery } from "@tanstack/react-query";
import { ScanSearch } from "lucide-react";
import { useQueryStates } from "nuqs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC, useTRPCClient } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { PeriodFilter } from "@/components/logs/period-filter";
import { useServiceSource } from "@/components/pickers/option-sources";
import { Picker } from "@/components/pickers/picker";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Toolbar } from "@/components/ui/page";
import { SearchInput } from "@/components/ui/search-input";
import { useDebounced } from "@/components/ui/use-debounced";
import { ExportAccessButton } from "./export-button";
import { orAsTyped } from "./or-as-typed";
import { ServiceAccessTable } from "./service-access-table";
import { serviceAccessInput, serviceAccessQuestion, toolAccessParams } from "./tool-access-params";

export function ServiceTab() {
  const t = useT();
  const client = useTRPCClient();
  const source = orAsTyped(useServiceSource(), t("No service has this name today."));
  const [params, setParams] = useQueryStates(toolAccessParams);
  const { service, q } = params;
  const filter = (change: { [Name in keyof typeof params]?: (typeof params)[Name] | null }) =>
    void setParams({ ...change, page: null }, { history: "replace" });
  const input = serviceAccessInput({ ...params, q: useDebounced(q) });
  const review = useQuery(
    useTRPC().review_service_access.queryOptions(service ? input : skipToken, {
      // One service's answer must never stand in for another's while that loads.
      placeholderData: (previous) => (previous?.service === service ? previous : undefined),
    }),
  );
  const lastWeek = (
    <Button onClick={() => filter({ days: null, from: null, to: null })}>{t("Show the last 7 days")}</Button>
  );

  return (
    <>
      <Toolbar>
        <Picker label={t("Service")} source={source} onPick={({ id }) => filter({ service: id })}>
          {service || t("Choose a service")}
        </Picker>
        <PeriodFilter
          filters={params}
          period={review.data?.period}
          onChange={({ days, from, to }) => filter({ days, from, to })}
        />
        {service && (
          <>
            <SearchInput label={t("Search by name or email")} value={q} onChange={(text) => filter({ q: text })} />
            <ExportAccessButton read={() => client.export_service_access.query(serviceAccessQuestion(params))} />
          </>
        )}
      </Toolbar>
      {service ? (
        <QueryView query={review} errorAction={params.from || params.to ? lastWeek : undefined}>
          {(loaded) => <ServiceAccessTable review={loaded} onClear={q ? () => filter({ q: null }) : undefined} />}
        </QueryView>
      ) : (
        <div className="rounded-lg border">
          <EmptyState icon={ScanSearch} title={t("Choose a service")}>
            {t("You will see who could use it at any time in the period, by which rule, and who did.")}
          </EmptyState>
        </div>
      )}
    </>
  );
}
