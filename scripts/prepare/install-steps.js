import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { inProject, projectRoot } from "../lib/project.js";
import { runNpm } from "../lib/run-command.js";
import { ScriptError } from "../lib/script-error.js";

/** @import { Step } from "./step.js" */

/** @param {string} lockFile */
function readLockedPackages(lockFile) {
  if (!existsSync(lockFile)) return {};
  /** @type {unknown} */
  const lock = JSON.parse(readFileSync(lockFile, "utf8"));
  return /** @type {{ packages: Record<string, { version?: string, optional?: boolean }> }} */ (lock).packages;
}

/** @type {Step} */
export const dependencies = {
  activity: "Installing dependencies",
  // Asks npm's own record of what is installed, so an installation made by hand counts too.
  isCurrent() {
    const installed = readLockedPackages(inProject("node_modules", ".package-lock.json"));
    return Object.entries(readLockedPackages(inProject("package-lock.json"))).every(
      ([path, { version, optional }]) =>
        path === "" || (installed[path] ? installed[path].version === version : optional),
    );
  },
  run() {
    // Updating in place keeps the compiled SQLite driver. npm makes `.bin` last, so a broken-off install starts over.
    const command = existsSync(inProject("node_modules", ".bin")) ? ["install", "--no-save"] : ["ci"];
    // The build tools are needed whatever NODE_ENV says. Prisma's install script would download an unused engine.
    const flags = ["--include=dev", "--include=optional", "--ignore-scripts", "--no-audit", "--no-fund"];
    return runNpm([...command, ...flags, "--loglevel=error"]);
  },
};

/** In another process, because a driver that was built for another Node.js can crash the one that loads it. */
function sqliteDriverWorks() {
  const probe = "new (require('better-sqlite3'))(':memory:')";
  return spawnSync(process.execPath, ["--eval", probe], { cwd: projectRoot, stdio: "ignore" }).status === 0;
}

/** @type {Step} */
export const sqliteDriver = {
  activity: "Setting up the SQLite driver (a few minutes, if it has to be compiled)",
  isCurrent: sqliteDriverWorks,
  async run() {
    const advice =
      "The SQLite driver, better-sqlite3, could not be set up. Where its prebuilt binary can't be downloaded it is " +
      "compiled, which needs Python 3, make and a C++ compiler. Install those and try again.";
    await runNpm(["rebuild", "better-sqlite3", "--ignore-scripts=false"], { env: { JOBS: "max" }, advice });
    if (!sqliteDriverWorks()) throw new ScriptError(advice);
  },
};
