"use client";

import { useQuery } from "@tanstack/react-query";
import { Plug, Plus } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useState, type ReactNode } from "react";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { BrandLogo } from "@/components/logos/brand-logo";
import { serviceHref } from "@/components/services/service-params";
import { useViewer } from "@/components/shell/viewer";
import { Button, ButtonLink } from "@/components/ui/button";
import { CopyableId } from "@/components/ui/copy-button";
import { EmptyState } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import { Page, Section } from "@/components/ui/page";
import { TextLink } from "@/components/ui/text-link";
import { ConnectionList } from "./connection-list";
import { ConnectDialog, ConnectForm } from "./connect-form";
import { connectionLabel, hasWayToConnect, takesConnections } from "./connection-labels";
import {
  connectionParams,
  connectionsHref,
  everyoneInput,
  type Connectable,
  type Connection,
} from "./connection-params";
import { OrganizationSettings } from "./organization-settings";
import { useReconnect } from "./use-reconnect";

/** One service's connections. A failed call's link leads here. */
export function ServiceConnections({ name, notices }: { name: string; notices: ReactNode }) {
  const t = useT();
  const { may } = useViewer();
  const found = useQuery(useTRPC().list_connectable_services.queryOptions({ service: name }));
  const service = found.data?.services[0];
  const back = <ButtonLink href="/connections">{t("See all services")}</ButtonLink>;
  return (
    <Page
      title={service?.display_name ?? name}
      parent={{ href: "/connections", label: t("Connections") }}
      badges={service?.logo && <BrandLogo name={name} logo={service.logo} size="small" />}
      description={service?.summary}
      actions={
        service && (
          <ButtonLink href={serviceHref(service.name)} prefetch={false}>
            {t("View tools")}
          </ButtonLink>
        )
      }
    >
      {notices}
      <QueryView query={found} errorAction={back}>
        {() =>
          !service ? (
            <EmptyState icon={Plug} title={t("No such service")} action={back}>
              {t("It was deleted, or you may not use it.")}
            </EmptyState>
          ) : !takesConnections(service) ? (
            <Notice tone="info">
              {t("{name} needs no connection. Its tools work as they are.", { name: service.display_name })}
            </Notice>
          ) : (
            <>
              <LinkNotices service={service} />
              <OwnConnections service={service} />
              {may("connections:Read") && <OrganizationSettings service={service} />}
            </>
          )
        }
      </QueryView>
    </Page>
  );
}

/** What the address says has just happened, or must happen. Only a connection that the server lists is named. */
function LinkNotices({ service }: { service: Connectable }) {
  const t = useT();
  const { may } = useViewer();
  const [params] = useQueryStates(connectionParams);
  const { connection: toFix, connected } = params;
  const isManaged = may("connections:Read") && (toFix ?? connected) !== null;
  const others = useQuery(useTRPC().list_all_connections.queryOptions(everyoneInput(params), { enabled: isManaged }))
    .data?.connections;
  const find = (id: string | null) =>
    [...service.connections, ...(others ?? [])].find(({ connection_id }) => connection_id === id);
  const [added, broken] = [find(connected), find(toFix)];
  return (
    <>
      {added && (
        <Notice tone="info" title={t("Connected")}>
          <p>
            {service.awaiting_authorization
              ? t(
                  "{account} is saved, but the server has listed no tools to it. An admin can see why on the service's page.",
                  { account: connectionLabel(added) },
                )
              : t("{account} is ready from the next call.", { account: connectionLabel(added) })}
          </p>
          {added.supports_account_selection && !service.awaiting_authorization && (
            <p>
              {t.rich("Each of <link>your clients</link> can use it.", {
                link: (text) => <TextLink href="/connect">{text}</TextLink>,
              })}
            </p>
          )}
        </Notice>
      )}
      {broken && <FixNotice service={service} connection={broken} />}
      {toFix && !broken && (
        <Notice tone="warning">
          {t(
            "The connection in this link is not one of yours, or was removed. If it is an agent's, an admin can reconnect it.",
          )}
        </Notice>
      )}
      {service.awaiting_authorization && !added && (
        <Notice tone="info" title={t("Awaiting authorization")}>
          {t(
            "This server lists its tools only to someone who is signed in. They appear once the first account is connected.",
          )}
        </Notice>
      )}
    </>
  );
}

function FixNotice({ service, connection }: { service: Connectable; connection: Connection }) {
  const t = useT();
  const { may } = useViewer();
  const [params] = useQueryStates(connectionParams);
  const scopes = params.scopes?.split(/\s+/).filter(Boolean);
  const reconnect = useReconnect(connection, scopes);
  const mayFix = connection.ownership === "personal" || may("connections:Manage");
  const action = mayFix && (
    <Button variant="primary" pending={reconnect.isPending} onClick={reconnect.start}>
      {t("Reconnect")}
    </Button>
  );
  return (
    <Notice tone="warning" title={t("Reconnect {name}", { name: connectionLabel(connection) })} action={action}>
      <p className="whitespace-pre-line">
        {scopes?.length
          ? t(
              "{type, select, oauth {This link asks for} other {The call needs a credential with}} more permissions at {name}: {scopes}.",
              { type: connection.auth_type ?? "", name: service.display_name, scopes: scopes.join(", ") },
            )
          : t("{name} refused it. Reconnecting keeps its id, so clients need no change.", {
              name: service.display_name,
            })}
        {!mayFix && ` ${t("It is shared, so ask an admin to do that.")}`}
      </p>
      {reconnect.dialog}
    </Notice>
  );
}

function OwnConnections({ service }: { service: Connectable }) {
  const t = useT();
  const { may, publicUrl } = useViewer();
  const manages = may("connections:Manage");
  const [isAdding, setAdding] = useState(false);
  const { connections, display_name } = service;
  const owner = service.rule === "shared" ? "organization" : "self";
  const hasWay = hasWayToConnect(service);
  const mayConnect = hasWay && service.may_use && (owner === "self" || manages);

  const linkForAdmin = !manages && <CopyableId id={publicUrl + connectionsHref(service.name)} label={t("the link")} />;
  const addButton = mayConnect && connections.length > 0 && (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      {t("Add another connection")}
    </Button>
  );
  return (
    <Section title={t("Your connections")} action={addButton}>
      {connections.length > 0 && (
        <ConnectionList label={t("Your connections")} connections={connections} service={service} />
      )}
      {connections.length > 1 && (
        <p className="text-muted">
          {t.rich("With several connections, each call names one by its <code>connection_id</code>.", {
            code: (text) => <code className="text-xs">{text}</code>,
          })}
        </p>
      )}
      {!service.may_use ? (
        <Notice tone="info">
          {t("{name} is disabled or denied to you, so you can't call it or connect an account of your own.", {
            name: display_name,
          })}
        </Notice>
      ) : owner === "organization" && !manages ? (
        connections.length === 0 && (
          <Notice tone="warning" title={t("An admin has to connect this")} action={linkForAdmin}>
            {t("Your organization uses only shared connections for {name}. Ask an admin to share one with you.", {
              name: display_name,
            })}
          </Notice>
        )
      ) : (
        <>
          {service.sign_in === "needs_app" && (connections.length === 0 || !hasWay) && (
            <Notice tone={hasWay ? "info" : "warning"} title={t("Signing in isn't set up yet")} action={linkForAdmin}>
              {[
                t(
                  "Before anyone can sign in, your organization has to register Toolgate at {name}, once, as an OAuth app.",
                  { name: display_name },
                ),
                manages ? t("Set it up below.") : t("Send an admin this link, which leads to the steps."),
              ].join(" ")}
            </Notice>
          )}
          {mayConnect && connections.length === 0 && (
            <div className="max-w-xl rounded-lg border p-4">
              <ConnectForm service={service} owner={owner} />
            </div>
          )}
        </>
      )}
      {isAdding && <ConnectDialog service={service} owner={owner} onClose={() => setAdding(false)} />}
    </Section>
  );
}
