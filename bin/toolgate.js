#!/usr/bin/env node
// CommonJS, because starting Node's loader of ES modules takes as long as a call does.
// eslint-disable-next-line @typescript-eslint/no-require-imports -- A Node that is too old must get as far as being told so.
const { existsSync } = require("node:fs");

const words = process.argv.slice(2);
const built = `${__dirname}/../dist`;
const isServing = words.every((word) => word === "serve");
/** These work on the server's own machine, with its settings and its database. */
const localCommands = ["reset-password", "backup", "restore", "move-to-postgresql", "rotate-secret", "doctor"];
const isLocal = isServing || localCommands.includes(words.find((word) => !word.startsWith("-")) ?? "");

async function prepareClone() {
  // To check that the build is current would take longer than most commands do.
  if (!existsSync(`${built}/commands.json`)) {
    const { prepare, serverSteps } = await import("../scripts/prepare/prepare.js");
    await prepare(serverSteps);
  }
  if (isLocal) (await import("../scripts/lib/env-file.js")).loadEnvFile();
}

/** It reads no `.env`: the one in whatever folder it is run from may name another program's DATABASE_URL. */
async function preparePackage() {
  (await import("../scripts/prepare/node-version.js")).requireSupportedNode();
  const { sqliteDriver } = await import("../scripts/prepare/sqlite-driver.js");
  if (sqliteDriver.isCurrent()) return;
  console.error(`${sqliteDriver.activity}…`);
  await sqliteDriver.run();
}

async function main() {
  const isClone = existsSync(`${__dirname}/../server`);
  // As `npm start` does it: with a current build, and the settings in `.env`.
  if (isClone && isServing) return import("../scripts/start.js");
  if (isLocal || !existsSync(`${built}/commands.json`)) {
    const { runScript } = await import("../scripts/lib/script-error.js");
    await runScript(isClone ? prepareClone : preparePackage);
  }
  module.require(`${built}/quick-start.cjs`);
}

void main();
