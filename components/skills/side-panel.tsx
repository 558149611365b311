"use client";

import { Tabs } from "radix-ui";
import { useState } from "react";
import { useT } from "@/components/i18n/use-t";
import { useShortcuts } from "@/components/ui/use-shortcuts";
import { useDrafts } from "./drafts";
import { HintsPanel, useSkillHints } from "./hints";
import { RevisionList } from "./history/revision-list";
import { PanelRow } from "./panel-row";
import { SearchPanel } from "./search-panel";
import { FilesPanel } from "./tree/files-panel";
import { useWorkspace } from "./workspace";

export function SidePanel() {
  const t = useT();
  const { canEdit, params, setParams, clearJump } = useWorkspace();
  const hintCount = useSkillHints().data?.hints.length;
  // Counts the requests to type a search, so that each one moves the focus. Arrowing over the tab does not.
  const [searchRequests, setSearchRequests] = useState(0);
  function startSearch() {
    setSearchRequests((count) => count + 1);
    void setParams({ tab: "search" });
  }
  useShortcuts({ "/": startSearch });

  const tabs = [
    { value: "files", label: t("Files"), content: <FilesPanel /> },
    {
      value: "search",
      label: t("Search"),
      content: <SearchPanel key={searchRequests} autoFocus={searchRequests > 0} />,
    },
    { value: "hints", label: t("Hints"), content: <HintsPanel /> },
    ...(canEdit ? [{ value: "history", label: t("History"), content: <RevisionList /> } as const] : []),
  ] as const;

  return (
    <Tabs.Root
      value={tabs.some(({ value }) => value === params.tab) ? params.tab : "files"}
      onValueChange={(tab) => {
        setSearchRequests(0);
        clearJump();
        void setParams({ tab: tab as typeof params.tab });
      }}
      className="flex shrink-0 flex-col bg-subtle max-md:h-60 max-md:border-b md:w-64 md:border-r 2xl:w-80"
    >
      <Tabs.List
        aria-label={t("Skill")}
        className="flex h-10 shrink-0 gap-x-3.5 px-3 shadow-[inset_0_-1px_var(--border)]"
      >
        {tabs.map(({ value, label }) => (
          <Tabs.Trigger
            key={value}
            value={value}
            onClick={value === "search" ? startSearch : undefined}
            className="border-b-2 border-transparent font-medium whitespace-nowrap text-muted hover:text-text focus-visible:-outline-offset-2 aria-selected:border-text aria-selected:text-text"
          >
            {label}
            {value === "hints" && hintCount ? (
              <span className="ml-0.5 text-xs text-warning"> {t.number(hintCount)}</span>
            ) : null}
          </Tabs.Trigger>
        ))}
      </Tabs.List>
      {tabs.map(({ value, content }) => (
        <Tabs.Content key={value} value={value} tabIndex={-1} className="flex min-h-0 flex-1 flex-col outline-none">
          {content}
        </Tabs.Content>
      ))}
      <UnsavedFiles />
    </Tabs.Root>
  );
}

/** A draft may be of a file that is out of sight, or that someone else has deleted. */
function UnsavedFiles() {
  const t = useT();
  const { skillId, params, setParams, openFile } = useWorkspace();
  const isHistory = params.tab === "history";
  const paths = [...useDrafts(skillId).keys()].filter((path) => isHistory || path !== params.file);
  if (paths.length === 0) return null;
  function open(path: string) {
    if (isHistory) void setParams({ tab: "files" });
    openFile(path, {});
  }
  return (
    <div role="group" aria-label={t("Unsaved files")} className="max-h-32 shrink-0 overflow-y-auto border-t pb-1">
      <p className="px-3 pt-2 pb-1 text-xs font-medium text-warning">{t("Unsaved")}</p>
      {paths.map((path) => (
        <PanelRow key={path} onClick={() => open(path)}>
          <span className="block truncate">{path}</span>
        </PanelRow>
      ))}
    </div>
  );
}
