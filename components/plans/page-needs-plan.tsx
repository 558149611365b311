"use client";

import { PackageOpen } from "lucide-react";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Page } from "@/components/ui/page";
import { KeptLog, KeptSkills } from "./kept-data";
import { featureNames, planTitles, type Feature } from "./plan-names";

/** Stands in for a page whose feature the organization's plan lacks. */
export function PageNeedsPlan({ feature, title }: { feature: Feature; title: string }) {
  const t = useT();
  const { me } = useViewer();
  return (
    <Page title={title}>
      <div className="rounded-lg border">
        <EmptyState
          icon={PackageOpen}
          title={t("The {plan} plan doesn't include {feature}", {
            plan: planTitles[me.organization.plan],
            feature: t(featureNames[feature]),
          })}
          action={<ButtonLink href="/usage">{t("Compare plans")}</ButtonLink>}
        >
          {t("Nothing has been deleted. All of it is back once the operator chooses a plan that does.")}
        </EmptyState>
      </div>
      {feature === "skills" ? <KeptSkills /> : <KeptLog />}
    </Page>
  );
}
