import { Worker } from "node:worker_threads";
import { joinInTurns, lengthOf } from "@/server/platform/bytes";
import { ToolgateError } from "@/server/platform/errors";
import { stringifyJson, type Json } from "@/server/platform/json";
import { megabyte } from "@/server/platform/limits";
import { mapInTurns } from "@/server/platform/pacing";
import { PoolFull, WorkerPool } from "@/server/platform/worker-pool";
import { fitsInline } from "@/server/providers/payload";
import type { ImportedTools, ReplyFormat, ToolOutput } from "@/server/providers/provider";
import { UnreadBody } from "@/server/providers/unread-failure";
import { redactSecrets } from "../../redaction/redaction";
import { writeError, writeOutput, type MaskJob } from "./mask-reply";

const pool = new WorkerPool<MaskJob, Uint8Array>(() => new Worker(new URL("./mask-reply.worker.js", import.meta.url)), {
  ...{ workers: 2, heldBytes: 512 * megabyte },
  ...{ jobMs: 120_000, idleMs: 30_000 },
});

async function inWorker(format: ReplyFormat, chunks: Buffer[], secrets: string[]): Promise<Uint8Array> {
  const bytes = chunks.length === 1 ? (chunks[0] as Buffer) : await joinInTurns(chunks, lengthOf(chunks));
  return pool.run({ format, bytes, secrets }, [bytes], bytes.length).catch((error: unknown) => {
    if (!(error instanceof PoolFull)) throw error;
    const message =
      "The tool ran, but the data-plane agent has too many large results to read. Retry, or ask for less.";
    throw new ToolgateError("OVERLOADED", message, { sent: true });
  });
}

const maskedInWorker = (reply: object, secrets: string[]) =>
  inWorker({ kind: "relayed" }, [Buffer.from(stringifyJson(reply))], secrets);

export function outputReply(output: ToolOutput, secrets: string[]): Uint8Array | Promise<Uint8Array> {
  if (output.unread) return inWorker(output.unread.format, output.unread.chunks, secrets);
  if (secrets.length > 0 && !fitsInline(output)) return maskedInWorker({ value: output }, secrets);
  return Buffer.from(writeOutput(output, secrets));
}

export function errorReply(error: ToolgateError, secrets: string[]): Uint8Array | Promise<Uint8Array> {
  const isLarge = error.details.upstream_body instanceof UnreadBody || !fitsInline(error.toJSON());
  return isLarge ? maskedInWorker({ error }, secrets) : Buffer.from(writeError(error, secrets));
}

// A shorter one could be a name's or a constraint's own word. In descriptions, those are masked already.
const maskedEverywhereFrom = 12;

export async function listingReply({ tools, ...head }: ImportedTools, secrets: string[]): Promise<Uint8Array> {
  const long = secrets.filter(({ length }) => length >= maskedEverywhereFrom);
  const lineOf = (value: unknown) => Buffer.from(`${redactSecrets(value as Json, long).text}\n`);
  const lines = await mapInTurns([{ value: head }, ...tools], lineOf);
  return joinInTurns(lines, lengthOf(lines));
}
