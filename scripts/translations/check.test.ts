import { describe, expect, test } from "vitest";
import { findProblems, readCatalog, translatedLocales } from "./check";
import { findMessages, messagesIn } from "./find-messages";

describe.each(translatedLocales)("the %s catalog", (locale) => {
  const problems = findProblems(findMessages(), readCatalog(locale));

  test("fits the messages that it translates", () => {
    expect(problems.filter(({ kind }) => kind === "wrong")).toEqual([]);
  });

  test("has every message, and no other", () => {
    expect(problems.filter(({ kind }) => kind !== "wrong")).toEqual([]);
  });
});

test.each([
  ['t("Save")', [], "missing"],
  ["", [["Save", "保存"]], "unused"],
  ['t("Hi {name}", { name })', [["Hi {name}", "{nom} さん"]], "the translation [nom]"],
  ['t.rich("<a>Go</a>", { a })', [["<a>Go</a>", "移動"]], "The English has [<a>]"],
  ['t("<a>Go</a>", { a })', [["<a>Go</a>", "<a>移動</a>"]], "needs t.rich"],
  ['t("Hi {name}")', [["Hi {name}", "{name} さん"]], "no value for name"],
  ['msg("Hi {name}")', [["Hi {name}", "{name さん"]], "isn't valid"],
  [
    't("Save")',
    [
      ["Save", "保存"],
      ["Save", "セーブ"],
    ],
    "another way",
  ],
])("%s with %j is reported: %s", (source, pairs, expected) => {
  const catalog = pairs.map(([english, translated]) => ({ english, translated, file: "a.json" }));
  const problems = findProblems(messagesIn("a.tsx", source), catalog);
  expect(problems.map(({ kind, detail }) => detail ?? kind)).toEqual([expect.stringContaining(expected)]);
});
