import { stripVTControlCharacters } from "node:util";
import { ToolgateError } from "@/server/platform/errors";
import { stringifyJson, type JsonObject } from "@/server/platform/json";
import { limits, megabyte } from "@/server/platform/limits";
import type { Deadline } from "@/server/platform/outbound/exchange";
import type { RpcRequest } from "../connection";
import type { RpcResponse } from "../rpc-response";
import { SharedStream } from "../shared-stream";
import { lineReader } from "./line-reader";
import { peerOf, type Program, type ServerProcess } from "./server-process";

// Far more is kept than shown, so that a secret which reaches into the shown part is still whole when it is masked.
const [keptCharacters, shownCharacters] = [128 * 1024, 2000];
// What it printed last can arrive after its exit.
const lastOutputMs = 200;

/** One run of a server's process, with one JSON message to a line. */
export class StdioConnection extends SharedStream {
  /** Its stderr, and whatever on its stdout was no message. */
  private printed = "";
  private printedAtStart: string | undefined;
  private stopping: Promise<void> | undefined;

  /** `onEnd` is told once, with the reason and the wait for the process group's end. */
  constructor(
    private readonly program: Program,
    private readonly server: ServerProcess,
    private readonly onEnd: (reason: ToolgateError, stopping: Promise<void>) => void,
  ) {
    super(peerOf(program));
    const { child } = server;
    const feed = lineReader(limits.upstreamReplyBytes, (line) =>
      typeof line === "string" ? this.readLine(line) : this.receive(line),
    );
    child.stdout.on("data", (chunk: Buffer) => {
      if (!this.isOver && !feed(chunk)) void this.close(this.lineTooLong());
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => this.keep(text));

    const leave = () => void this.close(this.departure());
    // `close` alone would wait for every process that has inherited its output.
    const leaveSoon = () => setTimeout(leave, lastOutputMs).unref();
    child.on("close", leave).on("exit", leaveSoon);
    child.stdout.on("end", leaveSoon);
  }

  override request(message: RpcRequest, deadline: Deadline): Promise<RpcResponse> {
    if (message.method === "tools/call" && this.callCount === 0) this.forgetEarlierCalls();
    return super.request(message, deadline);
  }

  send(message: JsonObject): Promise<void> {
    const { stdin } = this.server.child;
    if (stdin.writableLength > limits.upstreamReplyBytes) {
      const problem = `${this.peer} is not reading its input. Retry shortly.`;
      return Promise.reject(new ToolgateError("OVERLOADED", problem, { sent: false }));
    }
    stdin.write(`${stringifyJson(message)}\n`);
    return Promise.resolve();
  }

  /** Its notifications come unasked. */
  listen = () => Promise.resolve(false);

  close(reason = new ToolgateError("UPSTREAM_ERROR", `${this.peer} was stopped.`)): Promise<void> {
    if (!this.stopping) {
      this.stopping = this.server.stop();
      this.onEnd(reason, this.stopping);
      this.end(reason);
    }
    return this.stopping;
  }

  override explain(error: ToolgateError): ToolgateError {
    if (error.fault !== "upstream") return error;
    const masked = this.program.mask(stripVTControlCharacters(this.printed)).trim();
    if (!masked) return error;
    const tail = masked.length > shownCharacters ? `…${masked.slice(-shownCharacters).toWellFormed()}` : masked;
    return ToolgateError.fromBody({ ...error.toJSON(), message: `${error.message} It last printed:\n${tail}\n` });
  }

  private readLine(line: string): void {
    // A banner or a prompt with no line end of its own runs into the next message.
    const start = line.indexOf("{");
    if (start >= 0 && line.includes('"jsonrpc"') && this.receive(line.slice(start))) return;
    this.keep(`${line}\n`);
    // A flood of junk is read a chunk to a turn, so that other callers get theirs.
    const { stdout } = this.server.child;
    if (stdout.isPaused()) return;
    stdout.pause();
    setImmediate(() => stdout.resume());
  }

  /** Servers log their calls, which may be other members'. An open line stays, since it may be half a secret. */
  private forgetEarlierCalls(): void {
    const openLine = this.printed.lastIndexOf("\n") + 1;
    this.printedAtStart ??= this.printed.slice(0, openLine);
    this.printed = this.printedAtStart + this.printed.slice(openLine);
  }

  private keep(text: string): void {
    this.printed += text;
    if (this.printed.length > 2 * keptCharacters) this.printed = this.printed.slice(-keptCharacters);
  }

  private departure(): ToolgateError {
    const { exitCode, signalCode } = this.server.child;
    const exit = exitCode === null ? "closed its output" : `exited with code ${exitCode}`;
    const message = `${this.peer} ${signalCode ? `was ended by ${signalCode}` : exit}.`;
    return this.explain(new ToolgateError("UPSTREAM_ERROR", message, {}, { retryable: true }));
  }

  private lineTooLong(): ToolgateError {
    const message = `${this.peer} wrote a line over the limit of ${limits.upstreamReplyBytes / megabyte} MB, and was stopped. Ask for less.`;
    return new ToolgateError("TOO_LARGE", message, {}, { fault: "upstream" });
  }
}
