"use client";

import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Fact } from "@/components/ui/facts";
import { labelOfReason } from "./report-words";
import { ratingsInput } from "./report-params";

/** For the head of a tool's page. An admin's query also finds a tool that they have just disabled. */
export function FeedbackFacts({ name, mayUse }: { name: string; mayUse: boolean }) {
  const t = useT();
  const trpc = useTRPC();
  const manages = useViewer().may("reports:Manage");
  const asAdmin = useQuery(trpc.list_ratings.queryOptions(ratingsInput(name), { enabled: manages }));
  const asCaller = useQuery(trpc.get_tool_ratings.queryOptions({ tool_name: name }, { enabled: mayUse && !manages }));
  const { avg_rating = null, rating_count = 0, open_reports = [] } = asAdmin.data ?? asCaller.data ?? {};
  const reported = open_reports.map(({ reason, count }) =>
    t("{reason} ({count, plural, one {# time} other {# times}})", { reason: labelOfReason(t, reason), count }),
  );
  return (
    <>
      <Fact label={t("Rating")}>
        {avg_rating !== null &&
          t("{average} of 5, from {count, plural, one {# rating} other {# ratings}}", {
            average: avg_rating.toFixed(1),
            count: rating_count,
          })}
      </Fact>
      <Fact label={t("Open reports")}>{reported.length > 0 && t.list(reported, "commas")}</Fact>
    </>
  );
}
