import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { installBuiltins } from "@/server/core/builtins/install-builtins";
import { upgradeConnectors } from "@/server/core/connectors/upgrade-connectors";
import { startCore, stopCore } from "@/server/core/core";
import { readinessOf } from "@/server/core/health/readiness";
import { claimByEnvironment, isClaimed, setupLink } from "@/server/core/identity/claim-instance";
import type { Config } from "@/server/platform/config";
import { messageOf } from "@/server/platform/errors";
import { limitGarbage } from "@/server/platform/garbage";
import { logger } from "@/server/platform/logger";
import { abortExchanges } from "@/server/platform/outbound/exchange";
import { openStorage } from "@/server/platform/storage";
import { Admission } from "../http/admission";
import { credentialOf } from "../http/credential";
import { listen } from "../http/http-server";
import { createRouter } from "../http/router";

/** For closing down, once every request has been answered. */
const closingSeconds = 10;

export async function serve(config: Config, options: { isDevelopment: boolean }): Promise<void> {
  limitGarbage();
  // V8 takes a call's objects for long-lived ones, and from the old space they keep the whole request alive.
  setFlagsFromString("--no-allocation-site-pretenuring");
  // Little outlives a call, so waking other threads to move it costs more than moving it.
  setFlagsFromString("--no-parallel-scavenge");
  const admission = new Admission();
  // The port comes first, so that a start that can't have it touches no data.
  const server = await listen(config.host, config.port, admission);
  const storage = await openStorage(config);
  const core = await startCore(storage, { ...config, port: server.port });
  await installBuiltins(core);
  await upgradeConnectors(core);
  await claimByEnvironment(core, config.init);
  const firstStep = (await isClaimed(core))
    ? ""
    : `\nOpen this link to create the operator's account:\n\n  ${setupLink(core)}\n`;

  let stopping: Promise<void> | undefined;
  async function stop(): Promise<void> {
    server.announceStop();
    if (config.stopDelaySeconds > 0) await sleep(config.stopDelaySeconds * 1000);
    // Runs are handed over at once, and not after the last request has been answered.
    const handingOver = core.runs.stop(config.stopGraceSeconds);
    await Promise.allSettled([handingOver, server.drain(config.stopGraceSeconds, abortExchanges)]);
    // A database that is away must not keep the process from ending. All that was acknowledged is stored.
    const closing = stopCore(core).then(() => storage.close());
    const overdue = sleep(closingSeconds * 1000).then(() => Promise.reject(new Error("It took too long.")));
    await Promise.race([closing, overdue]).catch((error: unknown) =>
      logger.warn({ cause: messageOf(error) }, "Stopped without closing everything"),
    );
    process.exit(0);
  }
  // A terminal and npm may each pass on the same Ctrl+C.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => void (stopping ??= stop()));
  process.on("unhandledRejection", (error) => logger.error({ err: error }, "Unhandled rejection"));

  admission.credentialOf = (request) => credentialOf(core, request);
  server.serve(
    createRouter(core, options),
    async (...upgrade) => (await import("../networks/accept-agent")).acceptAgent(core, ...upgrade),
    readinessOf(core),
  );
  console.log(`Toolgate is ready at ${core.publicUrl}${firstStep}`);
}
