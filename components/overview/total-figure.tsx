import { CellLink } from "@/components/charts/cell-link";
import { Change } from "@/components/charts/change";
import { Figure } from "@/components/charts/figure";
import { useT } from "@/components/i18n/use-t";
import type { LogLink } from "./log-links";
import { measures, type MeasureName } from "./measures";
import type { Overview } from "./overview-params";

/** One of the period's totals, above the previous period's. */
export function TotalFigure({ name, overview, link }: { name: MeasureName; overview: Overview; link: LogLink }) {
  const t = useT();
  const { label, filters, riseIsBad } = measures[name];
  const format = name.endsWith("_ms") ? t.duration : t.number;
  const [value, previous] = [overview.totals[name], overview.previous_totals[name]];
  return (
    <Figure label={t(label)} value={value === null ? "–" : format(value)} href={link(overview.period, filters(value))}>
      {previous ? (
        <CellLink href={link(overview.previous_period, filters(previous))}>
          {t.rich("{change} from {previous}", {
            change: value !== null && <Change value={value} previous={previous} riseIsBad={riseIsBad} />,
            previous: format(previous),
          })}
        </CellLink>
      ) : (
        t("None before")
      )}
    </Figure>
  );
}
