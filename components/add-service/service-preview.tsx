"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { BoundFields, TableChoices } from "@/components/connectors/policy-fields";
import { describeSystem } from "@/components/connectors/test-button";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { describeAccessPolicy } from "@/components/services/access-policy-fields";
import { CredentialFields, credentialLabels, readCredential } from "@/components/services/credential-fields";
import { DescriptionField } from "@/components/services/description-setting";
import { ImportWarnings } from "@/components/services/import-warnings";
import { defaultAccessLabels, kindLabel, toNamePart } from "@/components/services/service-labels";
import { ToolSummaries } from "@/components/services/tool-summaries";
import { Button } from "@/components/ui/button";
import { DialogActions } from "@/components/ui/dialog";
import { Fact, Facts } from "@/components/ui/facts";
import { Field } from "@/components/ui/field";
import { Form, FormRow, type FormValues } from "@/components/ui/form";
import { Input, Select } from "@/components/ui/input";
import type { DataPolicy } from "@/server/providers/connectors/connector";
import { connectorKinds, isConnectorKind } from "@/server/providers/connectors/kinds";
import type { Draft } from "./add-service-form";
import { ImportProgress, newProgressId } from "./import-progress";
import { ImportRefusal } from "./import-refusal";
import type { AddedService } from "./use-open-added";

type Preview = Outputs["add_service"];

interface ServicePreviewProps {
  draft: Draft;
  preview: Preview;
  onBack: () => void;
  onAdded: (added: AddedService) => void;
}

function describeAuth(
  t: Translate,
  { scheme, type, in: place, name }: NonNullable<Preview["expected_auth"]>[number],
): string {
  if (type === "unsupported") return t("{scheme}, which Toolgate can't send", { scheme });
  const credential = t(credentialLabels[type]);
  if (type === "bearer" || type === "basic") return credential;
  return t("{credential} ({place, select, query {query} other {header}} {name})", {
    credential,
    place: place ?? "header",
    name: name ?? "",
  });
}

/** The line under the title of a dialog that ends in a preview. */
export function describePreview(t: Translate, preview: Preview | undefined): string {
  if (!preview) return t("Toolgate reads its tools, and shows them before anything is saved.");
  if (preview.awaiting_authorization)
    return t("It lists its tools only after sign-in. Add it, then connect an account.");
  return t("Found {count, plural, one {# tool} other {# tools}}. Nothing is saved until you add the service.", {
    count: preview.tool_count,
  });
}

export function ServicePreview({ draft: { input, suggestedName }, preview, onBack, onAdded }: ServicePreviewProps) {
  const t = useT();
  const [name, setName] = useState(suggestedName ?? preview.name);
  const [policy, setPolicy] = useState<DataPolicy>({});
  const save = useMutation(useTRPC().add_service.mutationOptions({ onSuccess: onAdded }));
  const { fields, general } = formErrorsOf(save.error, ["name", "description", ...(input.auth ? [] : ["auth"])]);
  const { kind, tool_count, expected_auth = [] } = preview;
  const { tools = [], estimated_tokens = 0, tables } = "tools" in preview ? preview : {};
  const writeCount = tools.filter(({ effect }) => effect === "write").length;
  const progressId = save.isPending && save.variables?.progress_id;

  function submit(values: FormValues) {
    save.mutate({
      ...input,
      name,
      description: values.text("description"),
      ...(isConnectorKind(kind) && { access_policy: policy }),
      auth: input.auth ?? readCredential(values),
      default_access: values.text("default_access") === "everyone" ? "everyone" : "admins",
      progress_id: newProgressId(),
    });
  }

  return (
    <Form onSubmit={submit}>
      <Facts>
        <Fact label={t("Kind")}>
          {[kindLabel(t, kind), preview.system ? describeSystem(t, preview.system) : preview.title]
            .filter(Boolean)
            .join(" · ")}
        </Fact>
        <Fact label={kind === "stdio" ? t("Runs|command") : t("Calls go to")}>
          <code className="text-xs">{preview.url}</code>
        </Fact>
        <Fact label={t("Document")}>{preview.spec_url && <code className="text-xs">{preview.spec_url}</code>}</Fact>
        <Fact label={t("Access policy")}>
          {kind === "http" && preview.access_policy ? describeAccessPolicy(t, preview.access_policy) : null}
        </Fact>
        {!preview.awaiting_authorization && (
          <>
            <Fact label={t("Effects")}>
              {t("{reads, plural, one {# read} other {# reads}}, {writes, plural, one {# write} other {# writes}}", {
                reads: tool_count - writeCount,
                writes: writeCount,
              })}
            </Fact>
            <Fact label={t("Token cost")}>
              {t("About {tokens} for all its tools.", { tokens: t.number(estimated_tokens) })}{" "}
              <span className="text-muted">{t("An agent loads only those that it searches for.")}</span>
            </Fact>
          </>
        )}
        <Fact label={t("Asks for")}>
          {[...new Set(expected_auth.map((auth) => describeAuth(t, auth)))].join(` ${t("or")} `) || null}
        </Fact>
      </Facts>
      <ImportWarnings warnings={preview.warnings} unfolded />
      <ToolSummaries
        tools={tools.map((tool) => ({ ...tool, name: name + tool.name.slice(preview.name.length) }))}
        total={tool_count}
      />
      {tables && isConnectorKind(kind) && connectorKinds[kind].restricts && (
        <TableChoices tables={tables} policy={policy} onChange={setPolicy} />
      )}
      {isConnectorKind(kind) && <BoundFields kind={kind} policy={policy} onChange={setPolicy} />}
      <FormRow>
        <Field label={t("Name")} hint={t("Starts the name of each tool.")} error={fields.name}>
          <Input required autoFocus value={name} onChange={(event) => setName(toNamePart(event.target.value))} />
        </Field>
        <Field label={t("Who may use it")} hint={t("You can also grant it member by member.")}>
          <Select name="default_access">
            {Object.entries(defaultAccessLabels).map(([value, label]) => (
              <option key={value} value={value}>
                {t(label)}
              </option>
            ))}
          </Select>
        </Field>
      </FormRow>
      <DescriptionField value={preview.description} error={fields.description} />
      {!input.auth && (kind === "openapi" || kind === "http") && (
        <CredentialFields initial={expected_auth.find(({ type }) => type !== "unsupported")} error={fields.auth} />
      )}
      {general && <ImportRefusal error={save.error} onUseName={setName} />}
      {progressId && <ImportProgress id={progressId} />}
      <DialogActions>
        {!save.isPending && <Button onClick={onBack}>{t("Back")}</Button>}
        <Button type="submit" variant="primary" pending={save.isPending || save.isSuccess}>
          {t("Add service")}
        </Button>
      </DialogActions>
    </Form>
  );
}
