"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Service } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { FormDialog } from "@/components/ui/form-dialog";
import { SettingRow } from "@/components/ui/setting-row";
import { TextLink } from "@/components/ui/text-link";
import { AccessPolicyFields, describeAccessPolicy, readAccessPolicy } from "./access-policy-fields";
import { ReimportDialog, reimportLabelOf } from "./reimport-dialog";

const code = (text: string) => <code className="text-xs">{text}</code>;

/** The rows that say where a service's calls go. */
export function SourceSettings({ service }: { service: Service }) {
  const t = useT();
  const { me, may } = useViewer();
  const [dialog, setDialog] = useState<"source" | "policy">();
  const dialogProps = { service, onClose: () => setDialog(undefined) };
  const { kind, url, spec_url, cwd, env_names, access_policy } = service;
  const mayEdit = may("services:Manage");
  if (kind === "builtin" && service.name === "ai")
    return (
      <SettingRow title={t("Model")} description={t("These tools run on your organization's own model.")}>
        {may("ai:Manage") && <TextLink href="/ai">{t("Hosted AI")}</TextLink>}
      </SettingRow>
    );
  return (
    <>
      <SettingRow title={kind === "stdio" ? t("Command") : t("Address")} description={code(url)}>
        {service.allow_private_network && <Badge tone="warning">{t("Private network allowed")}</Badge>}
        {service.network_agent && (
          <TextLink href="/networks">{t("Through {agent}", { agent: service.network_agent })}</TextLink>
        )}
        {service.stored_as === "reference" && <Badge>{t("Secret reference")}</Badge>}
        {service.has_ca_certificate && <Badge>{t("Private certificate authority")}</Badge>}
        {mayEdit && (me.is_operator || service.local_only === true || (kind !== "stdio" && kind !== "builtin")) && (
          <Button onClick={() => setDialog("source")}>{t(reimportLabelOf(service))}</Button>
        )}
      </SettingRow>
      {kind === "openapi" && (
        <SettingRow
          title={t("Document")}
          description={spec_url ? code(spec_url) : t("Pasted, so it changes only when you import a new one.")}
        />
      )}
      {cwd && <SettingRow title={t("Working folder")} description={code(cwd)} />}
      {env_names && (
        <SettingRow
          title={t("Environment")}
          description={
            env_names.length > 0
              ? t.rich("{names}. Stored encrypted.", { names: code(env_names.join(", ")) })
              : t("Only a minimal PATH and HOME.")
          }
        />
      )}
      {kind === "http" && access_policy && (
        <SettingRow
          title={t("Access policy")}
          description={t("{policy}.", { policy: describeAccessPolicy(t, access_policy) })}
        >
          {mayEdit && <Button onClick={() => setDialog("policy")}>{t("Edit policy")}</Button>}
        </SettingRow>
      )}
      {dialog === "source" && <ReimportDialog {...dialogProps} />}
      {dialog === "policy" && <AccessPolicyDialog {...dialogProps} />}
    </>
  );
}

function AccessPolicyDialog({ service, onClose }: { service: Service; onClose: () => void }) {
  const t = useT();
  const update = useMutation(useTRPC().update_service.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title={t("Access policy for {name}", { name: service.name })}
      description={t(
        "It bounds the generic tool, from the next call. Tools that were saved from a call are not bound by it.",
      )}
      submitLabel={t("Save")}
      pending={update.isPending}
      error={failureMessageOf(update.error)}
      onSubmit={(values) => update.mutate({ service: service.name, access_policy: readAccessPolicy(values) })}
      onClose={onClose}
    >
      <AccessPolicyFields policy={service.access_policy} />
    </FormDialog>
  );
}
