import { availableParallelism } from "node:os";
import { Worker } from "node:worker_threads";
import { joinInTurns, lengthOf } from "@/server/platform/bytes";
import type { Keyring } from "@/server/platform/crypto/keyring";
import { messageOf, ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { parseJson, stringifyJson, type Json } from "@/server/platform/json";
import { megabyte } from "@/server/platform/limits";
import { logger } from "@/server/platform/logger";
import { PoolFull, WorkerPool } from "@/server/platform/worker-pool";
import { fitsInline, maxInlineBytes } from "@/server/providers/payload";
import type { ToolOutput } from "@/server/providers/provider";
import { UnreadBody } from "@/server/providers/unread-failure";
import { prepareFailure, prepareSuccess, type Prepared, type Terms } from "./prepare-outcome";
import type { CopyRequest, Fetched } from "./read-copy";
import { runJob, type JobReply, type ResultJob, type Source } from "./result-job";
import type { SealedCopy } from "./sealed-copy";

const poolLimits = {
  workers: Math.min(4, Math.max(2, availableParallelism() - 1)),
  heldBytes: 512 * megabyte,
  jobMs: 120_000,
  idleMs: 30_000,
};

/** Works on what is small at once, and on what is large in a worker thread. Both run the same functions. */
export class ResultWork {
  private readonly pool: WorkerPool<ResultJob, JobReply>;

  constructor(private readonly keyring: Keyring) {
    const start = () =>
      new Worker(new URL("./result-job.worker.js", import.meta.url), {
        workerData: keyring.rootSecret,
        // A parsed result outlives any nursery, so the usual 48 MB would only take memory.
        resourceLimits: { maxYoungGenerationSizeMb: 6 },
      });
    this.pool = new WorkerPool(start, poolLimits);
  }

  onOutput(output: ToolOutput, terms: Terms): Prepared | Promise<Prepared> {
    if (output.unread) return this.prepare(output.unread.format, output.unread.chunks, terms);
    // A built-in service has read its replies itself.
    if (!fitsInline(output)) return this.prepare({ kind: "output" }, [Buffer.from(stringifyJson(output))], terms);
    return prepareSuccess(output, terms, this.keyring);
  }

  async onError(thrown: ToolgateError, terms: Terms): Promise<Prepared> {
    const { upstream_body } = thrown.details;
    if (upstream_body instanceof UnreadBody) {
      const error = { ...thrown.toJSON(), details: { ...thrown.details, upstream_body: null } };
      return this.prepare({ kind: "error_body", error }, [upstream_body.bytes], terms);
    }
    if (fitsInline(thrown.toJSON())) return prepareFailure(thrown, terms, this.keyring);
    return this.prepare({ kind: "error" }, [Buffer.from(stringifyJson(thrown))], terms);
  }

  /** A call's arguments as they are shown back. */
  async maskArguments(args: Json, secrets: string[]): Promise<Json> {
    const sent = stringifyJson(args);
    const { text } = await this.run({ task: "mask", text: sent, secrets }, [], sent.length);
    return text === sent ? args : parseJson(text, Infinity);
  }

  async fetch(copy: SealedCopy, request: CopyRequest): Promise<Fetched> {
    const { text } = await this.run({ task: "fetch", copy, request }, copy.pieces, copy.bytes);
    return parseJson(text, Infinity) as unknown as Fetched;
  }

  async seal(id: string, text: string): Promise<SealedCopy> {
    return (await this.run({ task: "seal", id, text }, [], text.length)).copy as SealedCopy;
  }

  async open(copy: SealedCopy): Promise<string> {
    return (await this.run({ task: "open", copy }, copy.pieces, copy.bytes)).text;
  }

  private async prepare(source: Source, chunks: Buffer[], terms: Terms): Promise<Prepared> {
    const bytes = chunks.length === 1 ? (chunks[0] as Buffer) : await joinInTurns(chunks, lengthOf(chunks));
    try {
      const { text, copy } = await this.run({ task: "prepare", source, bytes, terms }, [bytes], bytes.length);
      return { ...(parseJson(text, Infinity) as unknown as Prepared), copy };
    } catch (error) {
      if (!(error instanceof ToolgateError)) throw error;
      const lost = new ToolgateError(error.code, `The tool ran. ${error.message}`, { ...error.details, sent: true });
      return prepareFailure(lost, terms, this.keyring);
    }
  }

  private async run(job: ResultJob, bytes: Uint8Array[], weight: number): Promise<JobReply> {
    if (weight <= maxInlineBytes) return runJob(job, this.keyring);
    const reply = await this.pool.run(job, bytes, weight).catch(explainPoolFailure);
    if (reply.refusal) throw ToolgateError.fromBody(reply.refusal);
    return reply;
  }
}

function explainPoolFailure(error: unknown): never {
  const lead = "Toolgate could not read this large result";
  if (error instanceof PoolFull) {
    const cause = `up to ${poolLimits.heldBytes / megabyte} MB of others are waiting`;
    throw new ToolgateError("OVERLOADED", `${lead}: ${cause}. Retry shortly, or ask for less.`);
  }
  const errorId = newId();
  logger.error({ cause: messageOf(error), errorId }, "A result's worker thread failed");
  const advice = `Ask for less. The operator can find ${errorId} in the server's log.`;
  throw new ToolgateError("INTERNAL_ERROR", `${lead}: its worker thread failed. ${advice}`, { error_id: errorId });
}
