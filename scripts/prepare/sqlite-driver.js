// An installed package runs this too, since npm 11 skips the install script that fetches the driver's binary.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, join } from "node:path";
import { projectRoot } from "../lib/project.js";
import { runNpm } from "../lib/run-command.js";
import { ScriptError } from "../lib/script-error.js";

/** In another process, because a driver that was built for another Node.js can crash the one that loads it. */
function sqliteDriverWorks() {
  const probe = "new (require('better-sqlite3'))(':memory:')";
  return spawnSync(process.execPath, ["--eval", probe], { cwd: projectRoot, stdio: "ignore" }).status === 0;
}

/** Builds for the Node.js that runs this, which need not be the first on PATH or the one in npm's settings. */
function buildEnvironment() {
  const programs = dirname(process.execPath);
  const hasHeaders = existsSync(join(programs, "../include/node/node.h"));
  return {
    JOBS: "max",
    PATH: [programs, process.env.PATH].join(delimiter),
    ...(hasHeaders && { npm_config_nodedir: dirname(programs) }),
  };
}

/** @type {import("./step.js").Step} */
export const sqliteDriver = {
  activity: "Setting up the SQLite driver (a few minutes, if it has to be compiled)",
  isCurrent: sqliteDriverWorks,
  async run() {
    const folder = dirname(createRequire(import.meta.url).resolve("better-sqlite3/package.json"));
    const advice =
      `The SQLite driver could not be set up in ${folder}. Run this once as a user who may write there. Where its ` +
      "prebuilt binary can't be downloaded it is compiled, which needs Python 3, make and a C++ compiler.";
    await runNpm(["run", "install", "--global=false", "--prefix", folder], { env: buildEnvironment(), advice });
    if (!sqliteDriverWorks()) throw new ScriptError(advice);
  },
};
