import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";

/** For each heavy library, a text that only its code holds, and that minifying keeps. */
const marks = { editor: "cm-scroller", markdown: "htmlFlowData", chart: "invalid format: " };

export type Library = keyof typeof marks;

/** Those whose code the browser has fetched for this page. */
export async function loadedLibraries(page: Page): Promise<Library[]> {
  const fetched = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  const scripts = fetched
    .map((url) => decodeURIComponent(new URL(url).pathname))
    .filter((path) => /^\/_next\/static\/.*\.js$/.test(path))
    .map((path) => readFileSync(path.replace("/_next", ".next"), "utf8"));
  return (Object.keys(marks) as Library[]).filter((name) => scripts.some((script) => script.includes(marks[name])));
}
