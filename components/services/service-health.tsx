"use client";

import { ScrollText } from "lucide-react";
import type { Service } from "@/components/api/types";
import { CallCounts } from "@/components/home/call-counts";
import { recentDays, visibleActivity } from "@/components/home/home-queries";
import { RecentCalls } from "@/components/home/recent-calls";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { logsHref } from "@/components/logs/log-params";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Fact, Facts } from "@/components/ui/facts";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Prose } from "@/components/ui/prose";
import { RelativeTime } from "@/components/ui/time";
import { isConnectorKind } from "@/server/providers/connectors/kinds";

function whyUnscheduled(t: Translate, { kind, can_refresh, enabled }: Service): string {
  if (isConnectorKind(kind)) return t("When someone tests the connection.");
  if (!can_refresh) return t("None. It has no address to read its tools from.");
  return enabled ? t("Only on request.") : t("None while it is disabled.");
}

export function ServiceHealth({ service }: { service: Service }) {
  const t = useT();
  const { name, health } = service;
  const visible = visibleActivity(useViewer().me);
  const time = <RelativeTime at={health.checked_at} />;
  const failures = (
    <ButtonLink href={logsHref({ service: name, outcome: "failed" })} prefetch={false} variant="ghost">
      {t("View failures")}
    </ButtonLink>
  );
  const noCalls = (
    <EmptyState icon={ScrollText} title={t("No calls")}>
      {t("Nobody has called its tools in the last {days} days. Open one to try it.", { days: recentDays })}
    </EmptyState>
  );
  return (
    <>
      {health.error !== null && (
        <Notice tone="danger" title={t("The last check failed, and changed no tool")}>
          <p className="whitespace-pre-wrap">
            <Prose text={health.error} />
          </p>
        </Notice>
      )}
      <div className="rounded-lg border p-4">
        <Facts>
          <Fact label={t("Last check")}>
            {health.error === null ? t.rich("Passed, {time}", { time }) : t.rich("Failed, {time}", { time })}
          </Fact>
          <Fact label={t("Next check")}>
            {health.next_check_at ? <RelativeTime at={health.next_check_at} /> : whyUnscheduled(t, service)}
          </Fact>
        </Facts>
      </div>
      {visible.counts && <CallCounts service={name} />}
      {visible.calls && (
        <Section title={t("Recent calls")} action={failures}>
          <RecentCalls service={name} empty={noCalls} />
        </Section>
      )}
    </>
  );
}
