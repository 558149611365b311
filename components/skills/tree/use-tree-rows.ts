import { useQueries, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { isAtOrUnder, skillFile } from "../paths";
import { folderInput } from "../skill-params";
import type { Entry } from "../skill-types";
import { useWorkspace } from "../workspace";

export interface TreeRow extends Entry {
  /** These three count from 1. */
  level: number;
  position: number;
  siblingCount: number;
  /** On the last row loaded of a folder that has more. */
  loadMore?: () => void;
}

/**
 * The rows of the open folders. A folder is asked for only once its parent lists it, and a long one a page at a time:
 * up to the cursor, and further as it is scrolled.
 */
export function useTreeRows() {
  const { skillId, expanded, cursor } = useWorkspace();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [lastPages, setLastPages] = useState<ReadonlyMap<string, number>>(new Map());
  const pageQuery = (folder: string, page: number) =>
    trpc.list_skill_folder.queryOptions(folderInput(skillId, folder, page));
  const queries: ReturnType<typeof pageQuery>[] = [];
  // By path, since pages that refresh one after another can overlap for a moment.
  const rows = new Map<string, TreeRow>();

  function addFolder(folder: string, level: number): void {
    // SKILL.md is open by default, and not worth every page before it.
    let seeksCursor = cursor !== skillFile && cursor !== folder && (folder === "" || isAtOrUnder(cursor, folder));
    let last: TreeRow | undefined;
    for (let page = 0; ; page++) {
      const query = pageQuery(folder, page);
      queries.push(query);
      const data = queryClient.getQueryData(query.queryKey);
      if (!data) return;
      for (const { type, path } of data.entries) {
        last = { type, path, level, position: (last?.position ?? 0) + 1, siblingCount: data.total };
        rows.set(path, last);
        seeksCursor &&= !isAtOrUnder(cursor, path);
        if (type === "folder" && expanded.has(path)) addFolder(path, level + 1);
      }
      if (!data.has_more || !last) return;
      const next = pageQuery(folder, page + 1);
      if (seeksCursor || page < (lastPages.get(folder) ?? 0) || queryClient.getQueryData(next.queryKey)) continue;
      last.loadMore = () => setLastPages(new Map(lastPages).set(folder, page + 1));
      return;
    }
  }
  addFolder("", 1);

  // Each answer renders this again, which walks one step further.
  const results = useQueries({ queries: queries.map((query) => ({ ...query, notifyOnChangeProps: "all" as const })) });
  return { rows: [...rows.values()], failed: results.find(({ error }) => error) };
}
