#!/usr/bin/env node
// CommonJS, because starting Node's loader of ES modules takes as long as a call does.
const { existsSync } = process.getBuiltinModule("node:fs");

const words = process.argv.slice(2);
const built = `${__dirname}/../dist`;

async function main() {
  // As `npm start` does it: with a current build, and the settings in `.env`.
  if (words.every((word) => word === "serve")) return import("../scripts/start.js");
  // To check that the build is current would take longer than most commands do.
  if (!existsSync(`${built}/commands.json`)) {
    const { runScript } = await import("../scripts/lib/script-error.js");
    const { prepare, serverSteps } = await import("../scripts/prepare/prepare.js");
    await runScript(() => prepare(serverSteps));
  }
  if (words[0] === "reset-password") (await import("../scripts/lib/env-file.js")).loadEnvFile();
  module.require(`${built}/quick-start.cjs`);
}

void main();
