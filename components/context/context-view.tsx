"use client";

import { useQuery } from "@tanstack/react-query";
import { useQueryStates } from "nuqs";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Page } from "@/components/ui/page";
import { Tabs } from "@/components/ui/tabs";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { contextParams } from "./context-params";
import { Documents } from "./documents";
import { MergedText } from "./merged-text";
import { TimeZoneSetting } from "./time-zone-setting";

export function ContextView() {
  const t = useT();
  const [{ tab }, setParams] = useQueryStates(contextParams);
  const query = useQuery(useTRPC().get_context.queryOptions({}));
  const documents = (
    <QueryView query={query}>
      {(context) =>
        "personal" in context && (
          <>
            <Documents context={context} />
            <TimeZoneSetting timeZone={context.time_zone} />
          </>
        )
      }
    </QueryView>
  );
  return (
    <Page
      title={t("Context")}
      description={t("What agents read about you and your organization at the start of a session.")}
    >
      <UnreadableParams params={contextParams} />
      <Tabs
        label={t("Context")}
        value={tab}
        onChange={(next) => void setParams({ tab: next })}
        tabs={[
          { value: "documents", label: t("Documents"), content: documents, keepsState: true },
          { value: "merged", label: t("What agents get"), content: <MergedText /> },
        ]}
      />
    </Page>
  );
}
