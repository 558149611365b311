// A fresh clone runs this with nothing installed, so it and all that it imports use only Node's own modules.
import { dashboard, databaseClients, logos, notices, providerList, server } from "./build-steps.js";
import { dependencies } from "./dependencies.js";
import { requireSupportedNode } from "./node-version.js";
import { withPrepareLock } from "./prepare-lock.js";
import { sqliteDriver } from "./sqlite-driver.js";

export const serverSteps = [dependencies, sqliteDriver, databaseClients, providerList, logos, server];
export const allSteps = [...serverSteps, dashboard];
/** A package gets its driver where it is installed. */
export const packageSteps = [...allSteps.filter((step) => step !== sqliteDriver), notices];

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
