"use client";

import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { ToolDetails } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { Field } from "@/components/ui/field";
import { Form, FormRow, type FormValues } from "@/components/ui/form";
import { Input, Textarea } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";

const fieldNames = ["redaction_exempt_paths", "capture_credential.path", "capture_credential.service"] as const;

export function RedactionSettings({ tool }: { tool: ToolDetails }) {
  const t = useT();
  const mayEdit = useViewer().may("services:Manage");
  const { redaction_exempt_paths: exemptPaths, capture_credential: capture } = tool.settings;
  const [captures, setCaptures] = useState(capture !== undefined);
  const update = useMutation(useTRPC().update_tool.mutationOptions({ onSuccess: () => toast(t("Masking saved.")) }));
  const { fields, general } = formErrorsOf(update.error, fieldNames);

  function save(values: FormValues) {
    const [paths, service] = [values.lines("exempt_paths"), values.text("service")];
    // Else saving would approve, unseen, wherever that service has been moved since.
    const origin = service === capture?.service ? capture.origin : undefined;
    update.mutate({
      tool_name: tool.name,
      redaction_exempt_paths: paths.length > 0 ? paths : null,
      capture_credential: captures ? { path: values.text("path"), service, origin } : null,
    });
  }

  return (
    <Section title={t("Secrets in its results")}>
      <fieldset disabled={!mayEdit} className="min-w-0 rounded-lg border p-4">
        <Form onSubmit={save}>
          <Field
            label={t("Paths left unmasked")}
            optional
            hint={t(
              "One on each line, such as `files[].url`, or `*` for all. The service's own credential and the log stay masked.",
            )}
            error={fields.redaction_exempt_paths}
          >
            <Textarea name="exempt_paths" rows={2} spellCheck={false} defaultValue={exemptPaths?.join("\n")} />
          </Field>
          <Choice
            type="checkbox"
            label={t("It creates a credential")}
            hint={t("The value is masked, and stored as a personal connection of whoever called.")}
            checked={captures}
            onChange={(event) => setCaptures(event.target.checked)}
          />
          {captures && (
            <FormRow>
              <Field
                label={t("Path of the credential")}
                hint={t("Such as `key.secret`.")}
                error={fields["capture_credential.path"]}
              >
                <Input name="path" required spellCheck={false} defaultValue={capture?.path} />
              </Field>
              <Field
                label={t("Service that it is for")}
                hint={
                  capture?.origin
                    ? t("Only while it is at {origin}.", { origin: capture.origin })
                    : t("Only an owner can name another.")
                }
                error={fields["capture_credential.service"]}
              >
                <Input name="service" required spellCheck={false} defaultValue={capture?.service ?? tool.service} />
              </Field>
            </FormRow>
          )}
          {general && <Notice tone="danger">{general}</Notice>}
          {mayEdit && (
            <Button type="submit" pending={update.isPending} className="self-start">
              {t("Save masking")}
            </Button>
          )}
        </Form>
      </fieldset>
    </Section>
  );
}
