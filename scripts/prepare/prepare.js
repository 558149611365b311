// A fresh clone runs this with nothing installed, so it and all that it imports use only Node's own modules.
import { dashboard, databaseClients, logos, providerList, server } from "./build-steps.js";
import { dependencies, sqliteDriver } from "./install-steps.js";
import { requireSupportedNode } from "./node-version.js";
import { withPrepareLock } from "./prepare-lock.js";

export const serverSteps = [dependencies, sqliteDriver, databaseClients, providerList, logos, server];
export const allSteps = [...serverSteps, dashboard];

/**
 * Runs, in order, the steps that are out of date. When none is, it writes nothing.
 * @param {import("./step.js").Step[]} steps
 */
export async function prepare(steps) {
  requireSupportedNode();
  if (steps.every((step) => step.isCurrent())) return;
  await withPrepareLock(async () => {
    for (const step of steps) {
      if (step.isCurrent()) continue;
      console.error(`${step.activity}…`);
      await step.run();
    }
  });
}
