"use client";

import { useQuery } from "@tanstack/react-query";
import { useQueryStates } from "nuqs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { ConnectorPolicy } from "@/components/connectors/connector-policy";
import { TestButton } from "@/components/connectors/test-button";
import { ServiceDefaults } from "@/components/defaults/service-defaults";
import { useT } from "@/components/i18n/use-t";
import { ServiceLogo } from "@/components/logos/service-logo";
import { ChangeReview } from "@/components/review/change-review";
import { useViewer } from "@/components/shell/viewer";
import { mayReviewServices } from "@/components/tool-access/tool-access-params";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Page } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";
import { TextLink } from "@/components/ui/text-link";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { isConnectorKind } from "@/server/providers/connectors/kinds";
import { ImportWarnings } from "./import-warnings";
import { RefreshButton } from "./refresh-button";
import { ServiceHealth } from "./service-health";
import { defaultAccessLabels, kindLabel, ServiceStatus } from "./service-labels";
import { serviceHref, serviceParams } from "./service-params";
import { ServiceSettings } from "./service-settings";
import { ToolTable } from "./tool-table";

export function ServiceView({ name }: { name: string }) {
  const t = useT();
  const trpc = useTRPC();
  const { me, may } = useViewer();
  const seesSettings = may("services:Read");
  const details = useQuery(trpc.get_service.queryOptions({ service: name }, { enabled: seesSettings }));
  const [{ tab }, setParams] = useQueryStates(serviceParams);
  const service = details.data;
  const system = service && isConnectorKind(service.kind) ? service.kind : undefined;
  const openTab = (next: typeof tab) => void setParams({ tab: next, peek: null, page: null, dismissed: null });
  const toolsTab = { value: "tools", label: t("Tools"), content: <ToolTable service={name} /> } as const;
  const defaultsTab = { value: "defaults", label: t("Defaults"), content: <ServiceDefaults service={name} /> } as const;

  return (
    <Page
      title={name}
      parent={{ href: "/services", label: t("Services") }}
      badges={
        <>
          <ServiceLogo name={name} size="small" />
          {service && <ServiceStatus {...service} is_failing={service.health.error !== null} />}
        </>
      }
      description={
        service &&
        [
          kindLabel(t, service.kind),
          t("{count, plural, one {# tool} other {# tools}}", { count: service.tool_count }),
          t(defaultAccessLabels[service.default_access]),
        ].join(" · ")
      }
      actions={
        <>
          {system ? <TestButton service={name} /> : service && <RefreshButton service={service} />}
          {mayReviewServices(me) && (
            <ButtonLink href={`/access?service=${name}`} prefetch={false}>
              {t("Review access")}
            </ButtonLink>
          )}
          {may("analytics:Logs") && (
            <ButtonLink href={`/logs?service=${name}`} prefetch={false}>
              {t("View calls")}
            </ButtonLink>
          )}
        </>
      }
    >
      <UnreadableParams params={serviceParams} />
      {seesSettings ? (
        <QueryView query={details}>
          {(loaded) => (
            <>
              {!loaded.enabled && (
                <Notice tone="info">
                  {t("This service is disabled, so every call to it is refused.")}{" "}
                  {may("services:Manage") &&
                    tab !== "settings" &&
                    t.rich("Enable it under <link>Settings</link>.", {
                      link: (text) => <TextLink href={serviceHref(name, "settings")}>{text}</TextLink>,
                    })}
                </Notice>
              )}
              {loaded.enabled && loaded.health.error !== null && tab !== "health" && (
                <Notice tone="danger">
                  {system
                    ? t("It failed its last connection test.")
                    : t("Its tools couldn't be read at the last check.")}{" "}
                  <TextLink href={serviceHref(name, "health")}>{t("See why")}</TextLink>
                </Notice>
              )}
              <ImportWarnings warnings={loaded.warnings} />
              <Tabs
                label={t("Service")}
                value={tab === "policy" && !system ? "tools" : tab}
                onChange={openTab}
                tabs={[
                  toolsTab,
                  ...(system
                    ? [
                        {
                          value: "policy",
                          label: t("Access policy"),
                          content: <ConnectorPolicy service={loaded} kind={system} />,
                        } as const,
                      ]
                    : []),
                  {
                    value: "changes",
                    label:
                      loaded.pending_change_count > 0
                        ? t("Changes ({pendingChangeCount})", {
                            pendingChangeCount: t.number(loaded.pending_change_count),
                          })
                        : t("Changes"),
                    content: <ChangeReview service={loaded} />,
                  },
                  defaultsTab,
                  { value: "health", label: t("Health"), content: <ServiceHealth service={loaded} /> },
                  { value: "settings", label: t("Settings"), content: <ServiceSettings service={loaded} /> },
                ]}
              />
            </>
          )}
        </QueryView>
      ) : (
        <Tabs
          label={t("Service")}
          value={tab === "defaults" ? tab : "tools"}
          onChange={openTab}
          tabs={[toolsTab, defaultsTab]}
        />
      )}
    </Page>
  );
}
