"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { failureMessageOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { OrganizationRow, Plan } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { formatAllowance, formatRate } from "@/components/plans/format";
import { featureNames, planTitles } from "@/components/plans/plan-names";
import { Choice } from "@/components/ui/choice";
import { FieldGroup } from "@/components/ui/field";
import { FormDialog } from "@/components/ui/form-dialog";
import { Notice } from "@/components/ui/notice";

const summaryOf = (t: Translate, { monthly_calls, calls_per_minute, features }: Plan) =>
  [
    formatAllowance(t, monthly_calls),
    formatRate(t, calls_per_minute),
    ...features.map((feature) => t(featureNames[feature])),
  ].join(" · ");

/** What stops working at once. */
function lossesOf(t: Translate, used: number, from: Plan, to: Plan): string {
  const lost = from.features.filter((feature) => !to.features.includes(feature));
  const isSpent = to.monthly_calls !== null && used >= to.monthly_calls;
  return [
    lost.length > 0 &&
      t("It loses {features}. Nothing is deleted.", {
        features: t.list(lost.map((feature) => t(featureNames[feature]))),
      }),
    isSpent &&
      t("It has made {count, plural, one {# call} other {# calls}} this month, so further ones will be refused.", {
        count: used,
      }),
  ]
    .filter(Boolean)
    .join(" ");
}

export function ChangePlanDialog({ organization, onClose }: { organization: OrganizationRow; onClose: () => void }) {
  const t = useT();
  const trpc = useTRPC();
  const [chosen, setChosen] = useState(organization.plan);
  const list = useQuery(trpc.list_plans.queryOptions({}));
  const change = useMutation(trpc.set_organization_plan.mutationOptions({ onSuccess: onClose }));
  const [from, to] = [organization.plan, chosen].map((name) => list.data?.plans.find(({ plan }) => plan === name));
  const losses = from && to && from !== to && lossesOf(t, organization.calls_this_month, from, to);
  return (
    <FormDialog
      title={t("Change the plan of {name}", { name: organization.name })}
      description={t("It holds from the next call. This month's count stays.")}
      submitLabel={t("Change plan")}
      pending={change.isPending}
      error={failureMessageOf(change.error)}
      onSubmit={() => change.mutate({ organization_id: organization.organization_id, plan: chosen })}
      onClose={onClose}
    >
      <QueryView query={list}>
        {({ plans }) => (
          <FieldGroup legend={t("Plan")}>
            {plans.map((plan) => (
              <Choice
                key={plan.plan}
                type="radio"
                name="plan"
                label={planTitles[plan.plan]}
                hint={summaryOf(t, plan)}
                checked={plan.plan === chosen}
                onChange={() => setChosen(plan.plan)}
              />
            ))}
          </FieldGroup>
        )}
      </QueryView>
      {losses && <Notice tone="warning">{losses}</Notice>}
    </FormDialog>
  );
}
