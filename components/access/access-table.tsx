"use client";

import { useState, type ReactNode } from "react";
import type { AccessRow, Inputs, Outputs } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import { useT } from "@/components/i18n/use-t";
import { DataTable } from "@/components/ui/data-table";
import { accessColumns } from "./access-columns";
import { BulkChangeBar } from "./bulk-change-bar";
import { SelectAllButton } from "./select-all-button";
import type { Subject } from "./subject";

interface AccessTableProps {
  subject: Subject;
  mayEdit: boolean;
  input: Inputs["list_user_access"];
  list: Outputs["list_user_access"];
  onOpenService: (name: string) => void;
  empty: ReactNode;
}

/** One page of services or tools. What is selected stays so across pages and searches. */
export function AccessTable({
  subject,
  mayEdit,
  input,
  list: { access, total },
  onOpenService,
  empty,
}: AccessTableProps) {
  const t = useT();
  const [selected, setSelected] = useState<AccessRow[]>([]);
  // From the rows, which lag behind the address while the next ones load.
  const type = access[0]?.type ?? "service";

  function select(rows: readonly AccessRow[], isSelected: boolean) {
    const others = selected.filter(({ name }) => !rows.some((row) => row.name === name));
    setSelected(isSelected ? [...others, ...rows] : others);
  }
  const selection = { has: (row: AccessRow) => selected.some(({ name }) => name === row.name), onChange: select };
  const asLastSeen = selected.map((row) => access.find(({ name }) => name === row.name) ?? row);

  return (
    <>
      <DataTable
        label={type === "tool" ? t("Access by tool") : t("Access by service")}
        rows={access}
        rowId={(row) => row.name}
        columns={accessColumns(t, type, subject, mayEdit)}
        onOpen={type === "service" ? (row) => onOpenService(row.name) : undefined}
        selection={mayEdit ? selection : undefined}
        empty={empty}
        footer={<UrlPager total={total} />}
      />
      <BulkChangeBar
        subject={subject}
        rows={asLastSeen}
        selectAll={
          total > access.length &&
          selected.length !== total && <SelectAllButton input={input} total={total} onSelect={setSelected} />
        }
        onClear={() => setSelected([])}
      />
    </>
  );
}
