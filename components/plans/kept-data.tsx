"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useQueryState } from "nuqs";
import { fileUrl } from "@/components/api/files";
import { pageInput, pageParam } from "@/components/api/paging";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { UrlPager } from "@/components/api/url-pager";
import { ExportMenu } from "@/components/logs/export-menu";
import { useViewer } from "@/components/shell/viewer";
import { DataTable, type Column } from "@/components/ui/data-table";
import { Section } from "@/components/ui/page";

const skillColumns: Column<Outputs["list_skills"]["skills"][number]>[] = [
  { header: "Skill", cell: ({ name }) => <span className="font-medium">{name}</span> },
  { header: "Summary", show: "medium", muted: true, cell: ({ summary }) => summary },
  {
    header: "Zip",
    width: "w-28",
    align: "right",
    cell: ({ skill_id, name }) => (
      <a href={fileUrl(`/skills/${skill_id}/download`)} download aria-label={`Download ${name}`} className="underline">
        Download
      </a>
    ),
  },
];

export function KeptSkills() {
  const [page] = useQueryState("page", pageParam);
  const input = { source: "organization", ...pageInput(page) } as const;
  const list = useQuery(useTRPC().list_skills.queryOptions(input, { placeholderData: keepPreviousData }));
  return (
    <QueryView query={list}>
      {({ skills, total }) =>
        total > 0 && (
          <Section title="Your skills, to download">
            <DataTable
              label="Skills to download"
              rows={skills}
              rowId={(skill) => skill.skill_id}
              columns={skillColumns}
              empty={<UrlPager total={total} />}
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
  if (!useViewer().may("analytics:Logs")) return null;
  return (
    <div className="flex items-center justify-between gap-4 rounded-lg border p-4">
      <p className="text-muted">Calls are still recorded, and you can export the last {longestPeriodDays} days.</p>
      <ExportMenu filters={{ days: longestPeriodDays }} />
    </div>
  );
}
