import type { OperationContext } from "../operations/operation";
import { decideSkillAccess, readerOf, type Reader, type Skill, type Visibility } from "./access";
import type { Shelf, ShelvedSkill } from "./shelves";
import { termsOf } from "./word-index";

export const skillSorts = ["newest", "updated", "name", "most_used"] as const;
export const skillSources = ["all", "organization", "mine", "others", "elsewhere"] as const;

export interface SkillSearch {
  query?: string;
  source?: (typeof skillSources)[number];
  ownerId?: string;
  visibility?: Visibility;
  /** Unless given: the organization's before others', each by relevance with a query, else the newest first. */
  sort?: (typeof skillSorts)[number];
  limit: number;
  offset?: number;
}

type Order = (a: ShelvedSkill, b: ShelvedSkill) => number;

const byText = (a: string, b: string) => (a < b ? -1 : a > b ? 1 : 0);
const newest: Order = (a, b) => b.createdMs - a.createdMs || byText(b.id, a.id);
const orders: Record<(typeof skillSorts)[number], Order> = {
  newest,
  updated: (a, b) => b.updatedMs - a.updatedMs || newest(a, b),
  name: (a, b) => byText(a.sortName, b.sortName) || newest(a, b),
  most_used: (a, b) => b.useCount - a.useCount || newest(a, b),
};

interface Match {
  skill: ShelvedSkill;
  rank: number;
}

/** Keeps the first few of many matches, by rank and then by an order, without sorting them all. */
class Leaders {
  total = 0;
  private readonly kept: Match[] = [];
  private last: Match | undefined;

  constructor(
    private readonly count: number,
    private readonly order: Order,
  ) {}

  offer(skill: ShelvedSkill, rank: number): void {
    this.total++;
    if (this.last && (this.last.rank - rank || this.order(skill, this.last.skill)) > 0) return;
    if (this.kept.push({ skill, rank }) === this.count * 2) this.last = this.take().at(-1);
  }

  take(): Match[] {
    this.kept.sort((a, b) => b.rank - a.rank || this.order(a.skill, b.skill)).splice(this.count);
    return this.kept;
  }
}

interface Filter {
  reader: Reader;
  isHome: boolean;
  visibility?: Visibility;
  ownerId?: string;
  wantsOwn?: boolean;
}

function admits({ reader, isHome, visibility, ownerId, wantsOwn }: Filter, skill: ShelvedSkill): boolean {
  if (!isHome && skill.organizationId === reader.organizationId) return false;
  if ((visibility && skill.visibility !== visibility) || (ownerId && skill.ownerId !== ownerId)) return false;
  if (wantsOwn !== undefined && reader.ownerIds.includes(skill.ownerId) !== wantsOwn) return false;
  return decideSkillAccess(reader, skill) !== undefined;
}

const passes = 32;

function offerMatches(leaders: Leaders, { slots, index }: Shelf, filter: Filter, isRanked: boolean, terms?: string[]) {
  const isAdmitted = new Uint8Array(slots.length);
  let admittedCount = 0;
  for (let slot = 0; slot < slots.length; slot++) {
    const skill = slots[slot];
    if (!skill || !admits(filter, skill)) continue;
    isAdmitted[slot] = 1;
    admittedCount++;
  }
  const scores = terms && index ? index.score(terms, isAdmitted, admittedCount) : isAdmitted;
  // In passes that each sample the whole shelf, so that whatever the order, most matches lose to the last leader at once.
  for (let pass = 1; pass <= passes; pass++) {
    for (let slot = slots.length - pass; slot >= 0; slot -= passes) {
      const score = scores[slot] as number;
      // Below zero, so that no other organization can word a skill to come before the caller's own.
      if (score > 0) leaders.offer(slots[slot] as ShelvedSkill, !isRanked ? 0 : filter.isHome ? score : -1 / score);
    }
  }
}

/** A page of the skills that the caller can read. */
export async function findSkills(
  context: OperationContext,
  { query = "", source = "all", ownerId, visibility, sort, limit, offset = 0 }: SkillSearch,
): Promise<{ skills: Skill[]; total: number; reader: Reader }> {
  const reader = await readerOf(context);
  const { shelves } = context.core.skills;
  const isSearching = query !== "";
  const home = source === "elsewhere" ? undefined : await shelves.of(reader.organizationId, isSearching);
  const isWide = (source === "all" || source === "elsewhere") && !ownerId;
  const searched = [home ?? [], isWide ? await shelves.of(undefined, isSearching) : []].flat();

  const terms = isSearching ? termsOf(query) : undefined;
  const wantsOwn = source === "mine" ? true : source === "others" ? false : undefined;
  const leaders = new Leaders(offset + limit, orders[sort ?? "newest"]);
  for (const shelf of searched)
    offerMatches(leaders, shelf, { reader, isHome: shelf === home, visibility, ownerId, wantsOwn }, !sort, terms);
  const skills = leaders.take().slice(offset);
  return { skills: skills.map((match) => match.skill.skill), total: leaders.total, reader };
}

/** The caller's own skills, those shared with them and the organization's, the most used first. */
export async function skillsMeantFor(context: OperationContext, limit: number) {
  const { skills, total } = await findSkills(context, { source: "organization", sort: "most_used", limit });
  return { skills: skills.map(({ id, name, summary }) => ({ skill_id: id, name, summary })), total };
}
