"use client";

import { useVirtualizer } from "@tanstack/react-virtual";
import clsx from "clsx";
import { ChevronDown, ChevronRight } from "lucide-react";
import { Switch as Primitive } from "radix-ui";
import { useDeferredValue, useMemo, useRef, useState } from "react";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { SearchInput } from "@/components/ui/search-input";
import type { DataPolicy } from "@/server/providers/connectors/connector";

export type Table = Outputs["list_service_tables"]["tables"][number];

interface Row {
  table: Table;
  column?: Table["columns"][number];
}

const rowHeight = 36;
const keyOf = ({ table, column }: Row) => (column ? `${table.name}.${column.name}` : table.name);
const toggled = (names: string[], name: string, isIn: boolean) =>
  isIn ? [...names, name] : names.filter((one) => one !== name);

/** A search shows the columns that it finds, and the tables that it finds as they are folded. */
function rowsOf(tables: Table[], opened: ReadonlySet<string>, search: string): Row[] {
  const isFound = ({ name }: { name: string }) => name.toLowerCase().includes(search);
  return tables.flatMap((table) => {
    const found = isFound(table) ? undefined : table.columns.filter(isFound);
    const columns = opened.has(table.name) ? table.columns : (found ?? []);
    return found?.length === 0 ? [] : [{ table }, ...columns.map((column) => ({ table, column }))];
  });
}

interface TableTreeProps {
  tables: Table[];
  policy: DataPolicy;
  onChange: (policy: DataPolicy) => void;
}

export function TableTree({ tables, policy, onChange }: TableTreeProps) {
  const t = useT();
  const [search, setSearch] = useState("");
  const [opened, setOpened] = useState<string[]>([]);
  const wanted = useDeferredValue(search.trim().toLowerCase());
  const rows = useMemo(() => rowsOf(tables, new Set(opened), wanted), [tables, opened, wanted]);
  const allowed = policy.tables ?? tables.map(({ name }) => name);
  const masked = policy.masked_columns ?? [];
  const [allowedSet, maskedSet] = [new Set(allowed), new Set(masked)];
  const scroller = useRef<HTMLDivElement>(null);
  // eslint-disable-next-line react-hooks/incompatible-library -- nothing that it returns is memoized
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    initialRect: { width: 0, height: 12 * rowHeight },
    overscan: 10,
  });

  function tableRow(table: Table) {
    const { name, kind, columns } = table;
    const isOpen = opened.includes(name);
    const maskedCount = columns.filter((column) => maskedSet.has(keyOf({ table, column }))).length;
    const Chevron = isOpen ? ChevronDown : ChevronRight;
    return (
      <>
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={() => setOpened(toggled(opened, name, !isOpen))}
          className="flex min-w-0 items-center gap-1.5 rounded-xs"
        >
          <Chevron className="size-4 shrink-0 text-muted" />
          <code className={clsx("truncate text-xs font-medium", !allowedSet.has(name) && "text-muted")}>{name}</code>
        </button>
        {kind === "view" && <Badge>{t("View|database")}</Badge>}
        {maskedCount > 0 && <Badge tone="warning">{t("{count, number} masked", { count: maskedCount })}</Badge>}
        <Switch
          word={t("Allow")}
          label={t("Allow {name}", { name })}
          isOn={allowedSet.has(name)}
          onChange={(isOn) => onChange({ ...policy, tables: toggled(allowed, name, isOn) })}
        />
      </>
    );
  }

  function columnRow(key: string, { name, type }: NonNullable<Row["column"]>) {
    return (
      <>
        <code className="ml-9 truncate text-xs">{name}</code>
        <span className="min-w-0 flex-1 truncate text-xs text-muted">{type}</span>
        <Switch
          word={t("Mask")}
          label={t("Mask {name}", { name: key })}
          isOn={maskedSet.has(key)}
          onChange={(isOn) => onChange({ ...policy, masked_columns: toggled(masked, key, isOn) })}
        />
      </>
    );
  }

  return (
    <div className="flex flex-col gap-2">
      <div
        // Enter in the search box must not submit a policy that is half made.
        onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        className="flex flex-wrap items-center justify-between gap-2"
      >
        <SearchInput label={t("Find a table or column")} value={search} onChange={setSearch} />
        <p className="text-xs text-muted tabular-nums">
          {t(
            "{allowed, number} of {tables, plural, one {# table} other {# tables}} allowed, {columns, plural, one {# column} other {# columns}} masked",
            {
              allowed: tables.filter(({ name }) => allowedSet.has(name)).length,
              tables: tables.length,
              columns: masked.length,
            },
          )}
        </p>
      </div>
      <div ref={scroller} className="max-h-90 overflow-y-auto rounded-lg border">
        {rows.length === 0 && (
          <p className="p-6 text-center text-muted">
            {wanted ? t("No name holds that.") : t("This user can see no tables.")}
          </p>
        )}
        <ul aria-label={t("Tables")} className="relative" style={{ height: virtualizer.getTotalSize() }}>
          {virtualizer.getVirtualItems().map(({ index, start }) => {
            const row = rows[index] as Row;
            const key = keyOf(row);
            return (
              <li
                key={`${row.column ? "column" : "table"} ${key}`}
                aria-posinset={index + 1}
                aria-setsize={rows.length}
                style={{ top: start, height: rowHeight }}
                className={clsx(
                  "absolute inset-x-0 flex items-center gap-2 px-3",
                  !row.column && index > 0 && "border-t",
                )}
              >
                {row.column ? columnRow(key, row.column) : tableRow(row.table)}
              </li>
            );
          })}
        </ul>
      </div>
    </div>
  );
}

interface SwitchProps {
  word: string;
  label: string;
  isOn: boolean;
  onChange: (isOn: boolean) => void;
}

function Switch({ word, label, isOn, onChange }: SwitchProps) {
  return (
    <label className="ml-auto flex h-full shrink-0 cursor-pointer items-center gap-2 text-xs text-muted">
      {word}
      <Primitive.Root
        aria-label={label}
        checked={isOn}
        onCheckedChange={onChange}
        className="h-4.5 w-8 rounded-full bg-muted/50 p-0.5 aria-checked:bg-accent"
      >
        <Primitive.Thumb className="block size-3.5 rounded-full bg-on-accent data-[state=checked]:translate-x-3.5" />
      </Primitive.Root>
    </label>
  );
}
