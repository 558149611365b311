"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Tag } from "lucide-react";
import { useQueryState } from "nuqs";
import { useState, type ComponentProps } from "react";
import { pageInput, pageParam } from "@/components/api/paging";
import { PastLastPage } from "@/components/api/past-last-page";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { DataTable, type Column } from "@/components/ui/data-table";
import { EmptyState } from "@/components/ui/empty-state";
import { Section } from "@/components/ui/page";
import { formatCents } from "@/server/core/wallet/money";
import { PriceDialog } from "./tool-price";

type Price = Outputs["list_tool_prices"]["prices"][number];

const columns = (t: Translate): Column<Price>[] => [
  { header: t("Tool"), cell: (row) => <code className="text-xs">{row.tool_name}</code> },
  { header: t("Service"), show: "medium", muted: true, cell: (row) => row.service },
  { header: t("Per call"), width: "w-28", align: "right", cell: (row) => formatCents(row.price_per_call_cents) },
];

export function PricesTab() {
  const t = useT();
  const mayManage = useViewer().may("spending:Manage");
  const [page] = useQueryState("page", pageParam);
  const query = useQuery(
    useTRPC().list_tool_prices.queryOptions(pageInput(page), { placeholderData: keepPreviousData }),
  );
  const [dialog, setDialog] = useState<Pick<ComponentProps<typeof PriceDialog>, "tool">>();
  return (
    <Section
      title={t("Priced tools")}
      action={mayManage && <Button onClick={() => setDialog({})}>{t("Price a tool")}</Button>}
    >
      <QueryView query={query}>
        {({ prices, total }) => (
          <DataTable
            label={t("Prices")}
            rows={prices}
            rowId={(row) => row.tool_name}
            columns={columns(t)}
            onOpen={mayManage ? (row) => setDialog({ tool: { ...row, name: row.tool_name } }) : undefined}
            empty={
              total > 0 ? (
                <PastLastPage />
              ) : (
                <EmptyState icon={Tag} title={t("Every tool is free")}>
                  {t("Give a tool a price, and each call takes it from the caller's credits.")}
                </EmptyState>
              )
            }
            footer={<UrlPager total={total} />}
          />
        )}
      </QueryView>
      {dialog && <PriceDialog {...dialog} onClose={() => setDialog(undefined)} />}
    </Section>
  );
}
