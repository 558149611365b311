"use client";

import { useQueryStates } from "nuqs";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Page } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { connectionParams } from "./connection-params";
import { EveryonesConnections } from "./everyones-connections";
import { Gallery } from "./gallery";
import { ServiceConnections } from "./service-connections";

/** `failure` is why the sign-in that has just ended failed. */
export function ConnectionsView({ failure }: { failure: string | undefined }) {
  const t = useT();
  const { may } = useViewer();
  const [{ tab, service, failed }, setParams] = useQueryStates(connectionParams);
  const notices = (
    <>
      <UnreadableParams params={connectionParams} />
      {failed && (
        <Notice tone="danger" title={t("The account was not connected")}>
          {failure ?? t("The sign-in did not finish. Try again.")}
        </Notice>
      )}
    </>
  );
  if (service) return <ServiceConnections key={service} name={service} notices={notices} />;

  return (
    <Page
      title={t("Connections")}
      description={t("Connect an account once, and all your clients use it without ever seeing a token.")}
      actions={may("services:Manage") && <ButtonLink href="/directory">{t("Find more services")}</ButtonLink>}
    >
      {notices}
      {may("connections:Read") ? (
        <Tabs
          label={t("Connections")}
          value={tab}
          onChange={(next) => void setParams({ tab: next, page: null })}
          tabs={[
            { value: "services", label: t("Yours|connections"), content: <Gallery /> },
            { value: "everyone", label: t("Who has connected what"), content: <EveryonesConnections /> },
          ]}
        />
      ) : (
        <Gallery />
      )}
    </Page>
  );
}
