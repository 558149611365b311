"use client";

import { useState } from "react";
import { formErrorsOf } from "@/components/api/failure";
import { useT } from "@/components/i18n/use-t";
import { JsonBlock } from "@/components/ui/code-block";
import { Field } from "@/components/ui/field";
import { Textarea } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Skeleton } from "@/components/ui/skeleton";
import { Badge } from "@/components/ui/badge";
import type { PolicyDraft, PolicyTarget } from "./policy-types";
import { usePreview } from "./use-preview";

export function PreviewPanel({ target, drafts }: { target: PolicyTarget; drafts: PolicyDraft[] }) {
  const t = useT();
  const [triedText, setTriedText] = useState("");
  const preview = usePreview(target, drafts);
  const tried = usePreview(target, drafts, triedText);
  const trial = tried.data?.trial;
  const errors = formErrorsOf(preview.error ? null : tried.error, ["arguments"]);

  return (
    <>
      <Section title={t("Try a call")}>
        <Field
          label={t("Arguments")}
          hint={t("As JSON. They are judged by the saved policies and your draft; nothing is sent.")}
          error={errors.fields.arguments ? t("This isn't a JSON object yet.") : errors.general}
        >
          <Textarea
            rows={4}
            placeholder="{ }"
            value={triedText}
            onChange={(event) => setTriedText(event.target.value)}
          />
        </Field>
        {trial?.refusal && (
          <Notice tone="danger" title={t("Refused")}>
            {trial.refusal.message}
          </Notice>
        )}
        {trial?.arguments && (
          <>
            <p role="status" className="flex items-center gap-2">
              {trial.policies_applied?.length ? (
                <Badge tone="warning">{t("Changed|call")}</Badge>
              ) : (
                <Badge tone="success">{t("Allowed")}</Badge>
              )}
              {t("The service would get:")}
            </p>
            <JsonBlock label={t("Final arguments")} value={trial.arguments} />
          </>
        )}
      </Section>
      <Section title={t("What the agent sees")}>
        {preview.data && <JsonBlock label={t("Schema")} value={preview.data.inputSchema} />}
        {preview.isPending && <Skeleton />}
        {preview.error && (
          <p className="rounded-lg border p-3 text-muted">{t("The schema shows once the draft is valid.")}</p>
        )}
      </Section>
    </>
  );
}
