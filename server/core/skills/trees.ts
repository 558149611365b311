import { LRUCache } from "lru-cache";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { mapInTurns } from "@/server/platform/pacing";
import { skillNotFound } from "./access";
import { Tree, type Entry, type EntryChange } from "./tree";

const maxCachedEntries = 100_000;
const versionsPerSnapshot = 64;
const maxChangesWithoutSnapshot = 200;

export const changesIn = (revision: { changes: string }) => JSON.parse(revision.changes) as EntryChange[];

/** How a revision's row holds its tree. */
export function treeColumns(version: number, changes: EntryChange[], tree: Tree) {
  const isSnapshot = version % versionsPerSnapshot === 0 || (version > 1 && changes.length > maxChangesWithoutSnapshot);
  return { changes: JSON.stringify(changes), snapshot: isSnapshot ? JSON.stringify(tree.entries) : null };
}

/** The latest tree of the skills in use. A version never changes, so nothing here can be stale, on any replica. */
export class Trees {
  private readonly latest = new LRUCache<string, { version: number; tree: Tree }>({
    maxSize: maxCachedEntries,
    sizeCalculation: ({ tree }) => tree.entries.length + 1,
  });

  async at(rows: ScopedTransaction, skillId: string, version: number): Promise<Tree> {
    const known = this.latest.get(skillId);
    if (known?.version === version) return known.tree;

    let base = known && known.version < version ? known : { version: 0, tree: new Tree() };
    const since = () => ({ skillId, version: { gt: base.version, lte: version } });
    const saved = await rows.skillRevision.findFirst({
      where: { ...since(), snapshot: { not: null } },
      orderBy: { version: "desc" },
      select: { version: true, snapshot: true },
    });
    if (saved?.snapshot) base = { version: saved.version, tree: new Tree(JSON.parse(saved.snapshot) as Entry[]) };
    const revisions = await rows.skillRevision.findMany({
      where: since(),
      orderBy: { version: "asc" },
      select: { changes: true },
    });
    if (base.version + revisions.length !== version) throw skillNotFound(skillId);
    let { tree } = base;
    await mapInTurns(revisions, (revision) => (tree = tree.with(changesIn(revision))));
    this.remember(skillId, version, tree);
    return tree;
  }

  /** Only for a version that has committed. */
  remember(skillId: string, version: number, tree: Tree): void {
    if (version > (this.latest.peek(skillId)?.version ?? 0)) this.latest.set(skillId, { version, tree });
  }
}
