import { useQueryClient } from "@tanstack/react-query";
import { useQueryStates } from "nuqs";
import { createContext, use, useState } from "react";
import { flushSync } from "react-dom";
import { useTRPC } from "@/components/api/trpc";
import { draftsOf } from "./drafts";
import { afterMove, foldersAbove, isAtOrUnder } from "./paths";
import { skillParams } from "./skill-params";
import type { Skill } from "./skill-types";

interface Jump {
  path: string;
  line?: number;
}

/** What the parts of a skill's page share: what is open, and how that follows a change to the files. */
export function useWorkspaceState(skill: Skill) {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const drafts = draftsOf(skill.skill_id);
  const [params, setParams] = useQueryStates(skillParams);
  const { file, line } = params;
  const [expanded, setExpanded] = useState<ReadonlySet<string>>(() => new Set(foldersAbove(file)));
  /** The tree's row that keys act on. */
  const [cursor, setCursor] = useState(file);
  const [jump, setJump] = useState<Jump | undefined>(line ? { path: file, line } : undefined);

  function reveal(path: string): void {
    setExpanded((folders) => new Set([...folders, ...foldersAbove(path)]));
    setCursor(path);
  }

  // Back and Forward open files too.
  const [revealedFile, setRevealedFile] = useState(file);
  if (revealedFile !== file) {
    setRevealedFile(file);
    reveal(file);
  }

  /** Stops showing paths that are gone, before the refresh after a change would ask for them. */
  function follow(placeOf: (path: string) => string | undefined): void {
    flushSync(() => {
      setExpanded((folders) => new Set([...folders].flatMap((folder) => placeOf(folder) ?? [])));
      setJump(undefined);
      void setParams(({ file: open }) => (placeOf(open) === open ? {} : { file: placeOf(open) ?? null, line: null }));
    });
    queryClient.removeQueries(trpc.read_skill_file.pathFilter({ type: "inactive" }));
  }

  return {
    skill,
    skillId: skill.skill_id,
    canEdit: skill.access !== "read",
    /** For mutations. Each waits for the one before and its refresh, which could otherwise ask for a path that it removes. */
    scope: { id: skill.skill_id },
    params,
    setParams,
    expanded,
    cursor,
    setCursor,
    reveal,
    jump: jump?.path === file ? jump : undefined,
    clearJump: () => setJump(undefined),
    toggleFolder: (path: string): void => {
      const others = [...expanded].filter((folder) => folder !== path);
      setExpanded(new Set(expanded.has(path) ? others : [...others, path]));
    },
    /** With `to`, the editor takes the focus. */
    openFile: (path: string, to?: { line?: number }): void => {
      setJump(to && { path, ...to });
      void setParams({ file: path, line: to?.line ?? null }, { history: path === file ? "replace" : "push" });
    },
    followMove: (from: string, to: string): void => {
      drafts.move(from, to);
      follow((path) => afterMove(path, from, to));
      reveal(to);
    },
    followDelete: (place: string): void => {
      drafts.discard(place);
      follow((path) => (isAtOrUnder(path, place) ? undefined : path));
    },
    followRestore: () => follow(() => undefined),
  };
}

export const WorkspaceContext = createContext<ReturnType<typeof useWorkspaceState> | undefined>(undefined);

export function useWorkspace() {
  const workspace = use(WorkspaceContext);
  if (!workspace) throw new Error("useWorkspace is only for the parts of a skill's page.");
  return workspace;
}
