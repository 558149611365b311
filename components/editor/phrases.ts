import type { Translate } from "@/components/i18n/translate";

/** CodeMirror's own words, by its English. It puts a number in place of `$`. */
export const phrasesOf = (t: Translate) => ({
  Find: t("Find|editor"),
  Replace: t("Replace|editor"),
  next: t("next|editor"),
  previous: t("previous|editor"),
  all: t("all|editor"),
  "match case": t("match case"),
  regexp: t("regexp"),
  "by word": t("by word"),
  replace: t("replace|editor"),
  "replace all": t("replace all"),
  close: t("close|editor"),
  "Go to line": t("Go to line"),
  go: t("go|editor"),
  "current match": t("current match"),
  "on line": t("on line"),
  "replaced match on line $": t("replaced match on line $"),
  "replaced $ matches": t("replaced $ matches"),
  "Control character": t("Control character"),
  "Selection deleted": t("Selection deleted"),
});
