"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Blocks, Compass, Plus } from "lucide-react";
import { useQueryStates } from "nuqs";
import { AddServiceDialog } from "@/components/add-service/add-service-dialog";
import { useOpenAdded } from "@/components/add-service/use-open-added";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { ServiceRow } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { ServiceLogo } from "@/components/logos/service-logo";
import { useViewer } from "@/components/shell/viewer";
import { Button, ButtonLink } from "@/components/ui/button";
import type { Column } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { Page } from "@/components/ui/page";
import { PeekTable } from "@/components/ui/peek-table";
import { Segmented } from "@/components/ui/segmented";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { useCreateDialog } from "@/components/ui/use-create-dialog";
import { PendingChangesLink } from "./pending-changes-link";
import { defaultAccessLabels, kindLabel, ServiceStatus } from "./service-labels";
import { serviceListInput, serviceListParams } from "./service-params";
import { ServicePeek } from "./service-peek";

const columns = (t: Translate): Column<ServiceRow>[] => [
  {
    header: t("Service"),
    cell: ({ name, display_name }) => (
      <span className="flex items-center gap-2">
        <ServiceLogo name={name} size="small" />
        <span className="truncate">
          <span className="font-medium">{name}</span>
          {display_name !== name && <span className="ml-2 text-muted @max-md:hidden">{display_name}</span>}
        </span>
      </span>
    ),
  },
  { header: t("Kind"), width: "w-32", show: "wide", muted: true, cell: (service) => kindLabel(t, service.kind) },
  {
    header: t("Who may use it"),
    width: "w-32",
    show: "wide",
    muted: true,
    cell: (service) => t(defaultAccessLabels[service.default_access]),
  },
  {
    header: t("Tools"),
    width: "w-16",
    show: "medium",
    align: "right",
    cell: (service) => t.number(service.tool_count),
  },
  {
    header: t("Status"),
    width: "w-46 @3xl:w-52",
    align: "right",
    cell: (service) => (
      <span className="flex flex-wrap justify-end gap-1 py-1">
        <PendingChangesLink service={service} />
        <ServiceStatus {...service} />
      </span>
    ),
  },
];

const kinds = (t: Translate) =>
  [
    { value: "all", label: t("All") },
    { value: "added", label: t("Added") },
    { value: "builtin", label: t("Built in") },
  ] as const;

export function ServicesView() {
  const t = useT();
  const trpc = useTRPC();
  const openAdded = useOpenAdded("replace");
  const { me, may } = useViewer();
  const dialog = useCreateDialog();
  const [params, setParams] = useQueryStates(serviceListParams);
  const list = useQuery(
    trpc.list_services.queryOptions(serviceListInput(me, params), { placeholderData: keepPreviousData }),
  );

  const addButton = may("services:Manage") && (
    <Button variant="primary" icon={Plus} onClick={dialog.open}>
      {t("Add service")}
    </Button>
  );
  const noServices = (
    <EmptyState
      icon={Blocks}
      title={params.kind === "added" ? t("No services added yet") : t("No services yet")}
      action={addButton}
    >
      {addButton
        ? t("Add an MCP server or any API, and its tools become available to your agents.")
        : t("Ask an admin to grant you a service.")}
    </EmptyState>
  );

  return (
    <Page
      title={t("Services")}
      description={t("The MCP servers and APIs whose tools your agents can use.")}
      actions={
        addButton && (
          <>
            <ButtonLink href="/directory" icon={Compass}>
              {t("Directory")}
            </ButtonLink>
            {list.data?.total !== 0 && addButton}
          </>
        )
      }
    >
      <UnreadableParams params={serviceListParams} />
      <Segmented
        label={t("Kind")}
        value={params.kind}
        options={kinds(t)}
        onChange={(kind) => void setParams({ kind, page: null })}
      />
      <QueryView query={list}>
        {({ services, total }) => (
          <PeekTable
            label={t("Services")}
            rows={services}
            rowId={(service) => service.name}
            rowHref={(service) => `/services/${service.name}`}
            columns={columns(t)}
            empty={total === 0 ? noServices : <NoMatches onClear={() => void setParams(null)} />}
            footer={<UrlPager total={total} />}
            peekLabel={t("Service details")}
            peek={(name, service) => service && { title: name, content: <ServicePeek service={service} /> }}
          />
        )}
      </QueryView>
      {dialog.isOpen && addButton && <AddServiceDialog onAdded={openAdded} onClose={dialog.close} />}
    </Page>
  );
}
