import clsx from "clsx";
import { useT } from "@/components/i18n/use-t";

interface ChangeProps {
  value: number;
  previous: number;
  /** For failures and waits, where a marked rise deserves the eye. */
  riseIsBad?: boolean;
}

const markedPercent = 20;

export function Change({ value, previous, riseIsBad = false }: ChangeProps) {
  const t = useT();
  if (previous === 0) return <span className="text-muted">{value === 0 ? "0%" : t("new|change")}</span>;
  const percent = Math.round((value / previous - 1) * 100);
  const sign = percent > 0 ? "+" : percent < 0 ? "−" : "";
  return (
    <span className={clsx(riseIsBad && percent >= markedPercent ? "font-medium text-danger" : "text-muted")}>
      {percent >= 900 ? `${t.number(Math.round(value / previous))}×` : `${sign}${Math.abs(percent)}%`}
    </span>
  );
}
