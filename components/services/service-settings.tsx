"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { Service } from "@/components/api/types";
import { connectionsHref } from "@/components/connections/connection-params";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { ServicePayments } from "@/components/spending/service-payments";
import { Badge } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { Segmented } from "@/components/ui/segmented";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { TextLink } from "@/components/ui/text-link";
import { isConnectorKind } from "@/server/providers/connectors/kinds";
import { BuiltinSettings } from "./builtin-settings";
import { CredentialDialog } from "./credential-dialog";
import { credentialLabels } from "./credential-fields";
import { DescriptionSetting } from "./description-setting";
import { RefreshSettings } from "./refresh-settings";
import { DeleteServiceDialog, DisableServiceDialog } from "./service-confirmations";
import { defaultAccessLabels } from "./service-labels";
import { SourceSettings } from "./source-settings";

const accessOptions = (t: Translate) =>
  (["admins", "everyone"] as const).map((value) => ({ value, label: t(defaultAccessLabels[value]) }));

export function ServiceSettings({ service }: { service: Service }) {
  const t = useT();
  const trpc = useTRPC();
  const { may } = useViewer();
  const mayEdit = may("services:Manage");
  const update = useMutation(trpc.update_service.mutationOptions({ onError: toastFailure }));
  const [dialog, setDialog] = useState<"credential" | "disable" | "delete">();
  const dialogProps = { service, onClose: () => setDialog(undefined) };
  const isBuiltin = service.kind === "builtin";
  const isSystem = isConnectorKind(service.kind);
  const saving = update.isPending ? update.variables : undefined;
  const credential = Object.entries(credentialLabels).find(([type]) => type === service.auth_type)?.[1];

  return (
    <>
      <SettingList>
        <SourceSettings service={service} />
        <BuiltinSettings service={service} />
        <DescriptionSetting service={service} />
        <SettingRow
          title={t("Who may use it")}
          description={t.rich(
            "This is the default. Make an exception for one person or agent under <link>Members</link>.",
            {
              link: (text) => <TextLink href="/members">{text}</TextLink>,
            },
          )}
        >
          {mayEdit ? (
            <Segmented
              label={t("Who may use it")}
              value={saving?.default_access ?? service.default_access}
              options={accessOptions(t)}
              onChange={(default_access) => update.mutate({ service: service.name, default_access })}
            />
          ) : (
            <Badge>{t(defaultAccessLabels[service.default_access])}</Badge>
          )}
        </SettingRow>
        {service.kind !== "stdio" && !isBuiltin && (
          <SettingRow
            title={t("Credential")}
            description={
              credential
                ? t("{credential}. Stored encrypted, and never shown again.", { credential: t(credential) })
                : isSystem
                  ? t("None apart from what its address holds.")
                  : t("None that everyone shares.")
            }
          >
            {mayEdit && (
              <Button onClick={() => setDialog("credential")}>
                {credential ? t("Replace credential") : t("Add credential")}
              </Button>
            )}
          </SettingRow>
        )}
        {service.kind !== "stdio" && (
          <SettingRow
            title={t("Connections")}
            description={
              isSystem
                ? t("Members' own logins, and shared ones.")
                : t("Members' own connections, shared ones, and the OAuth app.")
            }
          >
            <ButtonLink href={connectionsHref(service.name)} prefetch={false}>
              {t("Open connections")}
            </ButtonLink>
          </SettingRow>
        )}
      </SettingList>
      {service.kind !== "http" && !isBuiltin && !isSystem && <RefreshSettings service={service} />}
      {!isBuiltin && !isSystem && !service.network_agent && may("spending:Read") && (
        <ServicePayments service={service.name} />
      )}
      {mayEdit && (
        <SettingList>
          <SettingRow
            title={t("Availability")}
            description={t("A disabled service keeps its settings, but nobody can find or call its tools.")}
          >
            {service.enabled ? (
              <Button onClick={() => setDialog("disable")}>{t("Disable service")}</Button>
            ) : (
              <Button pending={saving?.enabled} onClick={() => update.mutate({ service: service.name, enabled: true })}>
                {t("Enable service")}
              </Button>
            )}
          </SettingRow>
          {!isBuiltin && (
            <SettingRow
              title={t("Delete")}
              description={t("Removes its tools, its connections and every rule about it.")}
            >
              <Button variant="caution" onClick={() => setDialog("delete")}>
                {t("Delete service")}
              </Button>
            </SettingRow>
          )}
        </SettingList>
      )}
      {dialog === "credential" && <CredentialDialog {...dialogProps} />}
      {dialog === "disable" && <DisableServiceDialog {...dialogProps} />}
      {dialog === "delete" && <DeleteServiceDialog {...dialogProps} />}
    </>
  );
}
