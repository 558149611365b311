#!/usr/bin/env node
import { existsSync } from "node:fs";

const dist = new URL("../dist/", import.meta.url);
const words = process.argv.slice(2);

if (words.every((word) => word === "serve")) {
  // As `npm start` does it: with a current build, and the settings in `.env`.
  await import("../scripts/start.js");
} else {
  // To check that the build is current would take longer than most commands do.
  if (!existsSync(new URL("commands.json", dist))) {
    const { runScript } = await import("../scripts/lib/script-error.js");
    const { prepare, serverSteps } = await import("../scripts/prepare/prepare.js");
    await runScript(() => prepare(serverSteps));
  }
  if (words[0] === "reset-password") (await import("../scripts/lib/env-file.js")).loadEnvFile();
  await import(new URL("main.js", dist).href);
}
