"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { CircleAlert, TriangleAlert } from "lucide-react";
import { QueryView } from "@/components/api/query-view";
import { useTRPC, useTRPCClient } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Prose } from "@/components/ui/prose";
import { useDebounced } from "@/components/ui/use-debounced";
import { PanelNote, PanelRow, RowsByFile } from "./panel-row";
import type { Hint } from "./skill-types";
import { useWorkspace } from "./workspace";

/** The check reads every Markdown file, so a larger skill gets it only when its tab is open. */
const maxFilesCheckedUnasked = 300;

export function useSkillHints() {
  const { skill, params } = useWorkspace();
  const enabled = params.tab === "hints" || skill.file_count <= maxFilesCheckedUnasked;
  return useQuery(useTRPC().check_skill.queryOptions({ skill_id: skill.skill_id }, { enabled }));
}

export function HintsPanel() {
  const t = useT();
  return (
    <div className="min-h-0 flex-1 overflow-y-auto pt-1">
      <QueryView query={useSkillHints()}>
        {({ hints, truncated }) => (
          <>
            {hints.length === 0 && (
              <PanelNote>{t("The skill follows the format's rules, and its links lead to its files.")}</PanelNote>
            )}
            <RowsByFile items={hints} row={(hint, key) => <HintRow key={key} {...hint} />} />
            {truncated && <PanelNote>{t("There may be more. Mend these to see them.")}</PanelNote>}
          </>
        )}
      </QueryView>
    </div>
  );
}

/** For a Markdown file, as it is typed. */
export function DraftHints({ path, text }: { path: string; text: string }) {
  const t = useT();
  const client = useTRPCClient();
  const input = { skill_id: useWorkspace().skillId, path, content: useDebounced(text) };
  const { data } = useQuery({
    queryKey: ["check_skill_draft", input],
    queryFn: () => client.check_skill_draft.mutate(input),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  if (!data?.hints.length) return null;
  return (
    <div role="group" aria-label={t("Hints for this file")} className="max-h-24 shrink-0 overflow-y-auto border-t py-1">
      {data.hints.map((hint, key) => (
        <HintRow key={key} {...hint} />
      ))}
    </div>
  );
}

function HintRow({ path, line, severity, message }: Hint) {
  const t = useT();
  const { openFile } = useWorkspace();
  const [Icon, ink] = severity === "error" ? [CircleAlert, "text-danger"] : [TriangleAlert, "text-warning"];
  return (
    <PanelRow onClick={() => openFile(path, { line })}>
      <span className="flex gap-2 text-xs">
        <Icon
          role="img"
          aria-label={severity === "error" ? t("error") : t("warning")}
          className={`mt-px size-3.5 shrink-0 ${ink}`}
        />
        <span className="min-w-0 wrap-anywhere">
          <Prose text={message} /> <span className="whitespace-nowrap text-muted">{t("Line {line}", { line })}</span>
        </span>
      </span>
    </PanelRow>
  );
}
