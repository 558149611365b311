import { generateClients } from "../database/generate-clients.js";
import { runCommand, runTool } from "../lib/run-command.js";
import { logoFolder, logoSources, writeLogos } from "./logos.js";
import { providerFolder, providerListFolder, writeProviderList } from "./provider-list.js";
import { defineFileStep } from "./step.js";

const sharedInputs = ["package.json", "package-lock.json", "tsconfig.json"];

export const databaseClients = defineFileStep({
  name: "database-clients",
  activity: "Generating the database clients",
  inputs: [...sharedInputs, "prisma/schema", "scripts/database"],
  outputs: ["server/platform/database/generated"],
  run: generateClients,
});

export const providerList = defineFileStep({
  name: "provider-list",
  activity: "Listing the built-in services",
  inputs: [providerFolder, "scripts/prepare/provider-list.js"],
  outputs: [providerListFolder],
  run: writeProviderList,
});

export const logos = defineFileStep({
  name: "logos",
  activity: "Copying the logos",
  inputs: [...sharedInputs, ...logoSources, "scripts/prepare/logos.js"],
  outputs: [logoFolder],
  run: writeLogos,
});

export const server = defineFileStep({
  name: "server",
  activity: "Building the server",
  inputs: [...sharedInputs, "server", "scripts/prepare/server-bundle.js"],
  outputs: ["dist"],
  // In another process, so that the bundler doesn't stay in the memory of the one that goes on to serve.
  run: () => runCommand("The server's build", [process.execPath, "scripts/build-server.js"]),
});

export const dashboard = defineFileStep({
  name: "dashboard",
  activity: "Building the dashboard",
  inputs: [...sharedInputs, "app", "components", "public", "server", "next.config.js", "postcss.config.js"],
  outputs: [".next/BUILD_ID"],
  // Stdout belongs to the command that is being built for, such as `npm pack --json`.
  run: () =>
    runTool("next", ["build"], {
      env: { NODE_ENV: "production", NEXT_TELEMETRY_DISABLED: "1" },
      stdout: process.stderr,
    }),
});

export const notices = defineFileStep({
  name: "notices",
  activity: "Collecting the licences of what is bundled",
  inputs: [...sharedInputs, "app", "components", "server", "scripts/prepare/notices.js"],
  outputs: ["THIRD-PARTY-NOTICES.txt"],
  run: async () => (await import("./notices.js")).writeNotices("THIRD-PARTY-NOTICES.txt"),
});
