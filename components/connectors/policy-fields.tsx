"use client";

import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Field } from "@/components/ui/field";
import { FormRow } from "@/components/ui/form";
import { Input, Select } from "@/components/ui/input";
import { Notice } from "@/components/ui/notice";
import { Segmented } from "@/components/ui/segmented";
import type { DataPolicy } from "@/server/providers/connectors/connector";
import { connectorKinds, type ConnectorKind } from "@/server/providers/connectors/kinds";
import { connectorLimits } from "@/server/providers/connectors/limits";
import { TableTree, type Table } from "./table-tree";

interface PolicyProps {
  policy: DataPolicy;
  onChange: (policy: DataPolicy) => void;
}

const scopes = (t: Translate) =>
  [
    { value: "all", label: t("Every table, new ones too") },
    { value: "chosen", label: t("Only those chosen") },
  ] as const;

export function TableChoices({ tables, policy, onChange }: PolicyProps & { tables: Table[] }) {
  const t = useT();
  const chooseAll = () => tables.map(({ name }) => name);
  return (
    <div className="flex flex-col gap-3">
      <div className="flex min-h-8 flex-wrap items-center gap-2">
        <Segmented
          label={t("Tables that can be read")}
          value={policy.tables ? "chosen" : "all"}
          options={scopes(t)}
          onChange={(scope) => onChange({ ...policy, tables: scope === "all" ? undefined : chooseAll() })}
        />
        {policy.tables && (
          <Button
            variant="ghost"
            onClick={() => onChange({ ...policy, tables: policy.tables?.length ? [] : chooseAll() })}
          >
            {policy.tables.length > 0 ? t("Choose none") : t("Choose all")}
          </Button>
        )}
      </div>
      <TableTree tables={tables} policy={policy} onChange={onChange} />
      <StrayNames tables={tables} policy={policy} onChange={onChange} />
    </div>
  );
}

/** The tree has no row for them, and a renamed column is no longer masked. */
function StrayNames({ tables, policy, onChange }: PolicyProps & { tables: Table[] }) {
  const t = useT();
  const byName = new Map(tables.map((table) => [table.name, table]));
  const isColumn = (text: string) =>
    [...text.matchAll(/\./g)].some(({ index }) =>
      byName.get(text.slice(0, index))?.columns.some(({ name }) => name === text.slice(index + 1)),
    );
  const kept = {
    tables: policy.tables?.filter((name) => byName.has(name)),
    masked_columns: policy.masked_columns?.filter(isColumn),
  };
  const strays = [
    ...(policy.masked_columns?.filter((text) => !isColumn(text)) ?? []),
    ...(policy.tables?.filter((name) => !byName.has(name)) ?? []),
  ];
  if (strays.length === 0) return null;
  const named = strays.slice(0, 10).map((name) => `\`${name}\``);
  return (
    <Notice
      tone="warning"
      title={t("The policy names what can't be found here now")}
      action={<Button onClick={() => onChange({ ...policy, ...kept })}>{t("Take these out")}</Button>}
    >
      {t(
        "{names}{hasMore, select, true { and more} other {}}. If a masked column was renamed, mask it under its new name.",
        { names: named.join(", "), hasMore: strays.length > named.length },
      )}
    </Notice>
  );
}

export function BoundFields({ kind, policy, onChange }: PolicyProps & { kind: ConnectorKind }) {
  const t = useT();
  const { isDatabase } = connectorKinds[kind];
  const { usualRows, mostRows, policyRows } = connectorLimits;
  return (
    <FormRow>
      <Field
        label={t("Row cap")}
        optional
        hint={t("Without one, a call gets {usualRows} rows and may ask for up to {mostRows}.", {
          usualRows,
          mostRows: t.number(mostRows),
        })}
      >
        <Input
          type="number"
          min={1}
          max={policyRows}
          value={policy.max_rows ?? ""}
          onChange={({ target }) => onChange({ ...policy, max_rows: target.value ? target.valueAsNumber : undefined })}
        />
      </Field>
      <Field label={t("Writes")} hint={t("A key or a rule can still ask for a confirmation or an approval.")}>
        <Select
          value={policy.writes ?? (isDatabase ? "" : "consent")}
          onChange={({ target }) =>
            onChange({ ...policy, writes: (target.value || undefined) as DataPolicy["writes"] })
          }
        >
          {isDatabase && <option value="">{t("None")}</option>}
          <option value="consent">{t("Each needs a confirmation")}</option>
          <option value="allowed">{t("Allowed")}</option>
        </Select>
      </Field>
    </FormRow>
  );
}
