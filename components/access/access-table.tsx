"use client";

import { Blocks } from "lucide-react";
import { useState } from "react";
import type { AccessRow, Outputs } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import { DataTable } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { accessColumns } from "./access-columns";
import { BulkChangeBar } from "./bulk-change-bar";
import type { Subject } from "./subject";

interface AccessTableProps {
  subject: Subject;
  mayEdit: boolean;
  list: Outputs["list_user_access"];
  onOpenService: (name: string) => void;
  /** Absent while no filter is set. */
  onClearFilters?: () => void;
}

/** One page of services or tools. What is selected stays so across pages and searches. */
export function AccessTable({
  subject,
  mayEdit,
  list: { access, total },
  onOpenService,
  onClearFilters,
}: AccessTableProps) {
  const mayAddService = useViewer().may("services:Manage");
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
        label={type === "tool" ? "Access by tool" : "Access by service"}
        rows={access}
        rowId={(row) => row.name}
        columns={accessColumns(type, subject, mayEdit)}
        onOpen={type === "service" ? (row) => onOpenService(row.name) : undefined}
        selection={mayEdit ? selection : undefined}
        empty={
          onClearFilters ? (
            <NoMatches onClear={onClearFilters} />
          ) : (
            <EmptyState
              icon={Blocks}
              title="Nothing to grant yet"
              action={mayAddService && <ButtonLink href="/services?new=true">Add service</ButtonLink>}
            >
              Once a service has tools, they are allowed or denied here.
            </EmptyState>
          )
        }
        footer={<UrlPager total={total} />}
      />
      <BulkChangeBar subject={subject} rows={asLastSeen} onClear={() => setSelected([])} />
    </>
  );
}
