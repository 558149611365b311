"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { failureMessageOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Service } from "@/components/api/types";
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
  const { me, may } = useViewer();
  const [dialog, setDialog] = useState<"source" | "policy">();
  const dialogProps = { service, onClose: () => setDialog(undefined) };
  const { kind, url, spec_url, cwd, env_names, access_policy } = service;
  const mayEdit = may("services:Manage");
  if (kind === "builtin" && service.name === "ai")
    return (
      <SettingRow title="Model" description="These tools run on your organization's own model.">
        {may("ai:Manage") && <TextLink href="/ai">Hosted AI</TextLink>}
      </SettingRow>
    );
  return (
    <>
      <SettingRow title={kind === "stdio" ? "Command" : "Address"} description={code(url)}>
        {service.allow_private_network && <Badge tone="warning">Private network allowed</Badge>}
        {service.network_agent && <TextLink href="/networks">Through {service.network_agent}</TextLink>}
        {service.stored_as === "reference" && <Badge>Secret reference</Badge>}
        {service.has_ca_certificate && <Badge>Private certificate authority</Badge>}
        {mayEdit && (me.is_operator || service.local_only === true || (kind !== "stdio" && kind !== "builtin")) && (
          <Button onClick={() => setDialog("source")}>{reimportLabelOf(service)}</Button>
        )}
      </SettingRow>
      {kind === "openapi" && (
        <SettingRow
          title="Document"
          description={spec_url ? code(spec_url) : "Pasted, so it changes only when you import a new one."}
        />
      )}
      {cwd && <SettingRow title="Working folder" description={code(cwd)} />}
      {env_names && (
        <SettingRow
          title="Environment"
          description={
            env_names.length > 0 ? (
              <>{code(env_names.join(", "))}. Stored encrypted.</>
            ) : (
              "Only a minimal PATH and HOME."
            )
          }
        />
      )}
      {kind === "http" && access_policy && (
        <SettingRow title="Access policy" description={`${describeAccessPolicy(access_policy)}.`}>
          {mayEdit && <Button onClick={() => setDialog("policy")}>Edit policy</Button>}
        </SettingRow>
      )}
      {dialog === "source" && <ReimportDialog {...dialogProps} />}
      {dialog === "policy" && <AccessPolicyDialog {...dialogProps} />}
    </>
  );
}

function AccessPolicyDialog({ service, onClose }: { service: Service; onClose: () => void }) {
  const update = useMutation(useTRPC().update_service.mutationOptions({ onSuccess: onClose }));
  return (
    <FormDialog
      title={`Access policy for ${service.name}`}
      description="It bounds the generic tool, from the next call. Tools that were saved from a call are not bound by it."
      submitLabel="Save"
      pending={update.isPending}
      error={failureMessageOf(update.error)}
      onSubmit={(values) => update.mutate({ service: service.name, access_policy: readAccessPolicy(values) })}
      onClose={onClose}
    >
      <AccessPolicyFields policy={service.access_policy} />
    </FormDialog>
  );
}
