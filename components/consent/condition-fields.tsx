"use client";

import { Plus, X } from "lucide-react";
import { useId } from "react";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Button, IconButton } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { Field, FieldGroup } from "@/components/ui/field";
import { Input, Select, Textarea } from "@/components/ui/input";
import { operatorLabels, takesList, type ConditionDraft, type Operator } from "./condition-drafts";

interface ConditionFieldsProps {
  drafts: ConditionDraft[];
  toolFields: Outputs["list_condition_fields"]["fields"];
  /** By path, such as `conditions.0.value`. */
  errors: Partial<Record<string, string>>;
  onChange: (drafts: ConditionDraft[]) => void;
}

const allOperators = Object.keys(operatorLabels) as Operator[];

export function ConditionFields({ drafts, toolFields, errors, onChange }: ConditionFieldsProps) {
  const t = useT();
  const listId = useId();
  const operatorsFor = (name: string) => {
    const fitting = toolFields.find(({ field }) => field === name.trim())?.operators;
    return allOperators.filter((operator) => fitting?.includes(operator) ?? true);
  };
  const edit = (draft: ConditionDraft, changes: Partial<ConditionDraft>) =>
    onChange(drafts.map((one) => (one === draft ? { ...one, ...changes } : one)));

  function rename(draft: ConditionDraft, field: string) {
    const fitting = operatorsFor(field);
    edit(draft, { field, operator: fitting.includes(draft.operator) ? draft.operator : fitting[0], saved: undefined });
  }

  function add() {
    const key = (drafts.at(-1)?.key ?? 0) + 1;
    onChange([...drafts, { key, field: "", operator: "greater_than", text: "", if_omitted: true }]);
  }

  return (
    <FieldGroup legend={drafts.length > 1 ? t("Only when all of these hold") : t("Only when")}>
      <datalist id={listId}>
        {toolFields.map(({ field }) => (
          <option key={field} value={field} />
        ))}
      </datalist>
      {drafts.map((draft, index) => {
        const isList = takesList(draft.operator);
        const Value = isList ? Textarea : Input;
        const errorOf = (part: string) => errors[`conditions.${index}.${part}`];
        return (
          <div key={draft.key} className="flex flex-col gap-3 rounded-lg border p-3">
            <div className="grid gap-3 sm:grid-cols-3">
              <Field label={t("Argument")} error={errorOf("field")}>
                <Input
                  required
                  list={listId}
                  value={draft.field}
                  onChange={({ target }) => rename(draft, target.value)}
                />
              </Field>
              <Field label={t("Comparison")} error={errorOf("operator")}>
                <Select
                  value={draft.operator}
                  onChange={({ target }) => edit(draft, { operator: target.value as Operator, saved: undefined })}
                >
                  {[...new Set([...operatorsFor(draft.field), draft.operator])].map((operator) => (
                    <option key={operator} value={operator}>
                      {t(operatorLabels[operator])}
                    </option>
                  ))}
                </Select>
              </Field>
              <Field
                label={isList ? t("Values") : t("Value")}
                hint={isList ? t("One on each line.") : undefined}
                error={errorOf("value")}
              >
                <Value
                  required
                  value={draft.text}
                  onChange={({ target }) => edit(draft, { text: target.value, saved: undefined })}
                />
              </Field>
            </div>
            <div className="flex items-start justify-between gap-2">
              <Choice
                type="checkbox"
                label={t("Also when the argument is left out")}
                hint={t("A refund with no amount is often a full one.")}
                checked={draft.if_omitted}
                onChange={({ target }) => edit(draft, { if_omitted: target.checked })}
              />
              <IconButton
                icon={X}
                label={t("Remove condition {position}", { position: index + 1 })}
                onClick={() => onChange(drafts.filter((one) => one !== draft))}
              />
            </div>
          </div>
        );
      })}
      <Button icon={Plus} className="w-fit" onClick={add}>
        {t("Add a condition")}
      </Button>
      {drafts.length === 0 && <p className="text-xs text-muted">{t("With none, it covers every call of the tool.")}</p>}
    </FieldGroup>
  );
}
