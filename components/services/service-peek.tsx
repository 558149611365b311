"use client";

import { useQuery } from "@tanstack/react-query";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { ServiceRow } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Fact, Facts } from "@/components/ui/facts";
import { PeekSection } from "@/components/ui/peek-panel";
import { PendingChangesLink } from "./pending-changes-link";
import { defaultAccessLabels, kindLabel, ServiceStatus } from "./service-labels";
import { toolListInput } from "./service-params";
import { ToolSummaries } from "./tool-summaries";

export function ServicePeek({ service }: { service: ServiceRow }) {
  const t = useT();
  const trpc = useTRPC();
  const { me } = useViewer();
  const list = useQuery(trpc.list_service_tools.queryOptions(toolListInput(me, service.name, 1)));
  return (
    <>
      <Facts>
        <Fact label={t("Status")}>
          <ServiceStatus {...service} />
        </Fact>
        <Fact label={t("To review")}>
          {Boolean(service.pending_change_count) && <PendingChangesLink service={service} />}
        </Fact>
        <Fact label={t("Title")}>{service.display_name !== service.name && service.display_name}</Fact>
        <Fact label={t("Description")}>{service.description}</Fact>
        <Fact label={t("Kind")}>{kindLabel(t, service.kind)}</Fact>
        <Fact label={t("Who may use it")}>{t(defaultAccessLabels[service.default_access])}</Fact>
      </Facts>
      <PeekSection title={t("{count, plural, one {# tool} other {# tools}}", { count: service.tool_count })}>
        <QueryView query={list}>{({ tools, total }) => <ToolSummaries tools={tools} total={total} linked />}</QueryView>
      </PeekSection>
    </>
  );
}
