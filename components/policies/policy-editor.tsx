"use client";

import { useQueryStates } from "nuqs";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Field } from "@/components/ui/field";
import { Select } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { DraftForm } from "./draft-form";
import { editorParams } from "./policy-params";
import type { ToolPolicies } from "./policy-types";
import { policyTypes } from "./policy-words";
import { PreviewPanel } from "./preview-panel";
import { RulePicker } from "./rule-picker";
import { SavedPolicies } from "./saved-policies";
import { useDraft } from "./use-draft";

export function PolicyEditor({ saved, listed }: { saved: ToolPolicies; listed: Outputs["list_policy_fields"] }) {
  const t = useT();
  const [params, setParams] = useQueryStates(editorParams);
  const subject = { type: saved.subject_type, id: saved.subject_id, name: saved.subject_name };
  const target = { target_user_id: saved.subject_id, tool_name: saved.tool_name };
  const fields = listed.fields.filter(({ policy_types }) => policy_types.length > 0);
  const field = fields.find(({ field_name }) => field_name === params.field);
  const fitting = policyTypes.filter((type) => field?.policy_types.includes(type));
  const draft = useDraft(
    target,
    saved.policies,
    field,
    fitting.find((type) => type === params.type),
  );

  function finish() {
    draft?.discard();
    void setParams({ field: null, type: null });
  }

  return (
    <div className="grid items-start gap-x-8 gap-y-5 lg:grid-cols-[minmax(0,3fr)_minmax(0,2fr)]">
      <div className="flex min-w-0 flex-col gap-5">
        <Section title={t("Saved policies")}>
          <SavedPolicies
            saved={saved}
            onEdit={(rule) => void setParams({ field: rule.field_name, type: rule.policy_type })}
          />
        </Section>
        <Section title={draft?.replacedCount ? t("Change a policy") : t("Add a policy")}>
          <div className="flex flex-col gap-4">
            {fields.length === 0 && (
              <Notice tone="info">{t("This tool declares no arguments, so there is nothing to limit.")}</Notice>
            )}
            {params.field && !field && (
              <Notice tone="warning">
                {t("The field `{field}` isn't among those listed.", { field: params.field })}
              </Notice>
            )}
            {!listed.is_complete && (
              <Notice tone="info">
                {t("This tool has more fields than are listed. `set_tool_parameter_policy` takes any of them.")}
              </Notice>
            )}
            <Field label={t("Field")} hint={field?.description}>
              <Select
                value={field?.field_name ?? ""}
                onChange={(event) => void setParams({ field: event.target.value, type: null })}
              >
                <option value="">{t("Choose a field…")}</option>
                {fields.map(({ field_name }) => (
                  <option key={field_name}>{field_name}</option>
                ))}
              </Select>
            </Field>
            {field && <RulePicker types={fitting} value={draft?.type} onChange={(type) => void setParams({ type })} />}
            {draft && (
              <DraftForm
                key={`${params.field} ${draft.type}`}
                subject={subject}
                target={target}
                draft={draft}
                onDone={finish}
              />
            )}
          </div>
        </Section>
      </div>
      <div className="flex min-w-0 flex-col gap-5 lg:sticky lg:top-4">
        <PreviewPanel target={target} drafts={draft?.policies ?? []} />
      </div>
    </div>
  );
}
