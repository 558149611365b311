import { existsSync } from "node:fs";
import { findOnPath } from "./find-on-path.js";
import { runTool } from "./run-command.js";
import { ScriptError } from "./script-error.js";

const chromiumNames = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];

async function providePlaywrightChromium() {
  const { chromium } = await import("@playwright/test");
  if (!existsSync(chromium.executablePath())) {
    console.error("There is no Chromium on PATH. Downloading Playwright's own…");
    await runTool("playwright", ["install", "--no-shell", "chromium"], {
      advice:
        "The browser tests need Chromium. Install it (on Debian: sudo apt-get install chromium), or set " +
        "TOOLGATE_TEST_BROWSER to the path of a Chrome or Chromium, and run npm test again.",
    });
  }
  return chromium.executablePath();
}

/** The path of the browser to test in. */
export async function provideBrowser() {
  const chosen = process.env.TOOLGATE_TEST_BROWSER;
  if (!chosen) return findOnPath(chromiumNames) ?? providePlaywrightChromium();
  if (!existsSync(chosen)) throw new ScriptError(`TOOLGATE_TEST_BROWSER is ${chosen}, but there is no such file.`);
  return chosen;
}
