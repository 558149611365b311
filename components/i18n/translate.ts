import { IntlMessageFormat } from "intl-messageformat";
import { createElement, Fragment, type ReactNode } from "react";
import { createFormats } from "./formats";
import type { Locale } from "./locales";
import { withoutMeaning, type Message } from "./message";

export interface Translation {
  /** By their English. */
  messages: Record<string, string>;
  describeCron?: (cron: string) => string;
}

type Values = Record<string, string | number | boolean>;
type RichValues = Record<string, ReactNode | ((text: ReactNode) => ReactNode)>;

export type Translate = ReturnType<typeof createTranslate>;

// As separate children, the parts need no keys.
const together = (parts: ReactNode[]) => createElement(Fragment, null, ...parts);

/** Messages are in ICU MessageFormat. One that has no translation is shown in English. */
export function createTranslate(locale: Locale, { messages, describeCron }: Translation) {
  const parsed = new Map<string, IntlMessageFormat>();

  function patternOf(message: string | Message): string {
    const english = typeof message === "string" ? message : message.english;
    return messages[english] ?? withoutMeaning(english);
  }

  function parse(pattern: string): IntlMessageFormat {
    const format = parsed.get(pattern) ?? new IntlMessageFormat(pattern, locale);
    parsed.set(pattern, format);
    return format;
  }

  function t(message: string | Message, values?: Values): string {
    if (!values) return patternOf(message);
    return parse(patternOf(message)).format(values) as string;
  }

  /** For a sentence that holds elements: as values, or as tags that a function draws. */
  function rich(message: string | Message, values: RichValues): ReactNode {
    const entries = Object.entries(values).map(([name, value]) => {
      return [name, typeof value === "function" ? (parts: ReactNode[]) => value(together(parts)) : value] as const;
    });
    const parts = parse(patternOf(message)).formatToParts<ReactNode>(Object.fromEntries(entries));
    return together(parts.map((part) => part.value));
  }

  /** The server words a schedule in English. */
  function schedule({ cron, timezone, description }: { cron: string; timezone: string; description: string }): string {
    return describeCron ? `${describeCron(cron)} (${timezone})` : description;
  }

  return Object.assign(t, { locale, rich, schedule }, createFormats(locale, t));
}
