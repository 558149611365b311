import { dayMs } from "@/server/platform/limits";
import { interned } from "@/server/platform/text";
import { learningLimits } from "../tuning/limits";

/** One member ran a tool after a search. */
export interface Lesson {
  memberId: string;
  /** Sorted, with a space between. */
  terms: string;
  toolId: string;
  uses: number;
  lastMs: number;
}

/** Two searches are alike if they share this much of all their terms. */
const minLikeness = 0.5;
/** Beyond these, another use by the same member, or another member, adds next to nothing. */
export const maxUses = 4;
const maxMembers = 16;

/** Each repeat adds half as much as the use before it. */
function voteOf({ uses, lastMs }: Lesson, nowMs: number): number {
  const halfLives = Math.max(0, nowMs - lastMs) / (learningLimits.halfLifeDays * dayMs);
  return learningLimits.memberShare * (1 - 0.5 ** uses) * 0.5 ** halfLives;
}

/** Terms are digests, so their first letters spread them evenly. A list for each term would outweigh the lessons. */
const shelfOf = (term: string) => term.slice(0, 2);

/** One organization's lessons, by their terms. */
export class Lessons {
  size = 0;
  /** For each tool, the newest first. */
  private readonly byTerms = new Map<string, Lesson[]>();
  /** The keys of `byTerms`, on the shelf of each of their terms. */
  private readonly shelves = new Map<string, string[]>();

  find({ terms, toolId, memberId }: Omit<Lesson, "uses" | "lastMs">): Lesson | undefined {
    return this.byTerms.get(terms)?.find((known) => known.toolId === toolId && known.memberId === memberId);
  }

  /** The newer of two states of a lesson wins, so they may come in any order and more than once. */
  add({ memberId, terms, toolId, uses, lastMs }: Lesson): void {
    const lesson = { memberId: interned(memberId), terms, toolId: interned(toolId), uses, lastMs };
    const known = this.find(lesson);
    if (known && known.lastMs > lastMs) return;
    const before = this.byTerms.get(terms) ?? [];
    if (before.length === 0) this.shelve(terms);
    const ofTool = [lesson, ...before.filter((other) => other.toolId === lesson.toolId && other !== known)]
      .sort((a, b) => b.lastMs - a.lastMs)
      .slice(0, maxMembers);
    const after = before.filter((other) => other.toolId !== lesson.toolId).concat(ofTool);
    this.byTerms.set(terms, after);
    this.size += after.length - before.length;
  }

  /** By a tool's id, the factor for its score. Each member has one vote for a tool: their best. */
  nudges(terms: readonly string[], nowMs: number): Map<string, number> {
    const votes = new Map<string, Map<string, number>>();
    for (const candidate of this.candidatesFor(terms)) {
      const theirs = candidate.split(" ");
      let shared = 0;
      for (const term of theirs) if (terms.includes(term)) shared++;
      const likeness = shared / (theirs.length + terms.length - shared);
      if (likeness < minLikeness) continue;
      for (const lesson of this.byTerms.get(candidate) ?? []) {
        const byMember = votes.get(lesson.toolId) ?? new Map<string, number>();
        votes.set(lesson.toolId, byMember);
        byMember.set(lesson.memberId, Math.max(byMember.get(lesson.memberId) ?? 0, likeness * voteOf(lesson, nowMs)));
      }
    }
    const nudges = new Map<string, number>();
    for (const [toolId, byMember] of votes) {
      let doubt = 1;
      for (const vote of byMember.values()) doubt *= 1 - vote;
      nudges.set(toolId, 1 + learningLimits.maxNudge * (1 - doubt));
    }
    return nudges;
  }

  /** A like search lacks at most half of the terms, so the commonest half need no look. */
  private candidatesFor(terms: readonly string[]): Set<string> {
    const lists = terms.map((term) => this.shelves.get(shelfOf(term)) ?? []).sort((a, b) => a.length - b.length);
    const candidates = new Set<string>();
    for (const list of lists.slice(0, Math.floor(terms.length * (1 - minLikeness)) + 1))
      for (const candidate of list) candidates.add(candidate);
    return candidates;
  }

  private shelve(terms: string): void {
    // Unlike `push`, `concat` leaves no room to grow in each of thousands of lists.
    for (const shelf of new Set(terms.split(" ").map(shelfOf)))
      this.shelves.set(shelf, (this.shelves.get(shelf) ?? []).concat(terms));
  }
}
