"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Plug } from "lucide-react";
import { useQueryState } from "nuqs";
import { pageInput, pageParam } from "@/components/api/paging";
import { PastLastPage } from "@/components/api/past-last-page";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { serviceHref } from "@/components/services/service-params";
import { ButtonLink } from "@/components/ui/button";
import { DataTable, type Column } from "@/components/ui/data-table";
import { EmptyState } from "@/components/ui/empty-state";
import { Section } from "@/components/ui/page";

export type PaidService = Outputs["list_paid_services"]["services"][number];

const columns = (t: Translate): Column<PaidService>[] => [
  { header: t("Service"), cell: (row) => row.service },
  { header: t("Payee"), show: "medium", muted: true, cell: (row) => row.pay_to ?? t("Any that it names") },
  {
    ...{ header: t("Highest price"), width: "w-44", align: "right" },
    cell: (row) => (row.has_moved ? t("Unpaid since it moved") : `$${row.max_price_usdc}`),
  },
];

export function PaidServices() {
  const t = useT();
  const [page] = useQueryState("page", pageParam);
  const query = useQuery(
    useTRPC().list_paid_services.queryOptions(pageInput(page), { placeholderData: keepPreviousData }),
  );
  return (
    <Section title={t("Services that it pays")}>
      <QueryView query={query}>
        {({ services, total }) => (
          <DataTable
            label={t("Paid services")}
            rows={services}
            rowId={(row) => row.service}
            rowHref={(row) => serviceHref(row.service, "settings")}
            columns={columns(t)}
            empty={
              total > 0 ? (
                <PastLastPage />
              ) : (
                <EmptyState
                  icon={Plug}
                  title={t("No service is paid")}
                  action={<ButtonLink href="/services">{t("Go to services")}</ButtonLink>}
                >
                  {t("Turn on x402 payments under a service's Settings.")}
                </EmptyState>
              )
            }
            footer={<UrlPager total={total} />}
          />
        )}
      </QueryView>
    </Section>
  );
}
