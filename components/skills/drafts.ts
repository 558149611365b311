import { useSyncExternalStore } from "react";
import { afterMove, isAtOrUnder } from "./paths";

export interface Draft {
  text: string;
  /** The saved text that the edits started from. If the file no longer has it, someone else changed the file. */
  base: { text: string; sha256: string };
}

const noDrafts: ReadonlyMap<string, Draft> = new Map();

/** One skill's unsaved edits, by path. */
class Drafts {
  all = noDrafts;
  private readonly listeners = new Set<() => void>();

  readonly subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  /** A text that equals its base is no draft, so an unedited file is never written. */
  set(path: string, draft: Draft): void {
    if (draft.text === draft.base.text) this.discard(path);
    else this.replace(new Map(this.all).set(path, draft));
  }

  discard(place: string): void {
    this.replace([...this.all].filter(([path]) => !isAtOrUnder(path, place)));
  }

  discardAll(): void {
    this.replace([]);
  }

  move(from: string, to: string): void {
    this.replace([...this.all].map(([path, draft]) => [afterMove(path, from, to), draft]));
  }

  private replace(drafts: Iterable<[string, Draft]>): void {
    this.all = new Map(drafts);
    for (const listener of this.listeners) listener();
  }
}

/** They outlive the page, since a browser may go Back without letting it ask. Forward then finds them. */
const draftsBySkill = new Map<string, Drafts>();

export function draftsOf(skillId: string): Drafts {
  const drafts = draftsBySkill.get(skillId) ?? new Drafts();
  if (typeof window !== "undefined") draftsBySkill.set(skillId, drafts);
  return drafts;
}

export function useDrafts(skillId: string): ReadonlyMap<string, Draft> {
  const drafts = draftsOf(skillId);
  return useSyncExternalStore(
    drafts.subscribe,
    () => drafts.all,
    () => noDrafts,
  );
}
