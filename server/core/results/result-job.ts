import { asBuffer } from "@/server/platform/bytes";
import type { Keyring } from "@/server/platform/crypto/keyring";
import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { parseJson, stringifyJson, type JsonObject } from "@/server/platform/json";
import type { ReplyFormat, ToolOutput } from "@/server/providers/provider";
import { readUnread } from "@/server/providers/read-unread";
import { UnreadBody } from "@/server/providers/unread-failure";
import { redactArguments } from "../redaction/redaction";
import { prepareFailure, prepareSuccess, type Prepared, type Terms } from "./prepare-outcome";
import { readCopy, type CopyRequest } from "./read-copy";
import { openCopy, openParts, sealCopy, type SealedCopy } from "./sealed-copy";

/** What the bytes are: a provider's reply, the JSON of an output or of an error, or the body of this error. */
export type Source = ReplyFormat | { kind: "output" } | { kind: "error" } | { kind: "error_body"; error: ErrorBody };

export type ResultJob =
  | { task: "prepare"; source: Source; bytes: Uint8Array; terms: Terms }
  | { task: "fetch"; copy: SealedCopy; request: CopyRequest }
  | { task: "mask"; text: string; secrets: string[] }
  | { task: "seal"; id: string; text: string }
  | { task: "open"; copy: SealedCopy };

/** Values cross as JSON text, so that numbers keep their digits. */
export interface JobReply {
  text: string;
  copy?: SealedCopy;
  refusal?: ErrorBody;
}

/** A large copy is read in many fetches, so the one that was opened last is kept until another job comes. */
let opened: { id: string; parts: JsonObject } | undefined;

export function runJob(job: ResultJob, keyring: Keyring): JobReply {
  if (job.task !== "fetch" || job.copy.id !== opened?.id) opened = undefined;
  switch (job.task) {
    case "prepare": {
      const { copy, ...prepared } = prepare(job.source, asBuffer(job.bytes), job.terms, keyring);
      return { text: stringifyJson(prepared), copy };
    }
    case "fetch":
      opened ??= { id: job.copy.id, parts: openParts(keyring, job.copy) };
      return { text: stringifyJson(readCopy(opened.parts, job.request)) };
    case "mask":
      return { text: redactArguments(parseJson(job.text, Infinity), job.secrets, job.text) };
    case "seal":
      return { text: "", copy: sealCopy(keyring, job.id, job.text) };
    case "open":
      return { text: openCopy(keyring, job.copy) };
  }
}

function prepare(source: Source, bytes: Buffer, terms: Terms, keyring: Keyring): Prepared {
  try {
    return prepareSuccess(outputOf(source, bytes), terms, keyring);
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    return prepareFailure(error, terms, keyring);
  }
}

function outputOf(source: Source, bytes: Buffer): ToolOutput {
  if (source.kind === "output") return parseJson(bytes.toString(), Infinity) as unknown as ToolOutput;
  if (source.kind === "error")
    throw ToolgateError.fromBody(parseJson(bytes.toString(), Infinity) as unknown as ErrorBody);
  if (source.kind !== "error_body") return readUnread(source, bytes);
  const { error } = source;
  throw ToolgateError.fromBody({
    ...error,
    details: { ...error.details, upstream_body: new UnreadBody(bytes).toJSON() },
  });
}
