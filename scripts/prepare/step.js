import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cacheFolder } from "../lib/project.js";
import { fingerprint } from "./fingerprint.js";

/**
 * @typedef {object} Step
 * @property {string} activity What the user is told while it runs.
 * @property {() => boolean} isCurrent
 * @property {() => Promise<void>} run
 */

/**
 * A step that is current until its inputs change, or something else changes its outputs.
 * @param {{ name: string, activity: string, inputs: string[], outputs: string[], run: () => Promise<void> }} definition
 * @returns {Step}
 */
export function defineFileStep({ name, activity, inputs, outputs, run }) {
  const stampFile = join(cacheFolder, `${name}.stamp`);
  return {
    activity,
    isCurrent: () =>
      existsSync(stampFile) && readFileSync(stampFile, "utf8") === fingerprint(inputs) + fingerprint(outputs),
    async run() {
      rmSync(stampFile, { force: true });
      // Taken first, so that an edit made during the run counts as a change.
      const builtFrom = fingerprint(inputs);
      await run();
      mkdirSync(cacheFolder, { recursive: true });
      writeFileSync(stampFile, builtFrom + fingerprint(outputs));
    },
  };
}
