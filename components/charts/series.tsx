import clsx from "clsx";

export const fills = {
  calm: "text-chart-calm pattern-light",
  danger: "text-chart-danger pattern-solid",
  warning: "text-chart-warning pattern-striped",
  neutral: "text-muted pattern-dotted",
};

export const strokes = {
  solid: { ink: "text-accent-text", dashes: undefined, point: "rounded-full bg-current" },
  dashed: { ink: "text-success", dashes: "5 3", point: "rotate-45 border border-current bg-surface" },
  /** For what a chart is compared with. */
  faint: { ink: "text-muted/80", dashes: "1.5 3", point: undefined },
};

export type Look = { fill: keyof typeof fills } | { stroke: keyof typeof strokes };

/** One measure, read from each of a chart's points. */
export type Series<Point> = Look & {
  label: string;
  /** Null where nothing was measured. */
  value: (point: Point) => number | null;
  /** Where the mark leads. */
  href: (point: Point) => string;
};

export interface ChartProps<Point> {
  label: string;
  points: readonly Point[];
  /** `tick` is short enough for the axis. */
  describe: (point: Point) => { name: string; tick: string };
  /** Fills are stacked as bars, from the bottom up. Strokes are lines. */
  series: readonly Series<Point>[];
  format: (value: number) => string;
  /** All of a point's bars together. */
  total?: Pick<Series<Point>, "label" | "value" | "href">;
}

export function Swatch({ look }: { look: Look }) {
  if ("fill" in look) return <span className={clsx("size-2.5 shrink-0 rounded-xs", fills[look.fill])} />;
  const { ink, dashes } = strokes[look.stroke];
  return (
    <svg aria-hidden className={clsx("h-2.5 w-3.5 shrink-0", ink)}>
      <path d="M0 5H14" stroke="currentColor" strokeWidth={1.5} strokeDasharray={dashes} />
    </svg>
  );
}
