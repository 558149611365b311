"use client";

import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Notice } from "@/components/ui/notice";
import { Page } from "@/components/ui/page";
import { OrganizationSso } from "./organization-sso";
import { ProviderList } from "./provider-list";
import { ScimSettings } from "./scim-settings";

export function SsoView() {
  const t = useT();
  const { me } = useViewer();
  return (
    <Page
      title={t("Single sign-on")}
      description={t("Let your identity provider say who signs in, who joins and who has left.")}
    >
      {me.is_operator && <ProviderList />}
      {me.role === "owner" ? (
        <>
          <OrganizationSso />
          <ScimSettings />
        </>
      ) : (
        <Notice tone="info">{t("Only an owner can set up single sign-on and SCIM for this organization.")}</Notice>
      )}
    </Page>
  );
}
