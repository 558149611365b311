/** Each is named in its own language, so that a reader finds it whatever the page is in. */
export const languageNames = {
  en: "English",
  ja: "日本語（AI 翻訳 / model-made）",
};

export type Locale = keyof typeof languageNames;

/** English is first, so it wins where a browser accepts any. */
export const locales = Object.keys(languageNames) as Locale[];

export const localeCookie = "toolgate-language";
