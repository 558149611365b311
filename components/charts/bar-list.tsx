import clsx from "clsx";
import type { ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { CellLink } from "./cell-link";
import { percentOf } from "./percent";

export interface BarColumn<Row> {
  header: string;
  /** Null for a cell that leads nowhere. */
  href: (row: Row) => string | null;
  cell: (row: Row) => ReactNode;
  /** Left out where the list is narrow. */
  isOptional?: boolean;
}

interface BarListProps<Row> {
  label: string;
  rows: readonly Row[];
  /** The headers of the names and of the bars' values. */
  headers: [name: string, value: string];
  describe: (row: Row) => { id: string; name: ReactNode; value: number; href: string };
  columns?: readonly BarColumn<Row>[];
  format?: (value: number) => string;
  tone?: keyof typeof tones;
  empty: string;
}

const tones = { calm: "bg-chart-calm/20", warning: "bg-chart-warning/20", danger: "bg-chart-danger/15" };

/** A ranking: a table whose first column is also its bar chart. */
export function BarList<Row>({
  label,
  rows,
  headers,
  describe,
  columns = [],
  format,
  tone = "calm",
  empty,
}: BarListProps<Row>) {
  const t = useT();
  if (rows.length === 0) return <p className="grid flex-1 place-items-center py-6 text-muted">{empty}</p>;
  const highest = Math.max(...rows.map((row) => describe(row).value));
  const look = ({ isOptional }: BarColumn<Row>) => clsx("w-16 text-right", isOptional && "@max-sm:hidden");
  return (
    <table aria-label={label} className="w-full table-fixed whitespace-nowrap tabular-nums">
      <thead>
        <tr className="h-6 text-xs text-muted *:font-medium">
          <th scope="col" className="text-left">
            {headers[0]}
          </th>
          <th scope="col" className="w-18 text-right">
            {headers[1]}
          </th>
          {columns.map((column) => (
            <th key={column.header} scope="col" className={look(column)}>
              {column.header}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => {
          const { id, name, value, href } = describe(row);
          return (
            <tr key={id} className="h-8">
              <th scope="row" className="text-left font-normal">
                <CellLink href={href} className="relative my-0.5 flex min-h-7 items-center px-2">
                  <span
                    style={{ width: `${percentOf(value, highest)}%` }}
                    className={clsx("absolute inset-y-0 left-0 min-w-0.5 rounded-sm", tones[tone])}
                  />
                  <span className="relative line-clamp-2 wrap-anywhere whitespace-normal">{name}</span>
                </CellLink>
              </th>
              <td className="text-right font-medium">
                {/* The row's name is the keyboard's way to the same place. */}
                <CellLink href={href} tabIndex={-1}>
                  {(format ?? t.number)(value)}
                </CellLink>
              </td>
              {columns.map((column) => {
                const target = column.href(row);
                return (
                  <td key={column.header} className={clsx(look(column), target === null && "text-muted")}>
                    {target === null ? column.cell(row) : <CellLink href={target}>{column.cell(row)}</CellLink>}
                  </td>
                );
              })}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
