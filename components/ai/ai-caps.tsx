import type { PlanUsage } from "@/components/api/types";
import { Card } from "@/components/charts/card";
import { Meter } from "@/components/charts/meter";
import { useT } from "@/components/i18n/use-t";

type Caps = NonNullable<PlanUsage["ai_caps"]>;

function CapCard({ title, use, note }: { title: string; use: Caps["workflow_runs"]; note: string }) {
  const t = useT();
  return (
    <Card title={title}>
      <p className="text-muted tabular-nums">
        {t.rich("<figure>{used}</figure> of {limit} used", {
          used: use.used,
          limit: use.limit,
          figure: (text) => <span className="text-2xl font-semibold tracking-tight text-text">{text}</span>,
        })}
      </p>
      <Meter label={title} used={use.used} limit={use.limit} />
      <p className="text-muted">{note}</p>
    </Card>
  );
}

/** The Free plan's two caps, as cells of a grid. */
export function AiCaps({ caps }: { caps: Caps }) {
  const t = useT();
  return (
    <>
      <CapCard
        title={t("AI tool calls today")}
        use={caps.calls_today}
        note={t("Only a success counts. Resets at 00:00 UTC.")}
      />
      <CapCard
        title={t("Workflow runs with an AI tool")}
        use={caps.workflow_runs}
        note={t("Only a success counts. Never resets.")}
      />
    </>
  );
}
