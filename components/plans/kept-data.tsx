"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useQueryState } from "nuqs";
import { fileUrl } from "@/components/api/files";
import { pageInput, pageParam } from "@/components/api/paging";
import { PastLastPage } from "@/components/api/past-last-page";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { ExportMenu } from "@/components/logs/export-menu";
import { useViewer } from "@/components/shell/viewer";
import { DataTable, type Column } from "@/components/ui/data-table";
import { Section } from "@/components/ui/page";

const skillColumns = (t: Translate): Column<Outputs["list_skills"]["skills"][number]>[] => [
  { header: t("Skill"), cell: ({ name }) => <span className="font-medium">{name}</span> },
  { header: t("Summary"), show: "medium", muted: true, cell: ({ summary }) => summary },
  {
    header: t("Zip"),
    width: "w-28",
    align: "right",
    cell: ({ skill_id, name }) => (
      <a
        href={fileUrl(`/skills/${skill_id}/download`)}
        download
        aria-label={t("Download {name}", { name })}
        className="underline"
      >
        {t("Download")}
      </a>
    ),
  },
];

export function KeptSkills() {
  const t = useT();
  const [page] = useQueryState("page", pageParam);
  const input = { source: "organization", ...pageInput(page) } as const;
  const list = useQuery(useTRPC().list_skills.queryOptions(input, { placeholderData: keepPreviousData }));
  return (
    <QueryView query={list}>
      {({ skills, total }) =>
        total > 0 && (
          <Section title={t("Your skills, to download")}>
            <DataTable
              label={t("Skills to download")}
              rows={skills}
              rowId={(skill) => skill.skill_id}
              columns={skillColumns(t)}
              empty={<PastLastPage />}
              footer={<UrlPager total={total} />}
            />
          </Section>
        )
      }
    </QueryView>
  );
}

const longestPeriodDays = 90;

export function KeptLog() {
  const t = useT();
  if (!useViewer().may("analytics:Logs")) return null;
  return (
    <div className="flex items-center justify-between gap-4 rounded-lg border p-4">
      <p className="text-muted">
        {t("Calls are still recorded, and you can export the last {days} days.", { days: longestPeriodDays })}
      </p>
      <ExportMenu filters={{ days: longestPeriodDays }} />
    </div>
  );
}
