// Next.js reloads the dashboard by itself. This rebuilds and restarts the server around it.
import { basename } from "node:path";
import { clientFolder, dialects } from "./database/schema.js";
import { startDevServer } from "./lib/dev-server.js";
import { loadEnvFile } from "./lib/env-file.js";
import { inProject } from "./lib/project.js";
import { stopSignals } from "./lib/run-command.js";
import { runScript, ScriptError } from "./lib/script-error.js";
import { notBuilt } from "./prepare/fingerprint.js";
import { prepare, serverSteps } from "./prepare/prepare.js";
import { providerListFolder } from "./prepare/provider-list.js";

/** Long enough for a "save all" or a checkout to count as one change. */
const settleMs = 150;

/** @param {() => void} onChange */
async function watchServerSource(onChange) {
  const { watch } = await import("chokidar");
  /** @type {NodeJS.Timeout | undefined} */
  let settling;
  watch([inProject("server"), inProject("prisma")], {
    ignoreInitial: true,
    ignored: [...dialects.map(clientFolder), inProject(providerListFolder), (path) => notBuilt.test(basename(path))],
  }).on("all", () => {
    clearTimeout(settling);
    settling = setTimeout(onChange, settleMs);
  });
}

await runScript(async () => {
  await prepare(serverSteps);
  loadEnvFile();
  let stopServer = startDevServer();
  let isStopping = false;

  async function reload() {
    try {
      await prepare(serverSteps);
    } catch (error) {
      // The last good build keeps serving.
      console.error(error instanceof ScriptError ? error.message : error);
      return;
    }
    await stopServer();
    if (!isStopping) stopServer = startDevServer();
  }

  for (const signal of stopSignals) {
    process.on(signal, () => {
      isStopping = true;
      void stopServer().then(() => process.exit());
    });
  }
  let reloads = Promise.resolve();
  await watchServerSource(() => {
    reloads = reloads.then(reload);
  });
});
