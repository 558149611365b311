"use client";

import { useQuery } from "@tanstack/react-query";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { ServiceRow } from "@/components/api/types";
import { useViewer } from "@/components/shell/viewer";
import { Fact, Facts } from "@/components/ui/facts";
import { formatCount } from "@/components/ui/format";
import { PeekSection } from "@/components/ui/peek-panel";
import { PendingChangesLink } from "./pending-changes-link";
import { defaultAccessLabels, kindLabels, ServiceStatus } from "./service-labels";
import { toolListInput } from "./service-params";
import { ToolSummaries } from "./tool-summaries";

export function ServicePeek({ service }: { service: ServiceRow }) {
  const trpc = useTRPC();
  const { me } = useViewer();
  const list = useQuery(trpc.list_service_tools.queryOptions(toolListInput(me, service.name, 1)));
  return (
    <>
      <Facts>
        <Fact label="Status">
          <ServiceStatus {...service} />
        </Fact>
        <Fact label="To review">
          {Boolean(service.pending_change_count) && <PendingChangesLink service={service} />}
        </Fact>
        <Fact label="Title">{service.display_name !== service.name && service.display_name}</Fact>
        <Fact label="Kind">{kindLabels[service.kind]}</Fact>
        <Fact label="Who may use it">{defaultAccessLabels[service.default_access]}</Fact>
      </Facts>
      <PeekSection title={formatCount(service.tool_count, "tool")}>
        <QueryView query={list}>{({ tools, total }) => <ToolSummaries tools={tools} total={total} linked />}</QueryView>
      </PeekSection>
    </>
  );
}
