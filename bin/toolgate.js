#!/usr/bin/env node
import { existsSync } from "node:fs";

const dist = new URL("../dist/", import.meta.url);

if (["serve", "reset-password"].includes(process.argv[2] ?? "serve")) {
  // As `npm start` does it: with a current build, and the settings in `.env`.
  await import("../scripts/start.js");
} else {
  // To check that the build is current would take longer than most commands do.
  if (!existsSync(new URL("commands.json", dist))) {
    const { runScript } = await import("../scripts/lib/script-error.js");
    const { prepare, serverSteps } = await import("../scripts/prepare/prepare.js");
    await runScript(() => prepare(serverSteps));
  }
  await import(new URL("main.js", dist).href);
}
