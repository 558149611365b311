"use client";

import { useQuery } from "@tanstack/react-query";
import { AiCaps } from "@/components/ai/ai-caps";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import { Page, Section } from "@/components/ui/page";
import { EarlierMonths } from "./earlier-months";
import { PlanCards } from "./plan-cards";
import { planTitles } from "./plan-names";
import { QuotaCard } from "./quota-card";
import { WhatCounts } from "./what-counts";

export function UsageView() {
  const t = useT();
  const { me, may } = useViewer();
  const usage = useQuery(useTRPC().get_plan_usage.queryOptions({}));
  const plan = usage.data?.plan ?? me.organization.plan;
  return (
    <Page
      title={t("Usage and plan")}
      description={t("{organization} is on the {plan} plan, which this instance's operator sets.", {
        organization: me.organization.name,
        plan: planTitles[plan],
      })}
      actions={
        may("operator") && (
          <ButtonLink href={`/organizations?q=${me.organization.organization_id}`}>{t("Manage plans")}</ButtonLink>
        )
      }
    >
      <QueryView query={usage}>
        {(loaded) => (
          <div className="grid gap-4 lg:grid-cols-2">
            <QuotaCard usage={loaded} />
            <EarlierMonths months={loaded.earlier_months} />
            {loaded.ai_caps && <AiCaps caps={loaded.ai_caps} />}
          </div>
        )}
      </QueryView>
      <Section title={t("Plans")}>
        <PlanCards current={plan} />
      </Section>
      <WhatCounts />
    </Page>
  );
}
