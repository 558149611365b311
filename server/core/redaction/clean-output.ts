import type { Json } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { readPath, stepsOf } from "@/server/platform/result-path";
import type { Attachment, ToolOutput } from "@/server/providers/provider";
import type { ToolSettings } from "../catalog/tool-settings";
import type { WholeAnswer } from "../results/shape-answer";
import { KnownSecrets } from "./known-secrets";
import { maskFiles } from "./mask-files";
import { redact, redactSensitiveFields } from "./redaction";
import type { Search } from "./redactor";
import { Tally, type RedactionReport } from "./report";
import { wholeAnswer } from "./settings";

export { redactionShape, type RedactionReport } from "./report";

export interface CleanOutput extends WholeAnswer {
  upstreamHeaders?: Record<string, string>;
  redaction?: RedactionReport;
  /** The result for the log, where it differs: what is exempt or spared is for the caller alone. */
  loggedText?: string;
  /** The new credential that the tool is known to answer with, or "" if it gave none. It is masked in the rest. */
  minted?: string;
}

/** Masks the secrets in what a tool gave. It takes and gives plain data, so that a worker thread can run it. */
export function cleanOutput(output: ToolOutput, secrets: string[], settings: ToolSettings): CleanOutput {
  const { capture_credential: capture, redaction_exempt_paths: exemptPaths } = settings;
  const known = [KnownSecrets.of(secrets)];
  const mintedPath = capture && stepsOf(capture.path);
  const found = mintedPath && readPath(output.result, mintedPath);
  const minted = mintedPath && (typeof found === "string" ? found.trim() : "");
  if (minted) known.push(new KnownSecrets([minted], "minted"));

  const tally = new Tally();
  const usesRules = !exemptPaths?.includes(wholeAnswer);
  const log = { mayDiffer: exemptPaths !== undefined };
  const onSpared = () => (log.mayDiffer = true);
  const mask = (value: Json, part?: string, paths?: Pick<Search, "exempt" | "minted">) =>
    redact(value, { known, usesRules, onSpared, onFinding: (place, spans) => tally.add(part, place, spans), ...paths });
  const maskPart = <Part extends Json>(value: Part | undefined, part: string) =>
    value && (mask(value, part).value as Part);

  const paths = (exemptPaths ?? mintedPath) && { exempt: exemptPaths?.map(stepsOf), minted: mintedPath };
  const { value: result, text: resultText } = mask(output.result, undefined, paths);
  const isLogged = resultText.length <= limits.storedPayloadCharacters;
  const loggedText = log.mayDiffer && isLogged ? redactSensitiveFields(resultText) : resultText;
  const attachments =
    output.attachments &&
    maskFiles(output.attachments, known, (place, spans) => tally.add("attachments", place, spans));
  return {
    result,
    resultText,
    loggedText: loggedText === resultText ? undefined : loggedText,
    upstreamText: maskPart(output.extras?.upstream_text, "upstream_text"),
    upstreamHeaders: maskPart(output.extras?.upstream_headers, "upstream_headers"),
    attachments: maskPart<Attachment[]>(attachments, "attachments"),
    redaction: tally.report,
    minted,
  };
}
