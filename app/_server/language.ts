import Negotiator from "negotiator";
import type { Metadata } from "next";
import { cookies, headers } from "next/headers";
import { localeCookie, locales, type Locale } from "@/components/i18n/locales";
import type { Message } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { translatorFor } from "@/components/i18n/translators";

const known = (name: string | undefined) => locales.find((locale) => locale === name);

/** The reader's choice, or else their browser's. */
export async function getLocale(): Promise<Locale> {
  const chosen = known((await cookies()).get(localeCookie)?.value);
  if (chosen) return chosen;
  const accepted = (await headers()).get("accept-language") ?? undefined;
  return known(new Negotiator({ headers: { "accept-language": accepted } }).language(locales)) ?? "en";
}

export async function getT(): Promise<Translate> {
  return translatorFor(await getLocale());
}

/** A page's `generateMetadata`. */
export function titled(title: Message, metadata?: Metadata): () => Promise<Metadata> {
  return async () => ({ ...metadata, title: (await getT())(title) });
}
