"use client";

import { createContext, use, type ReactNode } from "react";
import type { Locale } from "./locales";
import type { Translate } from "./translate";
import { translatorFor } from "./translators";

const TranslateContext = createContext<Translate | undefined>(undefined);

export function LanguageProvider({ locale, children }: { locale: Locale; children: ReactNode }) {
  const translator = translatorFor(locale);
  const t = typeof translator === "function" ? translator : use(translator);
  return <TranslateContext value={t}>{children}</TranslateContext>;
}

/** For client components. Pages await `getT`. */
export function useT(): Translate {
  const t = use(TranslateContext);
  if (!t) throw new Error("useT is only for components inside the root layout's LanguageProvider.");
  return t;
}
