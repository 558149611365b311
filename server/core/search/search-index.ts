import MiniSearch from "minisearch";
import { stemmer } from "stemmer";
import { wordsOf } from "../catalog/tool-names";
import type { Catalog, CatalogTool } from "../catalog/catalog";

const fields = { name: 3, service: 1.5, description: 1 };

// They match nearly every description, so they would only bury the tools that match the rest.
const fillerWords = new Set(
  "a an and are as at be by can do for from i in is it me my of on or please that the this to with you".split(" "),
);

/** Chinese and Japanese have no spaces, so each of their characters counts as a word. */
function tokenize(text: string): string[] {
  return wordsOf(text.replace(/[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}]/gu, " $& "));
}

const termOf = (word: string) => (fillerWords.has(word) ? null : stemmer(word));

// Each loose term walks the whole vocabulary, and a long query has words enough to match exactly.
const maxLooseTerms = 16;

async function buildIndex(catalog: Catalog): Promise<MiniSearch> {
  const index = new MiniSearch({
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
  const documents = [...catalog.tools.values()].map(({ name, sourceName, service, description }) => ({
    id: name,
    name: sourceName,
    service: `${service.name} ${service.displayName}`,
    description,
  }));
  // In chunks, so that other callers are served in between.
  await index.addAllAsync(documents, { chunkSize: 100 });
  return index;
}

const indexes = new WeakMap<Catalog, Promise<MiniSearch>>();

/** The tools that match, best first. A query that is a tool's name puts that tool first. */
export async function rankTools(catalog: Catalog, query: string): Promise<CatalogTool[]> {
  const indexing = indexes.get(catalog) ?? buildIndex(catalog);
  indexes.set(catalog, indexing);
  const names = (await indexing).search(query).map(({ id }) => id as string);
  return [...new Set([query.toLowerCase(), ...names])].flatMap((name) => catalog.tools.get(name) ?? []);
}
