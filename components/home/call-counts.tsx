"use client";

import { useQuery } from "@tanstack/react-query";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { Figures } from "@/components/charts/figure";
import { useT } from "@/components/i18n/use-t";
import { logLinkUnder } from "@/components/overview/log-links";
import { overviewPollMs } from "@/components/overview/overview-params";
import { TotalFigure } from "@/components/overview/total-figure";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import { Section } from "@/components/ui/page";
import { callCountsInput } from "./home-queries";

const figures = ["count", "success", "failed", "refused"] as const;

/** The Overview's own totals for the last day. */
export function CallCounts({ service }: { service?: string }) {
  const t = useT();
  const trpc = useTRPC();
  const { me } = useViewer();
  const query = useQuery(
    trpc.get_overview.queryOptions(callCountsInput(me, service), { refetchInterval: overviewPollMs }),
  );
  const overviewLink = (
    <ButtonLink href={{ pathname: "/overview", query: service && { service } }} prefetch={false} variant="ghost">
      {t("View charts")}
    </ButtonLink>
  );
  return (
    <Section title={t("Last 24 hours")} action={overviewLink}>
      <QueryView query={query}>
        {(overview) => (
          <Figures className="grid-cols-2 @xl:grid-cols-4">
            {figures.map((name) => (
              <TotalFigure key={name} name={name} overview={overview} link={logLinkUnder({ service })} />
            ))}
          </Figures>
        )}
      </QueryView>
    </Section>
  );
}
