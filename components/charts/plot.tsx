import clsx from "clsx";
import { line } from "d3-shape";
import Link from "next/link";
import type { ComponentProps } from "react";
import { percentOf } from "./percent";
import { PlotColumns } from "./plot-columns";
import { axisValues } from "./scale";
import { fills, strokes, Swatch, type ChartProps, type Series } from "./series";

const mostTicks = 8;
// With more, full-size points would hide their line on a phone.
const crowdedPoints = 20;

/** Stacked bars and lines over one axis. It is plain markup, so the server draws it and each mark is a link. */
export function Plot<Point>({ className, ...chart }: ChartProps<Point> & { className: string }) {
  const { label, points, describe, series, format } = chart;
  const bars = series.filter((one) => "fill" in one);
  const lines = series.filter((one) => "stroke" in one);
  const heightsOf = (point: Point) => [
    bars.reduce((sum, { value }) => sum + (value(point) ?? 0), 0),
    ...lines.map(({ value }) => value(point) ?? 0),
  ];
  const axis = axisValues(Math.max(0, ...points.flatMap(heightsOf)));
  const top = axis.at(-1) ?? 1;
  const columns = points.map((point) => ({
    marks: <Marks {...chart} point={point} top={top} />,
    readout: <Readout {...chart} point={point} />,
  }));
  return (
    <div className="@container pt-2 pl-13 text-xs tabular-nums forced-color-adjust-none [print-color-adjust:exact]">
      <div className={clsx("relative", className)}>
        {axis.map((value) => (
          <div
            key={value}
            aria-hidden
            style={{ bottom: `${percentOf(value, top)}%` }}
            className={clsx("absolute inset-x-0 border-t", value === 0 && "-mb-px border-border-strong")}
          >
            <span className="absolute right-full mr-2 -translate-y-1/2 whitespace-nowrap text-muted">
              {format(value)}
            </span>
          </div>
        ))}
        <PlotColumns label={label} columns={columns} />
        <svg
          aria-hidden
          viewBox={`0 0 ${points.length} 100`}
          preserveAspectRatio="none"
          className="pointer-events-none absolute inset-0 size-full overflow-visible"
        >
          {lines.map(({ label, stroke, value }) => (
            <path
              key={label}
              d={pathThrough(points.map(value), top)}
              fill="none"
              stroke="currentColor"
              strokeWidth={1.5}
              strokeDasharray={strokes[stroke].dashes}
              strokeLinejoin="round"
              vectorEffect="non-scaling-stroke"
              className={strokes[stroke].ink}
            />
          ))}
        </svg>
      </div>
      <Ticks ticks={points.map((point) => describe(point).tick)} />
    </div>
  );
}

/** The line breaks where nothing was measured, since a straight stretch there would pass for a measurement. */
function pathThrough(values: (number | null)[], top: number): string {
  const draw = line<number | null>(
    (_, index) => index + 0.5,
    (value) => percentOf(top - (value ?? 0), top),
  );
  return draw.defined((value) => value !== null)(values) ?? "";
}

function Marks<Point>({
  point,
  points,
  top,
  describe,
  series,
  total,
  format,
}: ChartProps<Point> & { point: Point; top: number }) {
  const linkOf = ({ label, value, href }: Pick<Series<Point>, "label" | "value" | "href">) => ({
    href: href(point),
    "aria-label": `${describe(point).name}, ${label}: ${format(value(point) ?? 0)}`,
    "data-series": label,
  });
  const heightOf = ({ value }: Series<Point>) => `${percentOf(value(point) ?? 0, top)}%`;
  const bars = series.filter((one) => "fill" in one).filter(({ value }) => value(point));
  const lines = series.filter((one) => "stroke" in one).filter(({ value }) => value(point));
  return (
    <>
      {total && bars.length > 0 && <Mark {...linkOf(total)} className="absolute inset-0" />}
      <div className="pointer-events-none absolute inset-y-0 left-1/2 flex w-[72%] max-w-14 -translate-x-1/2 flex-col-reverse">
        {bars.map((bar) => (
          // However few its calls, a segment stays thick enough to see and to click.
          <Mark
            key={bar.label}
            {...linkOf(bar)}
            style={{ height: heightOf(bar) }}
            className={clsx("pointer-events-auto min-h-[3px] last:rounded-t-xs hover:outline-2", fills[bar.fill])}
          />
        ))}
      </div>
      {lines.map((one) => {
        const { ink, point: shape } = strokes[one.stroke];
        return (
          <Mark
            key={one.label}
            {...linkOf(one)}
            style={{ bottom: heightOf(one) }}
            className={clsx(
              "group/point absolute left-1/2 grid -translate-x-1/2 translate-y-1/2 place-items-center rounded-full",
              shape ? "z-1 size-3.5" : "size-1.5",
              ink,
            )}
          >
            <span
              className={clsx(
                "size-1.5 group-hover/point:scale-150",
                points.length > crowdedPoints && "@max-2xl:scale-50",
                shape ?? "rounded-full group-hover/point:bg-current",
              )}
            />
          </Mark>
        );
      })}
    </>
  );
}

function Mark(props: ComponentProps<typeof Link>) {
  return <Link prefetch={false} tabIndex={-1} {...props} />;
}

function Readout<Point>({ point, describe, series, total, format }: ChartProps<Point> & { point: Point }) {
  return (
    <>
      <p className="mb-1 flex justify-between gap-2 font-medium">
        {describe(point).name}
        {total && <span>{format(total.value(point) ?? 0)}</span>}
      </p>
      {series.map((one) => {
        const value = one.value(point);
        return (
          <p key={one.label} className="flex h-5 items-center gap-1.5">
            <Swatch look={one} />
            <span className="flex-1 text-muted">{one.label}</span>
            {value === null ? "–" : format(value)}
          </p>
        );
      })}
    </>
  );
}

function Ticks({ ticks }: { ticks: string[] }) {
  const every = Math.ceil(ticks.length / mostTicks);
  return (
    <div aria-hidden className="mt-1.5 flex h-4 text-muted">
      {ticks.map((tick, index) => (
        <div key={index} className="flex min-w-0 flex-1 justify-center whitespace-nowrap">
          {index % every === 0 && <span className={clsx(index % (every * 2) !== 0 && "@max-lg:hidden")}>{tick}</span>}
        </div>
      ))}
    </div>
  );
}
