import { rmSync, statSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { inProject } from "../lib/project.js";
import { ScriptError } from "../lib/script-error.js";

// Written out here, because it is taken before any library is installed.
const lockFile = inProject(".prepare.lock");
const heartbeatMs = 1000;
const abandonedAfterMs = 10_000;

function tryToLock() {
  const held = statSync(lockFile, { throwIfNoEntry: false });
  if (held && Date.now() - held.mtimeMs > abandonedAfterMs) rmSync(lockFile, { force: true });
  try {
    writeFileSync(lockFile, "", { flag: "wx" });
    return true;
  } catch (error) {
    const { code, message } = /** @type {NodeJS.ErrnoException} */ (error);
    if (code === "EEXIST") return false;
    throw new ScriptError(`Toolgate has to install or build, and can't write to its own folder: ${message}`);
  }
}

/**
 * Lets `npm start` and `npm test` run side by side in one clone, without installing or building over each other.
 * @param {() => Promise<void>} work
 */
export async function withPrepareLock(work) {
  if (!tryToLock()) {
    console.error("Waiting for another install or build in this folder…");
    while (!tryToLock()) await sleep(heartbeatMs);
  }
  const heartbeat = setInterval(() => {
    writeFileSync(lockFile, String(Date.now()));
  }, heartbeatMs);
  const unlock = () => {
    clearInterval(heartbeat);
    process.off("exit", unlock);
    rmSync(lockFile, { force: true });
  };
  process.on("exit", unlock);
  await work().finally(unlock);
}
