import clsx from "clsx";
import { useT } from "@/components/i18n/use-t";
import { percentOf } from "./percent";
import { fills } from "./series";

const nearlySpentPercent = 80;

interface MeterProps {
  label: string;
  used: number;
  limit: number;
  format?: (value: number) => string;
}

export function Meter({ label, used, limit, format }: MeterProps) {
  const t = useT();
  const show = format ?? t.number;
  const percent = used >= limit ? 100 : percentOf(used, limit);
  const fill = percent === 100 ? "danger" : percent >= nearlySpentPercent ? "warning" : "calm";
  return (
    <div
      role="meter"
      aria-label={label}
      aria-valuenow={percent}
      aria-valuetext={t("{used} of {limit}", { used: show(used), limit: show(limit) })}
      className="h-2 overflow-clip rounded-xs bg-hover forced-color-adjust-none"
    >
      <div style={{ width: `${percent}%` }} className={clsx("h-full rounded-xs", fills[fill])} />
    </div>
  );
}
