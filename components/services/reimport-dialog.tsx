"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { ImportProgress, newProgressId } from "@/components/add-service/import-progress";
import { ImportRefusal, PrivateNetworkChoice } from "@/components/add-service/import-refusal";
import { SourceBox, useSourceBox } from "@/components/add-service/source-box";
import { useTRPC } from "@/components/api/trpc";
import type { Service } from "@/components/api/types";
import { CertificateField, readCertificate } from "@/components/connectors/system-fields";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { NetworkField, readNetwork } from "@/components/networks/network-field";
import { Field } from "@/components/ui/field";
import type { FormValues } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { isConnectorKind } from "@/server/providers/connectors/kinds";
import { CredentialFields, readCredential } from "./credential-fields";
import { ProgramFields, readProgram } from "./program-fields";
import { describeRefresh } from "./refresh-button";

export const reimportLabelOf = ({ kind }: Service) =>
  kind === "stdio"
    ? msg("Change command")
    : kind === "openapi"
      ? msg("Change address or document")
      : msg("Change address");

export function ReimportDialog({ service, onClose }: { service: Service; onClose: () => void }) {
  const t = useT();
  const { kind } = service;
  const isSystem = isConnectorKind(kind);
  const isOptional = isSystem || kind === "openapi";
  const origin = !isSystem && URL.parse(service.url)?.origin;
  const box = useSourceBox();
  const [allowsPrivateNetwork, setAllowsPrivateNetwork] = useState(false);
  const reimport = useMutation(
    useTRPC().reimport_service.mutationOptions({
      onSuccess(outcome) {
        toast(`${t("Saved.")} ${describeRefresh(t, outcome)}`);
        if (outcome.credential_cleared)
          toast.warning(t("The credential was cleared, since calls now go to another origin."));
        else if (outcome.cleared_connection_count > 0)
          toast.warning(t("Its connections were cleared, since calls now go to another origin."));
        onClose();
      },
    }),
  );

  function readDocument() {
    const { recognized, content } = box;
    if (recognized.type === "empty") return {};
    return recognized.type === "address"
      ? { spec_url: recognized.url }
      : { spec: recognized.type === "document" ? recognized.text : content.text };
  }

  function submit(values: FormValues) {
    const source =
      kind === "stdio"
        ? readProgram(values, service)
        : {
            ...readDocument(),
            url: values.optionalText("url"),
            auth: readCredential(values),
            ca_certificate: readCertificate(values),
          };
    reimport.mutate({
      ...source,
      ...readNetwork(values),
      service: service.name,
      allow_private_network: allowsPrivateNetwork || undefined,
      progress_id: newProgressId(),
    });
  }

  return (
    <FormDialog
      title={t(reimportLabelOf(service))}
      description={t(
        "Its tools keep their names, rules and settings. If the new source can't be read, nothing changes.",
      )}
      submitLabel={t("Save and read tools")}
      wide
      pending={reimport.isPending}
      onSubmit={submit}
      onClose={onClose}
    >
      {kind === "openapi" && (
        <SourceBox
          {...box}
          label={t("Document")}
          optional={service.can_refresh}
          placeholder={service.spec_url}
          hint={t("Its address or its text. Or drop a file here.")}
        />
      )}
      {kind === "stdio" ? (
        <ProgramFields service={service} />
      ) : (
        <>
          <Field
            label={kind === "mcp" || isSystem ? t("Address") : t("Base URL")}
            optional={isOptional}
            hint={
              isSystem
                ? t("Give the whole address, with any password. Leave it empty to keep the current one.")
                : undefined
            }
          >
            <Input name="url" inputMode="url" required={!isOptional} placeholder={service.url} />
          </Field>
          {service.connection_count > 0 && (
            <Notice tone="warning" title={t("Another origin clears its credentials")}>
              {[
                origin
                  ? t("They are sent only to `{origin}`.", { origin })
                  : t("They are sent only to its present hosts."),
                t(
                  "If calls will go elsewhere, its {count, plural, one {# connection} other {# connections}} must be made again.",
                  { count: service.connection_count },
                ),
              ].join(" ")}
            </Notice>
          )}
          {kind !== "builtin" && (
            <CredentialFields
              kind={kind}
              replaces={service.auth_type}
              noneLabel={service.auth_type ? t("Keep it, at the same origin") : undefined}
            />
          )}
          {isSystem && <CertificateField hasOne={service.has_ca_certificate} />}
        </>
      )}
      {kind !== "builtin" && <NetworkField initial={service.network_agent} />}
      {allowsPrivateNetwork && <PrivateNetworkChoice onRevoke={() => setAllowsPrivateNetwork(false)} />}
      {reimport.error && (
        <ImportRefusal error={reimport.error} onAllowPrivateNetwork={() => setAllowsPrivateNetwork(true)} />
      )}
      {reimport.isPending && reimport.variables.progress_id && <ImportProgress id={reimport.variables.progress_id} />}
    </FormDialog>
  );
}
