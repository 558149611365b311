"use client";

import { useLanguages } from "./use-languages";
import { useT } from "./use-t";

/** For pages that have no account menu. */
export function LanguageSwitch() {
  const t = useT();
  const { languages, language, setLanguage } = useLanguages();
  return (
    <div role="group" aria-label={t("Language")} className="mt-4 flex flex-wrap justify-center gap-1">
      {languages.map(({ value, label }) => (
        <button
          key={value}
          type="button"
          lang={value}
          aria-pressed={value === language}
          onClick={() => setLanguage(value)}
          className="h-6 rounded-md px-2 text-xs text-muted hover:text-text aria-pressed:font-medium aria-pressed:text-text"
        >
          {label}
        </button>
      ))}
    </div>
  );
}
