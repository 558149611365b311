import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse, TYPE, type MessageFormatElement } from "@formatjs/icu-messageformat-parser";
import { locales } from "@/components/i18n/locales";
import { withoutMeaning } from "@/components/i18n/message";
import type { MessageUse } from "./find-messages";

export interface Entry {
  english: string;
  translated: string;
  file: string;
}

export interface Problem {
  kind: "missing" | "unused" | "wrong";
  english: string;
  file: string;
  detail?: string;
}

export const translatedLocales = locales.filter((locale) => locale !== "en");

export function readCatalog(locale: string): Entry[] {
  const folder = join("components/i18n", locale);
  const files = readdirSync(folder).filter((name) => name.endsWith(".json"));
  return files.flatMap((name) => {
    const file = join(folder, name);
    const messages = JSON.parse(readFileSync(file, "utf8")) as Record<string, string>;
    return Object.entries(messages).map(([english, translated]) => ({ english, translated, file }));
  });
}

function slotsIn(elements: MessageFormatElement[]): string[] {
  return elements.flatMap((element) => {
    if (element.type === TYPE.pound) return [];
    if (element.type === TYPE.literal) {
      if (/[{}]/.test(element.value)) throw new Error("A brace is shown as text: give it as a value.");
      return [];
    }
    if (element.type === TYPE.tag) return [`<${element.value}>`, ...slotsIn(element.children)];
    const branches = "options" in element ? Object.values(element.options) : [];
    // Plural forms differ by language, but a choice's cases don't.
    const cases = element.type === TYPE.select ? Object.keys(element.options) : [];
    return [
      element.value,
      ...cases.map((name) => `${element.value}=${name}`),
      ...branches.flatMap(({ value }) => slotsIn(value)),
    ];
  });
}

/** A pattern's placeholders and tags. */
const slotsOf = (pattern: string) => [...new Set(slotsIn(parse(pattern)))].sort();

function faultOfUse({ english, given, isRich }: MessageUse): string | undefined {
  const slots = slotsOf(withoutMeaning(english));
  if (!isRich && slots.some((slot) => slot.startsWith("<"))) return "It has a tag, so it needs t.rich.";
  const lacking = given && slots.find((slot) => !slot.includes("=") && !given.includes(slot.replace(/[<>]/g, "")));
  return lacking && `It is given no value for ${lacking}.`;
}

function faultOfEntry({ english, translated }: Entry, first: Entry | undefined): string | undefined {
  if (!translated.trim()) return "The translation is empty.";
  if (first && first.translated !== translated) return `${first.file} translates it another way.`;
  const [wanted, found] = [withoutMeaning(english), translated].map((pattern) => slotsOf(pattern).join(", "));
  return wanted === found ? undefined : `The English has [${wanted ?? ""}], the translation [${found ?? ""}].`;
}

function wrong({ english, file }: MessageUse | Entry, findFault: () => string | undefined): Problem[] {
  let detail;
  try {
    detail = findFault();
  } catch (error) {
    detail = `It isn't valid ICU MessageFormat: ${(error as Error).message}`;
  }
  return detail ? [{ kind: "wrong", english, file, detail }] : [];
}

export function findProblems(uses: MessageUse[], catalog: Entry[]): Problem[] {
  const used = new Set(uses.map(({ english }) => english));
  const firstEntries = new Map(catalog.toReversed().map((entry) => [entry.english, entry]));
  const missing = uses.filter(({ english }) => !firstEntries.has(english));
  const unused = catalog.filter(({ english }) => !used.has(english));
  return [
    ...missing.map(({ english, file }) => ({ kind: "missing" as const, english, file })),
    ...unused.map(({ english, file }) => ({ kind: "unused" as const, english, file })),
    ...uses.flatMap((use) => wrong(use, () => faultOfUse(use))),
    ...catalog.flatMap((entry) => wrong(entry, () => faultOfEntry(entry, firstEntries.get(entry.english)))),
  ];
}
