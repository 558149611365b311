import { isDeepStrictEqual } from "node:util";
import { Mutex } from "async-mutex";
import MiniSearch, { type SearchResult } from "minisearch";
import { stemmer } from "stemmer";
import { mapInTurns } from "@/server/platform/pacing";
import { nudgeBounds, type Hit, type Ranking, type RankOptions } from "./ranking/ranking";
import { wordsOf } from "../catalog/tool-names";
import type { Catalog, CatalogService, CatalogTool } from "../catalog/catalog";

const fields = { name: 3, service: 1.5, description: 1 };

// They match nearly every description, so they would only bury the tools that match the rest.
export const fillerWords = new Set(
  "a an and are as at be by can do for from i in is it me my of on or please that the this to with you".split(" "),
);

/** Chinese and Japanese have no spaces, so each of their characters counts as a word. */
function tokenize(text: string): string[] {
  return wordsOf(text.replace(/[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/gu, " $& "));
}

const termOf = (word: string) => (fillerWords.has(word) ? null : stemmer(word));

// Each loose term walks the whole vocabulary, and a long query has words enough to match exactly.
const maxLooseTerms = 16;

const entryOf = ({ name, sourceName, service, description }: CatalogTool) => ({
  id: name,
  name: sourceName,
  service: `${service.name} ${service.displayName}`,
  description,
});
type Entry = ReturnType<typeof entryOf>;

function emptyIndex(): MiniSearch<Entry> {
  return new MiniSearch({
    fields: Object.keys(fields),
    tokenize,
    processTerm: termOf,
    searchOptions: {
      boost: fields,
      tokenize: (query) => [...new Set(tokenize(query).flatMap((word) => termOf(word) ?? []))],
      processTerm: (term) => term,
      prefix: (term, _index, terms) => term.length >= 4 && terms.length <= maxLooseTerms,
      fuzzy: (term, _index, terms) => (term.length >= 5 && terms.length <= maxLooseTerms ? 1 : false),
    },
  });
}

/** One organization's index. A change to its catalog costs only the tools that it changed. */
class WordIndex {
  private readonly index = emptyIndex();
  private readonly entries = new Map<string, Entry>();
  private readonly turn = new Mutex();
  private indexed: WeakRef<Catalog> | undefined;

  search(catalog: Catalog, query: string): Promise<SearchResult[]> {
    return this.turn.runExclusive(async () => {
      if (this.indexed?.deref() !== catalog) await this.update(catalog);
      return this.index.search(query);
    });
  }

  private async update(catalog: Catalog): Promise<void> {
    const { index, entries } = this;
    await mapInTurns(entries.values(), (entry) => {
      const tool = catalog.tools.get(entry.id);
      if (tool && isDeepStrictEqual(entry, entryOf(tool))) return;
      index.remove(entry);
      entries.delete(entry.id);
    });
    await mapInTurns(catalog.tools.values(), (tool) => {
      if (entries.has(tool.name)) return;
      const entry = entryOf(tool);
      index.add(entry);
      entries.set(entry.id, entry);
    });
    this.indexed = new WeakRef(catalog);
  }
}

const demotedWeight = 0.5;

const indexes = new WeakMap<object, WordIndex>();

/** The tools that match, best first. A query that is a tool's name puts that tool first, even if it is `demoted`. */
export async function rankTools(
  catalog: Catalog,
  query: string,
  demoted?: ReadonlySet<CatalogService>,
): Promise<CatalogTool[]> {
  const index = indexes.get(catalog.lineage) ?? new WordIndex();
  indexes.set(catalog.lineage, index);
  const found = await index.search(catalog, query);
  for (const hit of found) {
    const tool = catalog.tools.get(hit.id as string);
    if (tool && demoted?.has(tool.service)) hit.score *= demotedWeight;
  }
  // Ties go by name, so that the order doesn't depend on when each was indexed.
  const names = found.sort((a, b) => b.score - a.score || (a.id < b.id ? -1 : 1)).map(({ id }) => id as string);
  return [...new Set([query.toLowerCase(), ...names])].flatMap((name) => catalog.tools.get(name) ?? []);
}

/** The query's words as the index knows them: stemmed, without filler, each once. */
export const termsOf = (query: string) => [...new Set(tokenize(query).flatMap((word) => termOf(word) ?? []))];

/** The tools that one caller may see. The others shape nothing of what it answers. */
export interface SearchView {
  rank(query: string, options: RankOptions): Ranking;
}

export interface SearchIndex {
  /** By position. */
  tools: readonly CatalogTool[];
  /** Asks about every tool, so keep the view for as long as the answers hold. */
  viewOf(isShown: (tool: CatalogTool) => boolean): SearchView;
}

const searchIndexes = new WeakMap<Catalog, Promise<SearchIndex>>();

/** The same object for as long as the catalog is the same. */
export function searchIndexOf(catalog: Catalog): Promise<SearchIndex> {
  const index = searchIndexes.get(catalog) ?? build(catalog);
  searchIndexes.set(catalog, index);
  return index;
}

async function build(catalog: Catalog): Promise<SearchIndex> {
  const tools = [...catalog.tools.values()];
  const words = emptyIndex();
  await mapInTurns(tools, (tool) => words.add(entryOf(tool)));
  const bare = (text: string) => wordsOf(text).join("");
  return {
    tools,
    viewOf(isShown) {
      const shown = new Map(tools.flatMap((tool, position) => (isShown(tool) ? [[tool, position]] : [])));
      return {
        rank(query, { limit, weights, nudges, fuseWith = [] }) {
          const scored = new Map<CatalogTool, Hit & { score: number }>();
          const found = words.search(query);
          for (const { id, score, queryTerms } of found) {
            const tool = catalog.tools.get(id as string) as CatalogTool;
            const match = queryTerms.length >= 0.6 * termsOf(query).length ? "strong" : "weak";
            scored.set(tool, { tool, match, score: score / (found[0]?.score ?? 1) });
          }
          fuseWith.forEach(({ tool, match }, rank) => {
            const own = scored.get(tool);
            const score = (own?.score ?? 0) + 5 / (5 + rank);
            scored.set(tool, { tool, match: own?.match === "strong" ? "strong" : match, score });
          });
          for (const tool of tools)
            if (bare(tool.name) === bare(query) || bare(tool.sourceName) === bare(query))
              scored.set(tool, { tool, match: "strong", score: 100 });
          const kept = [...scored.values()].filter((hit) => {
            const position = shown.get(hit.tool);
            if (position === undefined || weights?.[position] === 0) return false;
            const factor = (weights?.[position] ?? 1) * (nudges?.get(hit.tool) ?? 1);
            hit.score *= Math.min(Math.max(factor, nudgeBounds.min), nudgeBounds.max);
            return true;
          });
          kept.sort((a, b) => b.score - a.score || (a.tool.name < b.tool.name ? -1 : 1));
          return { hits: kept.slice(0, limit).map(({ tool, match }) => ({ tool, match })), total: kept.length };
        },
      };
    },
  };
}
