import type { OperationContext } from "../operations/operation";
import { decideSkillAccess, readerOf, type Reader, type Skill, type Visibility } from "./access";
import type { Shelf, ShelvedSkill } from "./shelves";
import { weighQuery } from "./word-index";

export const skillSorts = ["newest", "updated", "name", "most_used"] as const;
export const skillSources = ["all", "organization", "mine", "others", "elsewhere"] as const;

export interface SkillSearch {
  query?: string;
  source?: (typeof skillSources)[number];
  ownerId?: string;
  visibility?: Visibility;
  /** Unless given: by relevance with a query, else the newest first. */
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

// Less than any difference in relevance, so it only settles ties.
const homeAdvantage = 1e-9;

interface Filter {
  reader: Reader;
  isHome: boolean;
  visibility?: Visibility;
  ownerId?: string;
  wantsOwn?: boolean;
  isRanked: boolean;
}

function offerMatches(leaders: Leaders, slots: Shelf["slots"], scores: Float64Array | undefined, filter: Filter): void {
  const { reader, isHome, visibility, ownerId, wantsOwn, isRanked } = filter;
  const advantage = isHome ? homeAdvantage : 0;
  // From the newest, so that most matches lose to the last leader at once.
  for (let slot = slots.length - 1; slot >= 0; slot--) {
    const skill = slots[slot];
    const score = scores ? (scores[slot] as number) : 1;
    if (!skill || score === 0 || (!isHome && skill.organizationId === reader.organizationId)) continue;
    if ((visibility && skill.visibility !== visibility) || (ownerId && skill.ownerId !== ownerId)) continue;
    if (wantsOwn !== undefined && reader.ownerIds.includes(skill.ownerId) !== wantsOwn) continue;
    if (decideSkillAccess(reader, skill)) leaders.offer(skill, scores && isRanked ? score + advantage : 0);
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

  const slotCount = searched.reduce((sum, { slots }) => sum + slots.length, 0);
  const indexes = searched.flatMap(({ index }) => index ?? []);
  const weights = isSearching ? weighQuery(query, indexes, slotCount) : undefined;
  const wantsOwn = source === "mine" ? true : source === "others" ? false : undefined;
  const leaders = new Leaders(offset + limit, orders[sort ?? "newest"]);
  for (const shelf of searched) {
    const scores = weights && shelf.index?.score(weights, shelf.slots.length);
    const filter = { reader, isHome: shelf === home, visibility, ownerId, wantsOwn, isRanked: !sort };
    offerMatches(leaders, shelf.slots, scores, filter);
  }
  const skills = leaders.take().slice(offset);
  return { skills: skills.map((match) => match.skill.skill), total: leaders.total, reader };
}

/** The caller's own skills, those shared with them and the organization's, the most used first. */
export async function skillsMeantFor(context: OperationContext, limit: number) {
  const { skills, total } = await findSkills(context, { source: "organization", sort: "most_used", limit });
  return { skills: skills.map(({ id, name, summary }) => ({ skill_id: id, name, summary })), total };
}
