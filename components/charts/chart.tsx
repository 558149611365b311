"use client";

import { parseAsArrayOf, parseAsString, useQueryState } from "nuqs";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Segmented } from "@/components/ui/segmented";
import { Card } from "./card";
import { CellLink } from "./cell-link";
import { Plot } from "./plot";
import { Swatch, type ChartProps } from "./series";

const views = (t: Translate) =>
  [
    { value: "chart", label: t("Chart") },
    { value: "table", label: t("Table") },
  ] as const;

interface ChartCardProps<Point> extends ChartProps<Point> {
  /** Stands in the address while the chart is shown as a table. */
  id: string;
  /** The whole period as one point. The legend then gives its figures. */
  whole?: Point;
  /** A height class. */
  height?: string;
}

export function Chart<Point>({ id, whole, height = "h-44", ...chart }: ChartCardProps<Point>) {
  const t = useT();
  const [tables, setTables] = useQueryState("tables", parseAsArrayOf(parseAsString).withDefault([]));
  const isTable = tables.includes(id);
  const viewSwitch = (
    <Segmented
      label={t("View of {label}", { label: chart.label })}
      value={isTable ? "table" : "chart"}
      options={views(t)}
      onChange={(view) => void setTables(view === "table" ? [...tables, id] : tables.filter((other) => other !== id))}
    />
  );
  return (
    <Card title={chart.label} action={viewSwitch}>
      <Legend {...chart} whole={whole} />
      {isTable ? <PointTable {...chart} /> : <Plot {...chart} className={height} />}
    </Card>
  );
}

function Legend<Point>({ series, format, whole }: ChartProps<Point> & { whole?: Point }) {
  return (
    <ul className="flex flex-wrap gap-x-4 gap-y-1 text-xs text-muted">
      {series.map((one) => {
        const value = whole ? one.value(whole) : null;
        return (
          <li key={one.label} className="flex items-center gap-1.5">
            <Swatch look={one} />
            {whole && value !== null ? (
              <CellLink href={one.href(whole)}>
                {one.label} <span className="font-medium text-text tabular-nums">{format(value)}</span>
              </CellLink>
            ) : (
              one.label
            )}
          </li>
        );
      })}
    </ul>
  );
}

function PointTable<Point>({ label, points, describe, series, total, format }: ChartProps<Point>) {
  const t = useT();
  const columns = total ? [total, ...series] : series;
  return (
    <div className="max-h-80 overflow-auto rounded-md border">
      <table aria-label={label} className="w-full whitespace-nowrap tabular-nums">
        <thead>
          <tr className="sticky top-0 h-8 bg-subtle text-xs text-muted *:px-3 *:font-medium">
            <th scope="col" className="text-left">
              {t("When")}
            </th>
            {columns.map(({ label }) => (
              <th key={label} scope="col" className="text-right">
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {points.toReversed().map((point, index) => (
            <tr key={index} className="h-8 border-t *:px-3">
              <th scope="row" className="text-left font-normal">
                {describe(point).name}
              </th>
              {columns.map(({ label, value, href }) => {
                const amount = value(point);
                return (
                  <td key={label} className="text-right">
                    {amount ? (
                      <CellLink href={href(point)}>{format(amount)}</CellLink>
                    ) : (
                      <span className="text-muted">{amount === null ? "–" : format(0)}</span>
                    )}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
