"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { GraduationCap, Plus, Upload } from "lucide-react";
import { useRouter } from "next/navigation";
import { useQueryStates } from "nuqs";
import { useState } from "react";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { UrlPager } from "@/components/api/url-pager";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { DataTable } from "@/components/ui/data-table";
import { EmptyState, NoMatches } from "@/components/ui/empty-state";
import { Page } from "@/components/ui/page";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { useCreateDialog } from "@/components/ui/use-create-dialog";
import { useDebounced } from "@/components/ui/use-debounced";
import { CreateSkillDialog } from "./create-skill-dialog";
import { ImportDialog } from "./import-dialog";
import { skillListInput, skillListParams } from "./list-params";
import { skillColumns, type SkillCard } from "./skill-columns";
import { SkillFilters } from "./skill-filters";
import { useImport } from "./use-import";
import { usePageDrop } from "./use-page-drop";

const hrefOf = (skill: SkillCard) => `/skills/${skill.skill_id}`;

export function SkillsView() {
  const t = useT();
  const router = useRouter();
  const [params, setParams] = useQueryStates(skillListParams);
  const input = skillListInput({ ...params, q: useDebounced(params.q) });
  const list = useQuery(useTRPC().list_skills.queryOptions(input, { placeholderData: keepPreviousData }));
  const isFiltered = input.query !== "" || params.source !== "all" || Boolean(params.visibility ?? params.owner);

  const creating = useCreateDialog();
  const importer = useImport();
  const [isImporting, setImporting] = useState(false);
  const isHoldingFiles = usePageDrop((event) => {
    setImporting(true);
    if (!importer.isPending) importer.start(event);
  });
  function openImport() {
    if (!importer.isPending) importer.reset();
    setImporting(true);
  }

  const noSkills = (
    <EmptyState
      icon={GraduationCap}
      title={t("No skills yet")}
      action={<Button onClick={creating.open}>{t("Create the first skill")}</Button>}
    >
      {t(
        "Write down how a task is done, and any of your agents can load it. Or drop a zip, a folder or a SKILL.md here.",
      )}
    </EmptyState>
  );
  return (
    <Page
      title={t("Skills")}
      description={t("Know-how that agents load when a task needs it.")}
      actions={
        <>
          <Button icon={Upload} onClick={openImport}>
            {t("Import")}
          </Button>
          <Button variant="primary" icon={Plus} onClick={creating.open}>
            {t("Create skill")}
          </Button>
        </>
      }
    >
      <SkillFilters skills={list.data?.skills ?? []} />
      <UnreadableParams params={skillListParams} />
      <QueryView query={list}>
        {({ skills, total }) => (
          <DataTable
            label={t("Skills")}
            rows={skills}
            rowId={(skill) => skill.skill_id}
            rowHref={hrefOf}
            onOpen={(skill) => router.push(hrefOf(skill))}
            columns={skillColumns(t, (owner) => void setParams({ owner, page: null }))}
            empty={isFiltered || total > 0 ? <NoMatches onClear={() => void setParams(null)} /> : noSkills}
            footer={<UrlPager total={total} />}
          />
        )}
      </QueryView>
      {creating.isOpen && <CreateSkillDialog onClose={creating.close} />}
      {isImporting && <ImportDialog importer={importer} onClose={() => setImporting(false)} />}
      {isHoldingFiles && (
        <div className="pointer-events-none fixed inset-3 z-50 grid place-items-center rounded-xl border-2 border-dashed border-accent bg-surface/90 text-base font-semibold">
          {importer.isPending ? t("Wait for the running import") : t("Drop to import")}
        </div>
      )}
    </Page>
  );
}
