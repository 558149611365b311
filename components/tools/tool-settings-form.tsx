"use client";

import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { toast } from "sonner";
import { failureOf, formErrorsOf } from "@/components/api/failure";
import { useTRPC } from "@/components/api/trpc";
import type { ToolDetails } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { Field } from "@/components/ui/field";
import { Form, FormRow, type FormValues } from "@/components/ui/form";
import { Input, Select, Textarea } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { useViewer } from "@/components/shell/viewer";

const fieldNames = [
  "description",
  "tips",
  "timeout_seconds",
  "max_response_chars",
  "deprecation_message",
  "sunset_date",
] as const;

export function ToolSettingsForm({ tool }: { tool: ToolDetails }) {
  const t = useT();
  const queryClient = useQueryClient();
  const mayEdit = useViewer().may("services:Manage");
  // The form keeps the settings that it opened with, so that saving never overwrites someone else's unseen.
  const [{ settings, deprecated }, setSeen] = useState(tool);
  const [isDeprecated, setDeprecated] = useState(deprecated === true);
  const update = useMutation(
    useTRPC().update_tool.mutationOptions({
      onSuccess(saved) {
        toast(t("Settings saved."));
        setSeen(saved);
      },
      onError: () => queryClient.invalidateQueries(),
    }),
  );
  const { fields, general } = formErrorsOf(update.error, fieldNames);
  const sunsetDay = settings.sunset_date && new Date(settings.sunset_date).toISOString().slice(0, 10);

  function save(values: FormValues) {
    const effect = (["read", "write"] as const).find((one) => one === values.text("effect"));
    const day = values.optionalText("sunset_date");
    update.mutate({
      tool_name: tool.name,
      // The card beside this form saves these two by itself.
      expected: {
        ...settings,
        redaction_exempt_paths: tool.settings.redaction_exempt_paths,
        capture_credential: tool.settings.capture_credential,
      },
      description: values.optionalText("description") ?? null,
      tips: values.optionalText("tips") ?? null,
      effect: effect ?? null,
      require_confirmation: values.isChecked("require_confirmation") || null,
      timeout_seconds: values.optionalNumber("timeout_seconds") ?? null,
      max_response_chars: values.optionalNumber("max_response_chars") ?? null,
      deprecated:
        isDeprecated === (deprecated === true) && !settings.sunset_date && !settings.deprecation_message
          ? undefined
          : isDeprecated,
      deprecation_message: values.optionalText("deprecation_message") ?? null,
      // An unchanged day keeps its time.
      sunset_date: day && day === sunsetDay ? undefined : (day ?? null),
    });
  }

  function showCurrent() {
    setSeen(tool);
    setDeprecated(tool.deprecated === true);
    update.reset();
  }

  const isOutdated = update.isError && failureOf(update.error).code === "CONFLICT";
  return (
    <fieldset disabled={!mayEdit} className="min-w-0 rounded-lg border p-4">
      <Form key={JSON.stringify(settings)} onSubmit={save}>
        <Field
          label={t("Description")}
          optional
          hint={t("Shown and searched in place of the upstream's.")}
          error={fields.description}
        >
          <Textarea
            name="description"
            rows={3}
            defaultValue={settings.description}
            placeholder={tool.upstream.description}
          />
        </Field>
        <Field label={t("Tips")} optional hint={t("Advice that agents get with the tool.")} error={fields.tips}>
          <Textarea name="tips" rows={2} defaultValue={settings.tips} />
        </Field>
        <div className="grid gap-3 sm:grid-cols-3">
          <Field label={t("Effect")} hint={t("A write may need confirmation.")}>
            <Select name="effect" defaultValue={settings.effect ?? ""}>
              <option value="">
                {t("As the upstream says: {effect, select, read {read} other {write}}", {
                  effect: tool.upstream.effect,
                })}
              </option>
              <option value="read">{t("Read")}</option>
              <option value="write">{t("Write")}</option>
            </Select>
          </Field>
          <Field
            label={t("Timeout")}
            optional
            hint={t("Seconds. No caller can ask for more.")}
            error={fields.timeout_seconds}
          >
            <Input name="timeout_seconds" type="number" step="any" defaultValue={settings.timeout_seconds} />
          </Field>
          <Field
            label={t("Response cap")}
            optional
            hint={t("Characters in one answer.")}
            error={fields.max_response_chars}
          >
            <Input name="max_response_chars" type="number" defaultValue={settings.max_response_chars} />
          </Field>
        </div>
        <Choice
          type="checkbox"
          name="require_confirmation"
          label={t("Always ask to confirm")}
          hint={t("Every call, whatever the caller's key says. Only an owner can lift it.")}
          defaultChecked={settings.require_confirmation}
        />
        <Choice
          type="checkbox"
          label={t("Deprecated")}
          hint={t("Agents are told so. It still runs until its sunset date.")}
          checked={isDeprecated}
          onChange={(event) => setDeprecated(event.target.checked)}
        />
        {isDeprecated && (
          <FormRow>
            <Field label={t("What to use instead")} optional error={fields.deprecation_message}>
              <Textarea name="deprecation_message" rows={1} defaultValue={settings.deprecation_message} />
            </Field>
            <Field
              label={t("Sunset date")}
              optional
              hint={t("Calls are refused from 00:00 UTC that day.")}
              error={fields.sunset_date}
            >
              <Input name="sunset_date" type="date" max="9999-12-31" defaultValue={sunsetDay} />
            </Field>
          </FormRow>
        )}
        {general && (
          <Notice
            tone="danger"
            action={isOutdated && <Button onClick={showCurrent}>{t("Start from their version")}</Button>}
          >
            {general}
          </Notice>
        )}
        {mayEdit && (
          <Button type="submit" variant="primary" pending={update.isPending} className="self-start">
            {t("Save settings")}
          </Button>
        )}
      </Form>
    </fieldset>
  );
}
