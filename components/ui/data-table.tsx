"use client";

import clsx from "clsx";
import Link from "next/link";
import type { MouseEvent, ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";

// By the table's own width, so that columns also make way for the peek panel.
const visibility = {
  always: "",
  medium: "hidden @md:table-cell",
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
  /** Makes the first column a link to the row's full page instead. */
  rowHref?: (row: Row) => string;
  openId?: string | null;
  onOpen?: (row: Row) => void;
  /** Gives each row a checkbox. */
  selection?: { has: (row: Row) => boolean; onChange: (rows: readonly Row[], selected: boolean) => void };
  empty: ReactNode;
  footer?: ReactNode;
}

export function DataTable<Row>(props: DataTableProps<Row>) {
  const t = useT();
  const { label, rows, rowId, rowHref, columns, openId, onOpen, selection, empty, footer } = props;
  if (rows.length === 0) return <div className="rounded-lg border">{empty}</div>;

  const cellClass = (column: Column<Row>) =>
    clsx(
      "truncate px-3",
      visibility[column.show ?? "always"],
      column.align === "right" ? "text-right tabular-nums" : "text-left",
    );

  function openFromRow(event: MouseEvent, row: Row) {
    // React passes on the clicks in a dialog that a cell has opened.
    if (event.target instanceof Node && !event.currentTarget.contains(event.target)) return;
    const isOnControl = event.target instanceof Element && event.target.closest("a, button, label");
    if (!isOnControl && !getSelection()?.toString()) onOpen?.(row);
  }

  function opener(row: Row, children: ReactNode) {
    const shared = { "data-row": rowId(row), children };
    const look = "block w-fit max-w-full scroll-m-16 truncate rounded-xs text-left";
    if (rowHref)
      return <Link href={rowHref(row)} prefetch={false} className={clsx(look, "hover:underline")} {...shared} />;
    return onOpen ? <button type="button" onClick={() => onOpen(row)} className={look} {...shared} /> : children;
  }

  return (
    <div className="@container overflow-clip rounded-lg border">
      <table aria-label={label} className="w-full table-fixed">
        <thead>
          <tr className="h-9 bg-subtle text-xs text-muted">
            {selection && (
              <th scope="col" className="w-8">
                <RowCheckbox
                  label={t("Select this page")}
                  checked={rows.every(selection.has)}
                  onChange={(selected) => selection.onChange(rows, selected)}
                />
              </th>
            )}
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
              {selection && (
                <td>
                  <RowCheckbox
                    label={t("Select {name}", { name: rowId(row) })}
                    checked={selection.has(row)}
                    onChange={(selected) => selection.onChange([row], selected)}
                  />
                </td>
              )}
              {columns.map((column, index) => (
                <td key={column.header} className={clsx(cellClass(column), column.muted && "text-muted")}>
                  {index === 0 ? opener(row, column.cell(row)) : column.cell(row)}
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

function RowCheckbox({
  label,
  checked,
  onChange,
}: {
  label: string;
  checked: boolean;
  onChange: (checked: boolean) => void;
}) {
  return (
    <label className="relative flex h-9 cursor-pointer items-center pl-3">
      <span className="sr-only">{label}</span>
      <input
        type="checkbox"
        checked={checked}
        onChange={(event) => onChange(event.target.checked)}
        className="size-4 accent-accent"
      />
    </label>
  );
}

/** The button or link that opens a row. */
export function findRowOpener(id: string): HTMLElement | null {
  return document.querySelector(`[data-row="${CSS.escape(id)}"]`);
}
