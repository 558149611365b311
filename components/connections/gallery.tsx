"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Plug } from "lucide-react";
import { useQueryStates } from "nuqs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { UrlPager } from "@/components/api/url-pager";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { BrandCard, BrandCards } from "@/components/logos/brand-card";
import { PausedOr } from "@/components/pauses/pause-labels";
import { kindLabel } from "@/components/services/service-labels";
import { useViewer } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { SearchInput } from "@/components/ui/search-input";
import { useDebounced } from "@/components/ui/use-debounced";
import { ConnectionStatus, hasWayToConnect, needsReconnecting } from "./connection-labels";
import { connectionParams, connectionsHref, galleryInput, type Connectable } from "./connection-params";

const connectionsOnCard = 3;

const steps = {
  connect: { verb: msg("Connect"), label: msg("Connect {name}") },
  setUp: { verb: msg("Set up"), label: msg("Set up {name}") },
  manage: { verb: msg("Manage"), label: msg("Manage {name}") },
  open: { verb: msg("Open"), label: msg("Open {name}") },
};

export function Gallery() {
  const t = useT();
  const [{ q, page }, setParams] = useQueryStates(connectionParams);
  const query = useDebounced(q.trim());
  const list = useQuery(
    useTRPC().list_connectable_services.queryOptions(galleryInput(query, page), { placeholderData: keepPreviousData }),
  );
  const search = (text: string) => void setParams({ q: text, page: null }, { history: "replace" });
  return (
    <>
      <SearchInput label={t("Search services")} value={q} onChange={search} />
      <QueryView query={list}>
        {({ services, total }) =>
          services.length > 0 ? (
            <>
              <BrandCards label={t("Services")}>
                {services.map((service) => (
                  <ServiceCard key={service.name} service={service} />
                ))}
              </BrandCards>
              <UrlPager total={total} />
            </>
          ) : query || total > 0 ? (
            <NoMatches onClear={() => search("")} />
          ) : (
            <EmptyState icon={Plug} title={t("No services yet")}>
              {t("Ask an admin to grant you a service.")}
            </EmptyState>
          )
        }
      </QueryView>
    </>
  );
}

function ServiceCard({ service }: { service: Connectable }) {
  const t = useT();
  const { display_name, connections, needs_credential, awaiting_authorization } = service;
  const isConnected = connections.length > 0;
  const needsAdmin = !isConnected && needs_credential && (!hasWayToConnect(service) || service.rule === "shared");
  const manages = useViewer().may("connections:Manage");
  const firstStep = !needsAdmin ? steps.connect : manages ? steps.setUp : steps.open;
  const step = isConnected ? steps.manage : needs_credential ? firstStep : steps.open;
  // What needs a hand is never among those that the card leaves out.
  const shown = connections
    .toSorted((a, b) => +needsReconnecting(b) - +needsReconnecting(a))
    .slice(0, connectionsOnCard);
  return (
    <BrandCard
      name={display_name}
      logo={service.logo}
      subtitle={service.name === display_name ? undefined : service.name}
      status={
        <>
          {awaiting_authorization ? (
            <Badge tone="warning">{t("Awaiting authorization")}</Badge>
          ) : (
            <span className="mr-1 text-xs text-muted">
              {t("{count, plural, one {# tool} other {# tools}}", { count: service.tool_count })}
            </span>
          )}
          {!isConnected && !needs_credential && <Badge tone="success">{t("Ready")}</Badge>}
          {needsAdmin && !manages && <Badge>{t("Needs an admin")}</Badge>}
        </>
      }
      action={
        <ButtonLink
          href={connectionsHref(service.name)}
          prefetch={false}
          aria-label={t(step.label, { name: display_name })}
          // Makes the whole card the link.
          className="after:absolute after:inset-0"
        >
          {t(step.verb)}
        </ButtonLink>
      }
    >
      {!isConnected && (
        <p>{service.summary ?? [kindLabel(t, service.kind), service.host].filter(Boolean).join(" · ")}</p>
      )}
      {shown.map(({ connection_id, name, status }) => (
        <p key={connection_id} className="flex items-center justify-between gap-2 text-text">
          <span className="truncate">{name}</span>
          <PausedOr id={connection_id}>
            <ConnectionStatus status={status} />
          </PausedOr>
        </p>
      ))}
      {connections.length > shown.length && (
        <p>{t("And {count, number} more.", { count: connections.length - shown.length })}</p>
      )}
    </BrandCard>
  );
}
