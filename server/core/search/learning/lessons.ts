import { dayMs } from "@/server/platform/limits";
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

interface Topic {
  terms: string[];
  /** By tool, the newest first. */
  lessons: Map<string, Lesson[]>;
}

/** One organization's lessons, by their terms. */
export class Lessons {
  size = 0;
  private readonly topics = new Map<string, Topic>();
  private readonly topicsByTerm = new Map<string, Topic[]>();

  find({ terms, toolId, memberId }: Omit<Lesson, "uses" | "lastMs">): Lesson | undefined {
    return this.topics
      .get(terms)
      ?.lessons.get(toolId)
      ?.find((known) => known.memberId === memberId);
  }

  /** The newer of two states of a lesson wins, so they may come in any order and more than once. */
  add(lesson: Lesson): void {
    const known = this.find(lesson);
    if (known && known.lastMs > lesson.lastMs) return;
    const { lessons } = this.topics.get(lesson.terms) ?? this.addTopic(lesson.terms);
    const before = lessons.get(lesson.toolId) ?? [];
    const after = [lesson, ...before.filter((other) => other !== known)]
      .sort((a, b) => b.lastMs - a.lastMs)
      .slice(0, maxMembers);
    lessons.set(lesson.toolId, after);
    this.size += after.length - before.length;
  }

  /** By a tool's id, the factor for its score. Each member has one vote for a tool: their best. */
  nudges(terms: readonly string[], nowMs: number): Map<string, number> {
    const votes = new Map<string, Map<string, number>>();
    for (const topic of this.candidatesFor(terms)) {
      let shared = 0;
      for (const term of topic.terms) if (terms.includes(term)) shared++;
      const likeness = shared / (topic.terms.length + terms.length - shared);
      if (likeness < minLikeness) continue;
      for (const [toolId, lessons] of topic.lessons) {
        const byMember = votes.get(toolId) ?? new Map<string, number>();
        votes.set(toolId, byMember);
        for (const lesson of lessons)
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
  private candidatesFor(terms: readonly string[]): Set<Topic> {
    const lists = terms.map((term) => this.topicsByTerm.get(term) ?? []).sort((a, b) => a.length - b.length);
    const candidates = new Set<Topic>();
    for (const list of lists.slice(0, Math.floor(terms.length * (1 - minLikeness)) + 1))
      for (const topic of list) candidates.add(topic);
    return candidates;
  }

  private addTopic(terms: string): Topic {
    const topic: Topic = { terms: terms.split(" "), lessons: new Map() };
    this.topics.set(terms, topic);
    for (const term of topic.terms) if (!this.topicsByTerm.get(term)?.push(topic)) this.topicsByTerm.set(term, [topic]);
    return topic;
  }
}
