"use client";

import { useQuery } from "@tanstack/react-query";
import { QueryView } from "@/components/api/query-view";
import { useTRPC } from "@/components/api/trpc";
import { UnsavedWorkGuard } from "@/components/editor/unsaved-work";
import { useT } from "@/components/i18n/use-t";
import { UnreadableParams } from "@/components/ui/unreadable-params";
import { draftsOf, useDrafts } from "./drafts";
import { FilePane } from "./file/file-pane";
import { RevisionPane } from "./history/revision-pane";
import { SidePanel } from "./side-panel";
import { SkillHeader } from "./skill-header";
import { skillInput, skillParams } from "./skill-params";
import type { Skill } from "./skill-types";
import { FileActionsProvider } from "./tree/file-actions";
import { useWorkspaceState, WorkspaceContext } from "./workspace";

export function SkillView({ id }: { id: string }) {
  const query = useQuery(useTRPC().get_skill.queryOptions(skillInput(id)));
  return (
    <div data-fills-window className="flex min-h-0 flex-1 flex-col">
      <QueryView query={query}>{(skill) => <Workspace skill={skill} />}</QueryView>
      <DraftGuard skillId={id} />
    </div>
  );
}

function Workspace({ skill }: { skill: Skill }) {
  const workspace = useWorkspaceState(skill);
  const { tab, file, revision } = workspace.params;
  const version = revision ?? skill.version;
  return (
    <WorkspaceContext value={workspace}>
      <FileActionsProvider>
        <SkillHeader />
        <UnreadableParams params={skillParams} />
        <div className="flex min-h-0 flex-1 flex-col border-t md:flex-row">
          <SidePanel />
          <div className="@container flex min-w-0 flex-col max-md:h-[85dvh] md:flex-1">
            {tab === "history" && workspace.canEdit ? (
              <RevisionPane key={version} version={version} />
            ) : (
              <FilePane key={file} path={file} />
            )}
          </div>
        </div>
      </FileActionsProvider>
    </WorkspaceContext>
  );
}

function DraftGuard({ skillId }: { skillId: string }) {
  const t = useT();
  const { size } = useDrafts(skillId);
  if (size === 0) return null;
  return (
    <UnsavedWorkGuard
      consequence={t("Your changes to {count, plural, one {# file} other {# files}} will be lost.", { count: size })}
      onDiscard={() => draftsOf(skillId).discardAll()}
    />
  );
}
