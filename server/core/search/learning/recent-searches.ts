import { LRUCache } from "lru-cache";
import { learningLimits } from "../tuning/limits";

export interface Search {
  /** Worked out only if it is needed, as most searches teach nothing. */
  terms: () => string;
  shownToolIds: readonly string[];
}

interface Recent extends Search {
  endsAt: number;
  taughtToolIds: string[];
}

/** Each caller's last few searches, which say what a call of theirs was looked for with. */
export class RecentSearches {
  /** The newest first. */
  private readonly byCaller = new LRUCache<string, Recent[]>({ max: 10_000 });

  add(callerId: string, search: Search): void {
    const recent = { ...search, endsAt: Date.now() + learningLimits.windowMinutes * 60_000, taughtToolIds: [] };
    const earlier = this.byCaller.get(callerId) ?? [];
    this.byCaller.set(callerId, [recent, ...earlier.slice(0, learningLimits.searchesPerCaller - 1)]);
  }

  /**
   * The search that led to this call, once for each tool: the latest that showed the tool, or else the latest of all
   * if no call has followed it yet.
   */
  claim(callerId: string, toolId: string): Search | undefined {
    const searches = this.byCaller.get(callerId);
    if (!searches) return undefined;
    const now = Date.now();
    while (searches.length > 0 && (searches.at(-1) as Recent).endsAt < now) searches.pop();
    const [latest] = searches;
    if (!latest) return void this.byCaller.delete(callerId);
    const showing = searches.find(({ shownToolIds }) => shownToolIds.includes(toolId));
    const search = showing ?? latest;
    const room = showing ? learningLimits.toolsPerSearch : 1;
    if (search.taughtToolIds.length >= room || search.taughtToolIds.includes(toolId)) return undefined;
    search.taughtToolIds.push(toolId);
    return search;
  }
}
