import { Mutex } from "async-mutex";
import { mapInTurns } from "@/server/platform/pacing";
import type { Catalog, CatalogTool } from "../catalog/catalog";
import { loadEnglish } from "./ranking/english";
import { indexTool, type IndexedTool } from "./ranking/indexed-tool";
import { Postings } from "./ranking/postings";
import { SearchView } from "./ranking/search-view";
import { read } from "./ranking/senses";
import type { TermList } from "./ranking/term-list";
import { Vocabulary } from "./ranking/vocabulary";

export type { SearchView };

export interface SearchIndex {
  /** By position. */
  tools: readonly CatalogTool[];
  /** Asks about every tool, so keep the view for as long as the answers hold. */
  viewOf(isShown: (tool: CatalogTool) => boolean): SearchView;
}

interface Known {
  displayName: string;
  entry: IndexedTool;
  /** Until the postings have them, since they are most of an index. */
  terms: TermList | undefined;
  /** In the last postings that had it. */
  position: number;
}

/** What has been read of one organization's tools. A change to its catalog costs only the tools that it changed. */
class ToolReader {
  readonly vocabulary = new Vocabulary();
  /** By a tool's row, which is the same object until the tool changes. */
  private readonly known = new WeakMap<object, Known>();
  private last = { entries: [] as IndexedTool[], postings: Postings.none };
  private readonly turn = new Mutex();

  /** One at a time, so that a catalog which changes while it is indexed is not read twice over. */
  index(tools: readonly CatalogTool[]) {
    return this.turn.runExclusive(async () => {
      const { last, vocabulary } = this;
      const known = await this.read(tools);
      let lastKept = -1;
      const sources = await mapInTurns(known, ({ entry, terms, position }, at) => {
        if (position > lastKept && last.entries[position] === entry) return (lastKept = position);
        return terms ?? indexTool(tools[at] as CatalogTool, vocabulary).terms;
      });
      const postings = await last.postings.updatedTo(sources, vocabulary.size);
      known.forEach((one, position) => ([one.terms, one.position] = [undefined, position]));
      return (this.last = { entries: known.map(({ entry }) => entry), postings });
    });
  }

  read(tools: readonly CatalogTool[]): Promise<Known[]> {
    return mapInTurns(tools, (tool) => {
      const [known, { displayName }] = [this.known.get(tool.stored), tool.service];
      if (known?.displayName === displayName) return known;
      const { entry, terms } = indexTool(tool, this.vocabulary);
      const read = { displayName, entry, terms, position: -1 };
      this.known.set(tool.stored, read);
      return read;
    });
  }
}

/** Past this many terms of tools that are gone, and more than are in use, the next change reads every tool afresh. */
const maxUnusedTerms = 50_000;

const readers = new WeakMap<Catalog["lineage"], ToolReader>();
const indexes = new WeakMap<Catalog, Promise<SearchIndex>>();

function readerOf(lineage: Catalog["lineage"]): ToolReader {
  const reader = readers.get(lineage) ?? new ToolReader();
  readers.set(lineage, reader);
  return reader;
}

/** The same object for as long as the catalog is the same. */
export function searchIndexOf(catalog: Catalog): Promise<SearchIndex> {
  const index = indexes.get(catalog) ?? build(catalog);
  indexes.set(catalog, index);
  return index;
}

/** For tools that are about to show, so that no search waits for them to be read. */
export async function indexAhead(lineage: Catalog["lineage"], tools: readonly CatalogTool[]): Promise<void> {
  await readerOf(lineage).read(tools);
}

async function build(catalog: Catalog): Promise<SearchIndex> {
  const [tools, reader] = [[...catalog.tools.values()], readerOf(catalog.lineage)];
  const { vocabulary } = reader;
  const [{ entries, postings }] = await Promise.all([reader.index(tools), loadEnglish()]);
  const used = postings.usedTermCount;
  if (vocabulary.size - used > Math.max(used, maxUnusedTerms)) readers.delete(catalog.lineage);
  const positions = new Map(tools.map((tool, position) => [tool, position]));
  const indexed = { tools, positions, entries, vocabulary, postings };
  return {
    tools,
    viewOf: (isShown) => new SearchView(indexed, new Uint8Array(tools.map((tool) => Number(isShown(tool))))),
  };
}

/** The query's words as the index knows them: stemmed, without filler, each once. */
export const termsOf = (query: string) => [...new Set(read(query).senses.map(({ stem }) => stem))];
