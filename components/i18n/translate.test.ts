import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { msg } from "./message";
import { createTranslate } from "./translate";
import { translatorFor } from "./translators";

const en = await translatorFor("en");
const ja = await translatorFor("ja");

test("a word with two meanings reads the same in English, and an untranslated one falls back", () => {
  const t = createTranslate("ja", { messages: { Open: "開く", "Open|state": "未対応" } });
  expect([t("Open"), t(msg("Open|state")), t("Shut|state"), en("Open|state")]).toEqual([
    "開く",
    "未対応",
    "Shut",
    "Open",
  ]);
});

test("a value is never read as a pattern or as markup", () => {
  const values = { name: "<b>{x}</b>", count: 1200, b: (text) => createElement("b", null, text) };
  const sentence = en.rich("<b>{name}</b>'s {count, plural, one {# key} other {# keys}}", values);
  expect(renderToStaticMarkup(sentence)).toBe("<b>&lt;b&gt;{x}&lt;/b&gt;</b>&#x27;s 1,200 keys");
});

test("times, lists and schedules follow the language", () => {
  const at = "2026-03-04T05:06:07Z";
  const schedule = { cron: "0 9 * * 1", timezone: "UTC", description: "At 09:00, only on Monday (UTC)" };
  const samples = (t: typeof en) => [
    t.relativeTime(at, Date.parse(at) + 180_000),
    t.date(at, { dateStyle: "long", timeZone: "UTC" }),
    t.duration(1500),
    t.list(["a", "b", "c"], "or"),
    t.list(["a", "b", "c"], "commas"),
    t.schedule(schedule),
  ];
  expect(samples(en)).toEqual(["3m ago", "March 4, 2026", "1.5 s", "a, b or c", "a, b, c", schedule.description]);
  expect(samples(ja)).toEqual([
    "3分前",
    "2026年3月4日",
    "1.5 秒",
    "a、b、またはc",
    "a、b、c",
    expect.stringContaining("月曜日"),
  ]);
});
