import type { Command } from "commander";
import { StartupError } from "@/server/platform/errors";
import type { AgentOptions } from "../networks/agent-settings";
import { Failure } from "./failure";

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

async function run(options: AgentOptions): Promise<void> {
  const [{ readAgentSettings }, { runAgent }, { Refusal }, { logger }] = await Promise.all([
    import("../networks/agent-settings"),
    import("../networks/run-agent"),
    import("../networks/dial-gateway"),
    import("@/server/platform/logger"),
  ]);
  const stopping = new AbortController();
  // In place of the other commands' own, which exit at once.
  for (const signal of ["SIGINT", "SIGTERM"]) process.removeAllListeners(signal).on(signal, () => stopping.abort());
  process.on("unhandledRejection", (error) => logger.error({ err: error }, "Unhandled rejection"));
  try {
    await runAgent(readAgentSettings(options, process.env), stopping.signal);
  } catch (error) {
    if (error instanceof StartupError) throw new Failure("INVALID_ARGUMENTS", error.message);
    throw error instanceof Refusal ? new Failure("FAILED", error.message) : error;
  }
  process.exit(0);
}

export function defineAgent(command: Command): void {
  command
    .description(
      "Run a data-plane agent: it dials the gateway from inside a private network, and serves its local_only services. " +
        "Its token is TOOLGATE_AGENT_TOKEN, or in a file.",
    )
    .option("--url <address>", "The gateway (TOOLGATE_URL)")
    .option("--token-file <path>", "Holds its token (TOOLGATE_AGENT_TOKEN_FILE)")
    .option(
      "--allow <hosts>",
      "What it may reach: db.internal:5432, *.internal, 10.0.0.0/8 (TOOLGATE_AGENT_ALLOW)",
      collect,
    )
    .option(
      "--references <prefixes>",
      "Secrets that it may read: vault://secret/db/, env://DB_ (TOOLGATE_REFERENCE_PREFIXES)",
      collect,
    )
    .option(
      "--command <line>",
      'A stdio server that it may run: "KEY= npx -y server" (TOOLGATE_AGENT_COMMANDS)',
      collect,
    )
    .action(run);
}
