"use client";

import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Fact } from "@/components/ui/facts";
import { formatCount } from "@/components/ui/format";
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
  const reported = open_reports.map(({ reason, count }) => `${labelOfReason(reason)} (${formatCount(count, "time")})`);
  return (
    <>
      <Fact label={t("Rating")}>
        {avg_rating !== null && `${avg_rating.toFixed(1)} of 5, from ${formatCount(rating_count, "rating")}`}
      </Fact>
      <Fact label={t("Open reports")}>{reported.length > 0 && reported.join(", ")}</Fact>
    </>
  );
}
