"use client";

import { Search } from "lucide-react";
import { useQueryStates } from "nuqs";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { ButtonLink } from "@/components/ui/button";
import { Page } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { LearningSettings } from "./learning-settings";
import { MeaningSettings } from "./meaning-settings";
import { MissList } from "./miss-list";
import { searchQualityParams } from "./search-quality-params";

export function SearchQualityView() {
  const t = useT();
  const mayManage = useViewer().may("search:Manage");
  const [{ tab }, setParams] = useQueryStates(searchQualityParams);
  return (
    <Page
      title={t("Search quality")}
      description={t("What agents looked for and didn't find, and two ways to help them.")}
      actions={
        <ButtonLink href="/tools" prefetch={false} icon={Search}>
          {t("Try a search")}
        </ButtonLink>
      }
    >
      <UnreadableParams params={searchQualityParams} />
      <Tabs
        label={t("Search quality")}
        value={tab}
        onChange={(next) => void setParams({ tab: next, state: null, sort: null, page: null })}
        tabs={[
          { value: "misses", label: t("Found nothing"), content: <MissList mayManage={mayManage} /> },
          { value: "meaning", label: t("Meaning"), content: <MeaningSettings mayManage={mayManage} /> },
          { value: "learning", label: t("Learning"), content: <LearningSettings mayManage={mayManage} /> },
        ]}
      />
    </Page>
  );
}
