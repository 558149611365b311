"use client";

import { useQueryStates } from "nuqs";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Page } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { ServiceTab } from "./service-tab";
import { mayReviewServices, reviewTabOf, toolAccessParams } from "./tool-access-params";
import { ToolTab } from "./tool-tab";

export function AccessReviewView() {
  const t = useT();
  const { me } = useViewer();
  const [params, setParams] = useQueryStates(toolAccessParams);
  const tabs = [
    { value: "service", label: t("A service, over a period"), content: <ServiceTab /> },
    { value: "tool", label: t("A tool, at one moment"), content: <ToolTab /> },
  ] as const;
  return (
    <Page title={t("Access review")} description={t("Who can use what and why, today or in the past.")}>
      <UnreadableParams params={toolAccessParams} />
      {mayReviewServices(me) ? (
        <Tabs
          label={t("Access review")}
          value={reviewTabOf(me, params)}
          tabs={tabs}
          onChange={(tab) => void setParams({ tab, page: null })}
        />
      ) : (
        <ToolTab />
      )}
    </Page>
  );
}
