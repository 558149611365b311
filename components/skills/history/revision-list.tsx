"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { UrlPager } from "@/components/api/url-pager";
import { useT } from "@/components/i18n/use-t";
import { RelativeTime } from "@/components/ui/time";
import { PanelRow } from "../panel-row";
import { revisionListInput } from "../skill-params";
import { useWorkspace } from "../workspace";
import { describeAuthor, describeRevision } from "./revision-words";

export function RevisionList() {
  const t = useT();
  const { skill, skillId, params, setParams } = useWorkspace();
  const input = revisionListInput(skillId, params.page);
  const query = useQuery(useTRPC().list_skill_revisions.queryOptions(input, { placeholderData: keepPreviousData }));
  return (
    <QueryView query={query}>
      {({ revisions, total }) => (
        <>
          <ol aria-label={t("Revisions")} className="min-h-0 flex-1 overflow-y-auto py-1">
            {revisions.map((revision) => (
              <li key={revision.version}>
                <PanelRow
                  aria-current={revision.version === (params.revision ?? skill.version)}
                  onClick={() => void setParams({ revision: revision.version }, { history: "push" })}
                >
                  <span className="block truncate">{describeRevision(t, revision)}</span>
                  <span className="flex gap-2 pb-0.5 text-xs text-muted">
                    <span className="tabular-nums">v{revision.version}</span>
                    <span className="flex-1 truncate">{describeAuthor(t, revision)}</span>
                    <RelativeTime at={revision.created_at} />
                  </span>
                </PanelRow>
              </li>
            ))}
          </ol>
          <UrlPager total={total} />
        </>
      )}
    </QueryView>
  );
}
