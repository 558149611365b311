import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";

/** Where a call's time went. The words say all that the bar does. */
export function LogTimings({ timings }: { timings: Outputs["get_tool_log"]["timings"] }) {
  const t = useT();
  const { total_ms, upstream_ms, gateway_ms } = timings;
  if (total_ms === null) return null;
  if (upstream_ms === null || gateway_ms === null)
    return t("{duration}, all in Toolgate", { duration: t.duration(total_ms) });
  return (
    <div className="flex flex-col gap-1">
      {t.duration(total_ms)}
      <div aria-hidden className="flex h-1.5 gap-0.5">
        <span className="min-w-0.5 rounded-full bg-accent" style={{ flexGrow: gateway_ms / total_ms }} />
        <span className="min-w-0.5 rounded-full bg-border-strong" style={{ flexGrow: upstream_ms / total_ms }} />
      </div>
      <span className="flex justify-between gap-2 text-xs text-muted">
        <span>{t("{duration} in Toolgate", { duration: t.duration(gateway_ms) })}</span>{" "}
        <span>{t("{duration} upstream", { duration: t.duration(upstream_ms) })}</span>
      </span>
    </div>
  );
}
