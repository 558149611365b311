import { startCore, stopCore } from "./core/core";
import { claimByEnvironment, isClaimed, setupLink } from "./core/identity/claim-instance";
import { listen } from "./interfaces/http/http-server";
import { createRouter } from "./interfaces/http/router";
import { readConfig } from "./platform/config";
import { StartupError } from "./platform/errors";
import { logger } from "./platform/logger";
import { openStorage } from "./platform/storage";

async function serve(): Promise<void> {
  const config = readConfig(process.env);
  // The port comes first, so that a start that can't have it touches no data.
  const server = await listen(config.host, config.port);
  const storage = await openStorage(config);
  const core = await startCore(
    storage.database,
    storage.keyring,
    config.publicUrl ?? `http://localhost:${server.port}`,
  );
  await claimByEnvironment(core, config.init);
  const firstStep = (await isClaimed(core))
    ? ""
    : `\nOpen this link to create the operator's account:\n\n  ${setupLink(core)}\n`;

  let stopping: Promise<void> | undefined;
  async function stop(): Promise<void> {
    await server.drain();
    await stopCore(core);
    await storage.close();
    process.exit(0);
  }
  // A terminal and npm may each pass on the same Ctrl+C.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => void (stopping ??= stop()));
  process.on("unhandledRejection", (error) => logger.error({ err: error }, "Unhandled rejection"));

  server.serve(createRouter(core, { isDevelopment: process.argv.includes("--dev") }));
  console.log(`Toolgate is ready at ${core.publicUrl}${firstStep}`);
}

try {
  await serve();
} catch (error) {
  console.error("Toolgate can't start.", error instanceof StartupError ? error.message : error);
  process.exit(1);
}
