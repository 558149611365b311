"use client";

import { useId } from "react";
import type { LogRow } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Field } from "@/components/ui/field";
import { FormRow, type FormValues } from "@/components/ui/form";
import { FormDialog } from "@/components/ui/form-dialog";
import { Input, Select } from "@/components/ui/input";
import type { LogFilterChange, LogFilters } from "./log-params";
import { describeFilter, moreFilterEntries, type FilterKind } from "./more-filters";

interface MoreFiltersDialogProps {
  filters: LogFilters;
  /** The rows on show, whose values are suggested. */
  logs: LogRow[];
  onChange: (change: LogFilterChange) => void;
  onClose: () => void;
}

export function MoreFiltersDialog({ filters, logs, onChange, onClose }: MoreFiltersDialogProps) {
  const t = useT();
  function apply(values: FormValues) {
    const texts = moreFilterEntries.map(([name]) => [name, values.optionalText(name) ?? null]);
    onChange({
      ...(Object.fromEntries(texts) as LogFilterChange),
      code: values.optionalText("code")?.toUpperCase() ?? null,
      min_ms: values.optionalNumber("min_ms") ?? null,
    });
    onClose();
  }
  return (
    <FormDialog
      wide
      title={t("More filters")}
      description={t("A call must match all that you fill in.")}
      submitLabel={t("Apply")}
      pending={false}
      onSubmit={apply}
      onClose={onClose}
    >
      <FormRow>
        {moreFilterEntries.map(([name, kind]) =>
          name === "min_ms" ? (
            <Field key={name} label={t("{label} (ms)", { label: t(kind.label) })}>
              <Input name={name} type="number" min={0} step="any" defaultValue={filters[name] ?? ""} />
            </Field>
          ) : (
            <Field key={name} label={t(kind.label)}>
              <FilterControl name={name} kind={kind} value={filters[name] ?? ""} logs={logs} />
            </Field>
          ),
        )}
      </FormRow>
    </FormDialog>
  );
}

function FilterControl({ name, kind, value, logs }: { name: string; kind: FilterKind; value: string; logs: LogRow[] }) {
  const t = useT();
  const listId = useId();
  if (kind.choices) {
    return (
      <Select name={name} defaultValue={value}>
        <option value="">{t("Any")}</option>
        {Object.entries(kind.choices).map(([choice, label]) => (
          <option key={choice} value={choice}>
            {t(label)}
          </option>
        ))}
      </Select>
    );
  }
  const seen = new Set(logs.flatMap((log) => kind.of?.(log) ?? []));
  return (
    <>
      <Input
        name={name}
        defaultValue={value}
        placeholder={kind.placeholder ? t(kind.placeholder) : kind.example}
        list={listId}
      />
      <datalist id={listId}>
        {[...seen].map((one) => (
          <option key={one} value={one} label={describeFilter(t, kind, one, logs)} />
        ))}
      </datalist>
    </>
  );
}
