import { verbs } from "./lexicon/plain-words";

/** What a verb asks for, as bits, since "post" both creates and sends. */
export const intent = { read: 1, list: 2, search: 4, create: 8, update: 16, delete: 32, send: 64 };
export const readingIntents = intent.read | intent.list | intent.search;

const intentsByVerb = new Map<string, number>();
for (const [name, words] of Object.entries(verbs))
  for (const verb of words.split(" "))
    intentsByVerb.set(verb, (intentsByVerb.get(verb) ?? 0) | intent[name as keyof typeof verbs]);

export const intentsOfVerb = (word = "") => intentsByVerb.get(word) ?? 0;

export const isPlural = (word = "") =>
  word === "all" || word === "every" || (/^.{2,}[^isu]s$/.test(word) && !/^(?:details|news|does|contents)$/.test(word));

/** What a tool does: by the verb that starts or ends its name, and those that start its description. */
export function intentsOf(name: string[], description: string[]): number {
  // Many verbs are nouns too: both "search_index_get" and "get_draft" read.
  const startsWithPlainVerb = /^(?:get|list|create|add|update|delete)$/.test(name[0] ?? "");
  const verb = (startsWithPlainVerb ? name : [name.at(-1), ...name]).find(intentsOfVerb);
  const [first, second, third] = description.slice(0, 3).map((word) => word.replace(/(?<=ch)es$|s$/, ""));
  const described = intentsOfVerb(first) | (second === "or" || second === "and" ? intentsOfVerb(third) : 0);
  const intents = intentsOfVerb(verb) | described;
  return intents === intent.read && isPlural(name.at(-1)) ? intents | intent.list : intents;
}

export type VerbFit = "agrees" | "unclear" | "clashes";

export function verbFit(asked: number, done: number): VerbFit {
  if (asked & done) return "agrees";
  return !asked || !done || (asked & readingIntents && done & readingIntents) ? "unclear" : "clashes";
}
