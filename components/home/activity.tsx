"use client";

import { Figures } from "@/components/charts/figure";
import { useT } from "@/components/i18n/use-t";
import { logScope } from "@/components/logs/log-params";
import { NoCalls } from "@/components/logs/no-calls";
import { QuotaFigure } from "@/components/overview/quota-figure";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import { CopyableId } from "@/components/ui/copy-button";
import { Page, Section } from "@/components/ui/page";
import { CallCounts } from "./call-counts";
import { FirstSteps } from "./first-steps";
import { recentDays, visibleActivity } from "./home-queries";
import { RecentCalls } from "./recent-calls";

export function Activity() {
  const t = useT();
  const { me, may, publicUrl } = useViewer();
  const visible = visibleActivity(me);
  const endpoint = (
    <p className="flex h-8 items-center gap-2 rounded-md border pr-0.5 pl-2.5">
      <span className="text-xs font-medium text-muted">MCP</span>
      <CopyableId id={`${publicUrl}/mcp`} label={t("MCP address")} />
    </p>
  );
  return (
    <Page
      title={t("Home")}
      description={t("{scope, select, self {Your calls} other {Calls}} in {organization}.", {
        scope: logScope(me),
        organization: me.organization.name,
      })}
      actions={endpoint}
    >
      {!may("services:Manage") && <FirstSteps />}
      {visible.counts ? (
        <CallCounts />
      ) : (
        <Figures className="grid-cols-1">
          <QuotaFigure />
        </Figures>
      )}
      {visible.calls && (
        <Section
          title={t("Recent calls")}
          action={
            <ButtonLink href="/logs" prefetch={false} variant="ghost">
              {t("View all")}
            </ButtonLink>
          }
        >
          <RecentCalls empty={<NoCalls days={recentDays} />} />
        </Section>
      )}
    </Page>
  );
}
