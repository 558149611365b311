"use client";

import { useQuery } from "@tanstack/react-query";
import { SearchCheck } from "lucide-react";
import { useQueryStates } from "nuqs";
import { PastLastPage } from "@/components/api/past-last-page";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { UrlPager } from "@/components/api/url-pager";
import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { EmptyState } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import { Toolbar } from "@/components/ui/page";
import { Segmented } from "@/components/ui/segmented";
import { TextLink } from "@/components/ui/text-link";
import { MissRow } from "./miss-row";
import { missesInput, searchQualityParams } from "./search-quality-params";

const states = (t: Translate) =>
  [
    { value: "open", label: t("Open|search") },
    { value: "dismissed", label: t("Dismissed|search") },
  ] as const;

const sorts = (t: Translate) =>
  [
    { value: "members", label: t("Most asked") },
    { value: "recent", label: t("Latest|order") },
  ] as const;

const whenNone = {
  open: [
    msg("No search has come up empty"),
    msg("When an agent's search has no strong match, it shows here with what to add."),
  ],
  dismissed: [msg("No dismissed searches"), msg("A search that you dismiss waits here, and is still counted.")],
} as const;

export function MissList({ mayManage }: { mayManage: boolean }) {
  const t = useT();
  const [params, setParams] = useQueryStates(searchQualityParams);
  const list = useQuery(useTRPC().list_search_misses.queryOptions(missesInput(params)));
  const [title, explanation] = whenNone[params.state];
  return (
    <>
      <Toolbar>
        <Segmented
          label={t("State")}
          value={params.state}
          options={states(t)}
          onChange={(state) => void setParams({ state, page: null })}
        />
        <Segmented
          label={t("Order")}
          value={params.sort}
          options={sorts(t)}
          onChange={(sort) => void setParams({ sort, page: null })}
        />
      </Toolbar>
      <QueryView query={list}>
        {({ misses, total, is_recording }) => (
          <>
            {!is_recording && (
              <Notice tone="info" title={t("New searches are not kept")}>
                {t.rich(
                  "A search's text is a payload, and this organization stores none. An owner changes that under <link>Organization</link>.",
                  { link: (text) => <TextLink href="/settings">{text}</TextLink> },
                )}
              </Notice>
            )}
            <div className="rounded-lg border">
              {total === 0 && (
                <EmptyState icon={SearchCheck} title={t(title)}>
                  {t(explanation)}
                </EmptyState>
              )}
              {total > 0 && misses.length === 0 && <PastLastPage />}
              <ul className="divide-y">
                {misses.map((miss) => (
                  <MissRow key={miss.miss_id} miss={miss} isOpen={params.state === "open"} mayManage={mayManage} />
                ))}
              </ul>
              <UrlPager total={total} />
            </div>
          </>
        )}
      </QueryView>
    </>
  );
}
