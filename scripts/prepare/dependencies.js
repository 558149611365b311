import { existsSync, readFileSync } from "node:fs";
import { inProject, projectRoot } from "../lib/project.js";
import { runNpm } from "../lib/run-command.js";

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
    // Under `npm install --global` from a git URL, npm hands its own target down.
    const here = ["--global=false", "--prefix", projectRoot];
    return runNpm([...command, ...flags, ...here, "--loglevel=error"]);
  },
};
