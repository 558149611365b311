"use client";

import { useQueryState } from "nuqs";
import type { ReactNode } from "react";
import { DataTable, findRowOpener, type DataTableProps } from "./data-table";
import { PeekPanel } from "./peek-panel";
import { useShortcuts } from "./use-shortcuts";

interface PeekTableProps<Row> extends Omit<DataTableProps<Row>, "openId" | "onOpen"> {
  /** A shared link may name a row that is not among those shown. */
  peek: (id: string, row: Row | undefined) => { title: ReactNode; content: ReactNode } | undefined;
  peekLabel: string;
}

/** A table whose rows open beside it. The open row is `?peek=`; J and K move, Esc closes. */
export function PeekTable<Row>({ peek, peekLabel, ...table }: PeekTableProps<Row>) {
  const { rows, rowId } = table;
  const [openId, setOpenId] = useQueryState("peek");
  const index = rows.findIndex((row) => rowId(row) === openId);

  function open(row: Row) {
    // Back closes the panel, however many rows were passed on the way.
    void setOpenId(rowId(row), { history: openId === null ? "push" : "replace" });
    findRowOpener(rowId(row))?.scrollIntoView({ block: "nearest" });
  }

  function close() {
    void setOpenId(null);
    if (openId !== null) findRowOpener(openId)?.focus();
  }

  const opener = (row: Row | undefined) => (row === undefined ? undefined : () => open(row));
  const openNext = opener(rows[index + 1]);
  const openPrevious = opener(rows[index - 1]);
  useShortcuts({ j: openNext, k: openPrevious, escape: openId === null ? undefined : close });

  const openRow = rows[index];
  const peeked = openId === null ? undefined : peek(openId, openRow);
  return (
    <>
      <DataTable {...table} openId={openId} onOpen={open} />
      {peeked && (
        <PeekPanel
          key={openId}
          label={peekLabel}
          title={peeked.title}
          href={openRow && table.rowHref?.(openRow)}
          onNext={openNext}
          onPrevious={openPrevious}
          onClose={close}
        >
          {peeked.content}
        </PeekPanel>
      )}
    </>
  );
}
