"use client";

import clsx from "clsx";
import type { MouseEvent, ReactNode } from "react";

// By the table's own width, so that columns also make way for the peek panel.
const visibility = {
  always: "",
  medium: "hidden @lg:table-cell",
  wide: "hidden @3xl:table-cell",
};

export interface Column<Row> {
  header: string;
  cell: (row: Row) => ReactNode;
  /** A width class. Columns without one share the rest. */
  width?: string;
  show?: keyof typeof visibility;
  align?: "right";
  muted?: boolean;
}

export interface DataTableProps<Row> {
  label: string;
  rows: readonly Row[];
  rowId: (row: Row) => string;
  /** The first column names the row, and is the button that opens it. */
  columns: readonly Column<Row>[];
  openId?: string | null;
  onOpen?: (row: Row) => void;
  empty: ReactNode;
  footer?: ReactNode;
}

export function DataTable<Row>({ label, rows, rowId, columns, openId, onOpen, empty, footer }: DataTableProps<Row>) {
  if (rows.length === 0) return <div className="rounded-lg border">{empty}</div>;

  const cellClass = (column: Column<Row>) =>
    clsx("truncate px-3", visibility[column.show ?? "always"], column.align === "right" ? "text-right" : "text-left");

  function openFromRow(event: MouseEvent, row: Row) {
    const isOnControl = event.target instanceof Element && event.target.closest("a, button");
    if (!isOnControl && !getSelection()?.toString()) onOpen?.(row);
  }

  return (
    <div className="@container overflow-clip rounded-lg border">
      <table aria-label={label} className="w-full table-fixed tabular-nums">
        <thead>
          <tr className="h-9 bg-subtle text-xs text-muted">
            {columns.map((column) => (
              <th key={column.header} scope="col" className={clsx(cellClass(column), column.width, "font-medium")}>
                {column.header}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr
              key={rowId(row)}
              aria-current={rowId(row) === openId || undefined}
              onClick={(event) => openFromRow(event, row)}
              className={clsx(
                "h-10 border-t aria-[current]:bg-accent-soft",
                onOpen && "cursor-pointer hover:bg-subtle",
              )}
            >
              {columns.map((column, index) => (
                <td key={column.header} className={clsx(cellClass(column), column.muted && "text-muted")}>
                  {index === 0 && onOpen ? (
                    <button
                      type="button"
                      data-row={rowId(row)}
                      onClick={() => onOpen(row)}
                      className="block max-w-full scroll-m-16 truncate rounded-xs text-left"
                    >
                      {column.cell(row)}
                    </button>
                  ) : (
                    column.cell(row)
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {footer}
    </div>
  );
}

export function focusRow(id: string): void {
  document.querySelector<HTMLElement>(`[data-row="${CSS.escape(id)}"]`)?.focus();
}
