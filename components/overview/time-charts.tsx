import { Chart } from "@/components/charts/chart";
import { useT } from "@/components/i18n/use-t";
import type { LogLink } from "./log-links";
import { measures, type MeasureName } from "./measures";
import type { Overview } from "./overview-params";
import { spanLabelsIn } from "./span-labels";

type Bucket = Overview["series"][number];

/** A bucket, beside the one that had its place in the previous period. */
interface Point {
  now: Bucket;
  before?: Bucket;
}

export function TimeCharts({ overview, link }: { overview: Overview; link: LogLink }) {
  const t = useT();
  const { series, previous_series, timezone, interval, totals } = overview;
  const labels = spanLabelsIn(t, timezone, interval);
  const shared = {
    points: series.map((now, index): Point => ({ now, before: previous_series[index] })),
    describe: ({ now }: Point) => labels.bucket(now),
    whole: {
      now: { ...overview.period, ...totals },
      before: { ...overview.previous_period, ...overview.previous_totals },
    },
  };

  const seriesOf = (name: MeasureName, when: keyof Point = "now") => ({
    label: t(measures[name].label),
    value: (point: Point) => point[when]?.[name] ?? null,
    href({ [when]: bucket = series[0] as Bucket }: Point) {
      return link(bucket, measures[name].filters(bucket[name]));
    },
  });
  const previous = (name: MeasureName, label: string) =>
    overview.previous_totals[name] ? [{ ...seriesOf(name, "before"), label, stroke: "faint" } as const] : [];

  return (
    <>
      <Chart
        {...shared}
        id="calls"
        label={interval === "hour" ? t("Calls by hour") : t("Calls by day")}
        height="h-48"
        format={t.number}
        total={seriesOf("count")}
        // Trouble stands on the baseline, where its bars can be compared.
        series={[
          { ...seriesOf("failed"), fill: "danger" },
          { ...seriesOf("refused"), fill: "warning" },
          ...(totals.unknown > 0 ? [{ ...seriesOf("unknown"), fill: "neutral" } as const] : []),
          { ...seriesOf("success"), fill: "calm" },
          ...previous("count", t("Previous period")),
        ]}
      />
      <Chart
        {...shared}
        id="duration"
        label={t("Duration")}
        height="h-32"
        format={t.duration}
        series={[
          { ...seriesOf("p50_ms"), stroke: "dashed" },
          { ...seriesOf("p95_ms"), stroke: "solid" },
          ...previous("p95_ms", t("Previous p95")),
        ]}
      />
    </>
  );
}
