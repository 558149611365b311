import { asBuffer } from "@/server/platform/bytes";
import { ToolgateError } from "@/server/platform/errors";
import { stringifyJson } from "@/server/platform/json";
import type { ReplyFormat, ToolOutput } from "@/server/providers/provider";
import { readUnread } from "@/server/providers/read-unread";
import { KnownSecrets } from "../../redaction/known-secrets";
import { maskFiles } from "../../redaction/mask-files";
import { redactSecrets, redactWholeError } from "../../redaction/redaction";

// What leaves a data-plane agent, as the JSON that goes to the gateway. It takes and gives plain data, for a worker.

export function writeOutput(output: ToolOutput, secrets: string[]): string {
  if (secrets.length === 0) return stringifyJson({ value: output });
  const mask = <Part>(part: Part) => part && (redactSecrets(part, secrets).value as Part);
  const { result, attachments, extras, rowCut } = output;
  const value: ToolOutput = {
    ...{ result: mask(result), rowCut },
    attachments: attachments && mask(maskFiles(attachments, [KnownSecrets.of(secrets)], () => undefined)),
    extras: extras && { upstream_text: mask(extras.upstream_text), upstream_headers: mask(extras.upstream_headers) },
  };
  return stringifyJson({ value });
}

export const writeError = (error: ToolgateError, secrets: string[]) =>
  stringifyJson({ error: secrets.length > 0 ? redactWholeError(error, secrets) : error });

export interface MaskJob {
  format: ReplyFormat;
  bytes: Uint8Array;
  secrets: string[];
}

export function writeUnread({ format, bytes, secrets }: MaskJob): string {
  try {
    return writeOutput(readUnread(format, asBuffer(bytes)), secrets);
  } catch (error) {
    if (!(error instanceof ToolgateError)) throw error;
    return writeError(error, secrets);
  }
}
