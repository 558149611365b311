"use client";

import { useQuery } from "@tanstack/react-query";
import clsx from "clsx";
import { Check, Minus } from "lucide-react";
import type { ReactNode } from "react";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Plan } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { formatAllowance, formatRate } from "./format";
import { featureNames, features, featureTitles, planTitles, type PlanName } from "./plan-names";

interface PlanCardsProps {
  current?: PlanName;
  action?: (plan: Plan) => ReactNode;
}

export function PlanCards({ current, action }: PlanCardsProps) {
  const t = useT();
  const list = useQuery(useTRPC().list_plans.queryOptions({}));
  return (
    <QueryView query={list}>
      {({ plans }) => (
        <ul aria-label={t("Plans")} className="grid grid-cols-[repeat(auto-fit,minmax(10.5rem,1fr))] gap-3">
          {plans.map((plan) => (
            <li
              key={plan.plan}
              className={clsx("flex flex-col gap-1 rounded-lg border p-3", plan.plan === current && "border-accent")}
            >
              <div className="flex min-h-7 items-center justify-between gap-2">
                <h3 className="font-semibold">{planTitles[plan.plan]}</h3>
                {plan.plan === current && <Badge tone="accent">{t("Current")}</Badge>}
                {action?.(plan)}
              </div>
              <Terms plan={plan} />
            </li>
          ))}
        </ul>
      )}
    </QueryView>
  );
}

function Terms({ plan }: { plan: Plan }) {
  const t = useT();
  return (
    <>
      <p className="tabular-nums">{formatAllowance(t, plan.monthly_calls)}</p>
      <p className="mb-1 text-muted tabular-nums">{formatRate(t, plan.calls_per_minute)}</p>
      {features.map((feature) =>
        plan.features.includes(feature) ? (
          <p key={feature} className="flex items-center gap-1.5">
            <Check className="size-3.5 text-success" /> {t(featureTitles[feature])}
          </p>
        ) : (
          <p key={feature} className="flex items-center gap-1.5 text-muted">
            <Minus className="size-3.5" /> {t("No {feature}", { feature: t(featureNames[feature]) })}
          </p>
        ),
      )}
    </>
  );
}
