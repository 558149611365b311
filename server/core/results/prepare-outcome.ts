import type { Keyring } from "@/server/platform/crypto/keyring";
import { ToolgateError } from "@/server/platform/errors";
import { stringifyJson } from "@/server/platform/json";
import type { Attachment, ToolOutput } from "@/server/providers/provider";
import { loggedFailure, loggedResult, type LoggedPayload } from "../analytics/logged-payload";
import type { CatalogTool } from "../catalog/catalog";
import { cleanOutput, type CleanOutput } from "../redaction/clean-output";
import { redactWholeError } from "../redaction/redaction";
import { sealCopy, type SealedCopy } from "./sealed-copy";
import { shapeAnswer, shapeFailure, type Answer, type Failure, type Shaping } from "./shape-answer";
import { capOf, reportRowCut } from "./truncation";

// All the work that grows with a reply's size. It takes and gives plain data, so that a worker thread can do it.

/** What decides how one call's reply is answered. */
export interface Terms extends Shaping, Pick<CatalogTool, "settings" | "effect"> {
  executionId: string;
  secrets: string[];
  storesPayloads: boolean;
  /** Then no failure is retryable: an agent that tries again by itself would pay again. */
  hasPaid?: boolean;
}

export interface PreparedSuccess extends Pick<CleanOutput, "upstreamHeaders" | "redaction" | "minted"> {
  answer: Answer;
  logged: LoggedPayload;
  copy?: SealedCopy;
}

export interface PreparedFailure {
  failure: Failure;
  logged: string;
  copy?: SealedCopy;
}

export type Prepared = PreparedSuccess | PreparedFailure;

export function prepareSuccess(output: ToolOutput, terms: Terms, keyring: Keyring): PreparedSuccess {
  const clean = cleanOutput(output, terms.secrets, terms.settings);
  const { resultText, upstreamText, attachments, upstreamHeaders, redaction, minted } = clean;
  const answer = shapeAnswer(clean, terms, terms);
  if (output.rowCut)
    answer.truncation = reportRowCut(output.rowCut, capOf(terms, terms.maxResponseChars), answer.truncation);
  const logged = loggedResult(clean.result, clean.loggedText ?? resultText);
  let copy: SealedCopy | undefined;
  // Else the log's copy serves, and any text beside the result has come whole.
  if (terms.storesPayloads && (logged.text !== resultText || attachments || answer.upstreamText !== upstreamText)) {
    const extras = stringifyJson({ upstream_text: upstreamText ?? null, attachments: attachments ?? null });
    copy = sealCopy(keyring, terms.executionId, '{"result":', resultText, `,${extras.slice(1)}`);
  }
  return { answer, logged, copy, upstreamHeaders, redaction, minted };
}

export function prepareFailure(thrown: ToolgateError, terms: Terms, keyring: Keyring): PreparedFailure {
  const masked = redactWholeError(thrown, terms.secrets);
  const warned = terms.effect === "write" && thrown.details.sent === true ? withUnknownEffect(masked) : masked;
  const error = terms.hasPaid ? ToolgateError.fromBody({ ...warned.toJSON(), retryable: false }) : warned;
  const { attachments, ...details } = error.details as { attachments?: Attachment[] };
  const whole = { error: { ...error.toJSON(), details }, attachments };
  const failure = shapeFailure(whole, terms, terms);
  const needsCopy = failure.truncation && terms.storesPayloads;
  const copy = needsCopy ? sealCopy(keyring, terms.executionId, stringifyJson(whole)) : undefined;
  return { failure, logged: loggedFailure(error), copy };
}

function withUnknownEffect({ code, message, details, fault }: ToolgateError): ToolgateError {
  const warning = "Whether the change was made is unknown: check before you try again.";
  return new ToolgateError(
    code,
    `${message} ${warning}`,
    { ...details, effect_unknown: true },
    { fault, retryable: false },
  );
}
