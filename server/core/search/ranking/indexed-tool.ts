import { stem } from "porter2";
import type { CatalogTool } from "../../catalog/catalog";
import { wordsOf } from "../../catalog/tool-names";
import { compoundParts } from "./compounds";
import { intentsOf } from "./intents";
import { parameterText } from "./parameter-text";
import { read, type Reading, type Sense } from "./senses";
import { packLists, toTermList, unpackLists, type TermList } from "./term-list";
import type { Vocabulary } from "./vocabulary";

/** What a tool says of itself, in terms of one vocabulary. It depends on no other tool. */
export class IndexedTool {
  constructor(
    /** `lead`, and then `name`. A search looks at those of only a few tools. */
    private readonly lists: string,
    private readonly objectPlace: number,
    readonly intents: number,
    readonly service: string,
  ) {}

  /** For each telling word of its name, the terms that say it. The stem is first. */
  get name(): number[][] {
    return unpackLists(this.lists).slice(1);
  }

  /** Those for the last word of its name that is no verb, which is what it acts on. */
  get object(): number[] | undefined {
    return this.name[this.objectPlace];
  }

  /** The stems of its name and of the start of its description, in order. */
  get lead(): number[] {
    return unpackLists(this.lists)[0] as number[];
  }
}

export const fullStrength = 255;

interface Field {
  weight: number;
  /** A word counts for less in a longer text. Not the catalog's average, or hidden tools would move the others. */
  usualWords: number;
  /** Whether its words are indexed with their synonyms and subjects. */
  isExpanded: boolean;
}

const fields = {
  name: { weight: 2, usualWords: 3, isExpanded: true },
  service: { weight: 1.5, usualWords: 2, isExpanded: true },
  summary: { weight: 1.25, usualWords: 15, isExpanded: true },
  details: { weight: 0.5, usualWords: 40, isExpanded: true },
  parameterNames: { weight: 0.75, usualWords: 20, isExpanded: false },
  parameterTexts: { weight: 0.6, usualWords: 20, isExpanded: false },
} satisfies Record<string, Field>;

const saturation = 1.2;
const lengthEffect = 0.5;
const suggestedTopicShare = 0.5;
const summaryWords = 16;
const maxTextCharacters = 4000;

/** Equal for names that differ only in case and punctuation. */
export const exactNameTerm = (name: string) => `!${wordsOf(name).join("")}`;

const termsSaying = ({ stem, root, synonyms }: Sense) => (root ? [stem, root, ...synonyms] : [stem, ...synonyms]);

const strengthOf = (sum: number) => Math.ceil((fullStrength * sum) / (sum + saturation));

/** Each of `terms` has how much the tool is about it, from 1 to `fullStrength`. */
export function indexTool(tool: CatalogTool, vocabulary: Vocabulary): { entry: IndexedTool; terms: TermList } {
  const sums = new Map<number, number>();
  const add = (id: number, amount: number) => sums.set(id, (sums.get(id) ?? 0) + amount);
  function addField({ weight, usualWords, isExpanded }: Field, senses: Sense[], spellings: string[] = []): void {
    const amount = weight / (1 - lengthEffect + (lengthEffect * senses.length) / usualWords);
    for (const spelling of spellings) add(vocabulary.add(stem(spelling)), amount);
    for (const sense of senses) {
      for (const term of isExpanded ? termsSaying(sense) : [sense.stem]) add(vocabulary.add(term), amount);
      if (!isExpanded) continue;
      add(vocabulary.addWritten(sense.word), amount);
      for (const { term, isNamed } of sense.topics)
        add(vocabulary.add(term), isNamed ? amount : amount * suggestedTopicShare);
    }
  }

  const description = read(tool.description.slice(0, maxTextCharacters));
  const sourceName = tool.sourceName.slice(0, maxTextCharacters);
  const summary = description.senses.slice(0, summaryWords);
  const parameters = parameterText(tool.stored.inputSchema);
  const [parameterNames, parameterTexts] = [read(parameters.names), read(parameters.descriptions)];
  const ownWords = new Set([...description.words, ...parameterNames.words]);
  const name = readName([sourceName], ownWords);
  const service = readName([tool.service.name, tool.service.displayName], ownWords);

  addField(fields.name, name.senses, name.spellings);
  addField(fields.service, service.senses, service.spellings);
  addField(fields.summary, summary, description.spellings);
  addField(fields.details, description.senses.slice(summaryWords));
  addField(fields.parameterNames, parameterNames.senses, parameterNames.spellings);
  addField(fields.parameterTexts, parameterTexts.senses, parameterTexts.spellings);
  for (const exact of [tool.name, sourceName]) add(vocabulary.add(exactNameTerm(exact)), 1);

  const telling = name.senses.filter(({ isVague }) => !isVague);
  const nameTerms = telling.map((sense) => termsSaying(sense).map((term) => vocabulary.add(term)));
  const lead = [...name.senses, ...summary].map((sense) => vocabulary.add(sense.stem));
  const objectPlace = telling.findLastIndex(({ intents }) => !intents);
  const intents = intentsOf(name.words, description.words);
  return {
    entry: new IndexedTool(packLists([lead, ...nameTerms]), objectPlace, intents, tool.service.name),
    terms: toTermList(sums.keys(), (term) => strengthOf(sums.get(term) as number)),
  };
}

/** Names run words together. Those of the tool's own text help to part them. */
function readName(names: string[], ownWords: ReadonlySet<string>): Reading {
  const [parts, wholes] = [new Set<string>(), new Set<string>()];
  for (const name of names) {
    const { words, spellings } = read(name);
    for (const word of words)
      for (const part of compoundParts(word, (one) => ownWords.has(one)) ?? [word]) parts.add(part);
    for (const whole of [...words, ...spellings, words.join("")]) wholes.add(whole);
  }
  return { ...read([...parts].join(" ")), spellings: [...wholes].filter((whole) => !parts.has(whole)) };
}
