import { setImmediate as nextTurn } from "node:timers/promises";
import { ToolgateError } from "@/server/platform/errors";
import { limits } from "@/server/platform/limits";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { linkRetired } from "../connection";
import type { Transport } from "../mcp-client";
import { isRefusal, Session } from "../session";
import { Backoff } from "../waiting";
import { peerOf, startProcess, type Program } from "./server-process";
import { StdioConnection } from "./stdio-connection";

/** By command line. A new copy waits for them, since they may hold a port or a lock that it needs. */
const copiesEnding = new Map<string, Promise<unknown>>();

function noteEnding(commandLine: string, stopping: Promise<void>): void {
  const all = Promise.all([copiesEnding.get(commandLine), stopping]).then(() => {
    if (copiesEnding.get(commandLine) === all) copiesEnding.delete(commandLine);
  });
  copiesEnding.set(commandLine, all);
}

/** Runs a local server when it is needed, and ever more rarely while it keeps failing. */
export class StdioTransport implements Transport {
  readonly peer: string;
  readonly reopensToListen = false;
  private readonly commandLine: string;
  private readonly backoff = new Backoff();
  private pause: { until: number; reason: ToolgateError } | undefined;
  private isRetired = false;
  private starting: StdioConnection | undefined;

  constructor(private readonly program: Program) {
    this.peer = peerOf(program);
    this.commandLine = JSON.stringify([program.command, program.args, program.cwd]);
  }

  retire(): void {
    this.isRetired = true;
  }

  explain(error: ToolgateError): ToolgateError {
    return this.starting?.explain(error) ?? error;
  }

  async open(signal: AbortSignal): Promise<Session> {
    await copiesEnding.get(this.commandLine);
    this.requireMayStart();
    const startedAt = performance.now();
    const pauseFor = (reason: ToolgateError) =>
      (this.pause = { until: performance.now() + this.backoff.after(startedAt), reason });
    const server = await startProcess(this.program).catch((error: unknown) => {
      pauseFor(error as ToolgateError);
      throw error;
    });
    const connection = new StdioConnection(this.program, server, (reason, stopping) => {
      pauseFor(reason);
      noteEnding(this.commandLine, stopping);
    });
    this.starting = connection;
    try {
      return await shakeHands(new Session(connection), signal);
    } catch (error) {
      await connection.close(error as ToolgateError);
      throw error;
    } finally {
      this.starting = undefined;
    }
  }

  private requireMayStart(): void {
    if (this.isRetired) throw linkRetired();
    const seconds = Math.ceil(((this.pause?.until ?? 0) - performance.now()) / 1000);
    if (!this.pause || seconds <= 0) return;
    throw new ToolgateError(
      "UPSTREAM_ERROR",
      `The server keeps failing, and is not started again for ${seconds} s. Retry then. ${this.pause.reason.message}`,
      { retry_after_seconds: seconds },
      { retryable: true },
    );
  }
}

/**
 * `initialize` comes first here. A 2025 server may exit or stay silent at any other first message, and silence can't
 * be told from a slow start. A server of the current revision alone refuses it in good order.
 */
async function shakeHands(session: Session, signal: AbortSignal): Promise<Session> {
  const deadline = deadlineIn(limits.processStartSeconds, signal);
  try {
    await session.initialize(deadline);
  } catch (error) {
    if (!isRefusal(error) || !(await session.discover(deadline))) throw error;
  }
  // What it printed as it started comes on another pipe, and must be read before the first call.
  await nextTurn();
  return session;
}
