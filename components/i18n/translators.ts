import type { Locale } from "./locales";
import { createTranslate, type Translate, type Translation } from "./translate";

// Each is a script of its own, which only its readers fetch, and which their browsers keep.
const translations: Record<Exclude<Locale, "en">, () => Promise<{ default: Translation }>> = {
  ja: () => import("./ja"),
};

const english = createTranslate("en", { messages: {} });
const loaded: Partial<Record<Locale, Promise<Translate>>> = {};

/** English needs no wait. Another language gives the same promise each time, as React's `use` requires. */
export function translatorFor(locale: Locale): Translate | Promise<Translate> {
  if (locale === "en") return english;
  return (loaded[locale] ??= translations[locale]().then((module) => createTranslate(locale, module.default)));
}
