import clsx from "clsx";
import { formatNumber } from "@/components/ui/format";
import { percentOf } from "./scale";
import { fills } from "./series";

const nearlySpentPercent = 80;

export function Meter({ label, used, limit }: { label: string; used: number; limit: number }) {
  const percent = used >= limit ? 100 : percentOf(used, limit);
  const fill = percent === 100 ? "danger" : percent >= nearlySpentPercent ? "warning" : "calm";
  return (
    <div
      role="meter"
      aria-label={label}
      aria-valuenow={percent}
      aria-valuetext={`${formatNumber(used)} of ${formatNumber(limit)}`}
      className="h-2 overflow-clip rounded-xs bg-hover forced-color-adjust-none"
    >
      <div style={{ width: `${percent}%` }} className={clsx("h-full rounded-xs", fills[fill])} />
    </div>
  );
}
