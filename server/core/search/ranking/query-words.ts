import { verbs } from "./lexicon/plain-words";
import { intent, intentsOfVerb, isPlural, readingIntents } from "./intents";
import { read, type Sense } from "./senses";

export interface QueryWord {
  sense: Sense;
  /** How much the query leans on it. A plain word has 1. */
  emphasis: number;
  /** Part of an address, a path or a quotation, which is more likely an argument than a word for the tool. */
  isValue: boolean;
  /** What the clause acts on: "tables" in "list the tables in my database". */
  isObject: boolean;
}

/** A sentence or part of one, which may ask for a tool of its own. */
export interface Clause {
  words: QueryWord[];
  spellings: string[];
  intents: number;
}

const vagueEmphasis = 0.4;
const numberEmphasis = 0.3;
const readingVerbEmphasis = 0.4;
const verbEmphasis = 0.7;
const valueEmphasis = 0.3;
const hintEmphasis = 1;
const circumstanceEmphasis = 0.8;

/** Any tool for files reads and writes these. The other kinds need a tool of their own. */
const textKinds = "md|txt|json|ya?ml|xml|html?|log|tsx?|py";
const fileKinds = "pdf|docx?|xlsx?|pptx?|csv|png|jpe?g|gif|svg|mp[34]|wav|zip|sql";

/** Each kind of value, and the words for the tool that it calls for. */
const values: [pattern: string, hint: (value: string) => string][] = [
  [String.raw`https?://[^\s"'<>]*[\w/]`, () => "url"],
  [String.raw`[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+`, () => "email"],
  [String.raw`[\w~./\\:-]{1,200}\.(?:${textKinds})\b`, () => "text file"],
  [String.raw`[\w~./\\:-]{1,200}\.(?:${fileKinds})\b`, (path) => `file ${path.slice(path.lastIndexOf("."))}`],
  [String.raw`[~.]?(?:/[\w.-]+){2,}`, () => "file"],
  [String.raw`\d{1,3}(?:\.\d{1,3}){3}`, () => "ip"],
  [String.raw`[\w.-]{1,100}\.(?:com|org|net|io|dev|edu|gov)\b`, () => "domain website"],
  [String.raw`\d{4}-\d\d-\d\d`, () => "date"],
  [String.raw`"[^"\n]{1,200}"|“[^”\n]{1,200}”|‘[^’\n]{1,200}’|'[^'\n]{1,200}'(?!\w)|<[^<>\n]{1,60}>`, () => ""],
];
const value = new RegExp(String.raw`(?<![\w./-])(?:${values.map(([pattern]) => `(${pattern})`).join("|")})`, "gi");
const wholeQuotation = /^["“'‘<]([^"“”<>]*)["”'’>]$/;

const leadingWords = `${Object.values(verbs).join(" ")} calculate analyze convert summarize translate download provide also finally`;
const boundary = new RegExp(
  String.raw`[.?!;]\s|[\n。？！；]|然后|\b(?:then|after that|as well as)\b|(?:,|\band) (?=(?:${leadingWords.replaceAll(" ", "|")}) )`,
  "i",
);

/** What follows one of these tells where or how, and less of what is asked for. */
const prepositions = new Set("in for from of with on at using that about called named titled saying".split(" "));

export function clausesOf(query: string): Clause[] {
  const text = wholeQuotation.exec(query)?.[1] ?? query;
  let clause: Clause = { words: [], spellings: [], intents: 0 };
  const clauses = [clause];
  let isCircumstance = false;

  function addProse(prose: string): void {
    for (const [index, piece] of prose.split(boundary).entries()) {
      if (index > 0) {
        clauses.push((clause = { words: [], spellings: [], intents: 0 }));
        isCircumstance = false;
      }
      const { words, senses, spellings } = read(piece);
      let next = 0;
      for (const word of words) {
        clause.intents ||= intentsOfVerb(word);
        isCircumstance ||= prepositions.has(word) && clause.words.some(({ sense }) => isTelling(sense));
        if (clause.intents === intent.read && (word === "all" || (!isCircumstance && isPlural(word))))
          clause.intents = intent.list;
        const sense = senses[next];
        if (sense?.word !== word) continue;
        next++;
        const emphasis = emphasisOf(sense) * (isCircumstance ? circumstanceEmphasis : 1);
        clause.words.push({ sense, emphasis, isValue: false, isObject: !isCircumstance && isTelling(sense) });
      }
      clause.spellings.push(...spellings);
    }
  }
  function addValue(text: string, share: number): void {
    const { senses, spellings } = read(text);
    for (const sense of senses) {
      const emphasis = sense.isProduct ? 1 : share * emphasisOf(sense);
      clause.words.push({ sense, emphasis, isValue: true, isObject: false });
    }
    clause.spellings.push(...spellings);
  }

  let end = 0;
  for (const found of text.matchAll(value)) {
    addProse(text.slice(end, found.index));
    end = found.index + found[0].length;
    addValue(found[0], valueEmphasis);
    addValue(values[found.indexOf(found[0], 1) - 1]?.[1](found[0]) ?? "", hintEmphasis);
  }
  addProse(text.slice(end));
  return clauses.filter(({ words }) => words.length > 0);
}

const isTelling = ({ isVague, intents }: Sense) => !isVague && !intents;

function emphasisOf({ word, isVague, intents }: Sense): number {
  if (isVague) return vagueEmphasis;
  if (intents) return intents & readingIntents ? readingVerbEmphasis : verbEmphasis;
  return /^\d/.test(word) ? numberEmphasis : 1;
}
