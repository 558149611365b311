import { messageOf, type ErrorBody, type ToolgateError } from "@/server/platform/errors";
import { isJsonObject, stringifyJson, type Json } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { logger } from "@/server/platform/logger";
import { writeResultPath } from "@/server/platform/result-path";
import type { Attachment } from "@/server/providers/provider";
import { isLoggedWhole } from "../analytics/call-trace";
import type { CatalogTool } from "../catalog/catalog";
import type { OperationContext } from "../operations/operation";
import { cutToFit, sizeOf, type Cut } from "./cut";
import { project, type Projection } from "./projection";
import { budgetOf, capOf, reportCuts, type ReportedCut, type Truncation } from "./truncation";

/** What a tool gave, with its secrets masked. */
export interface WholeAnswer {
  result: Json;
  /** `result` as JSON. */
  resultText: string;
  upstreamText?: string;
  attachments?: Attachment[];
}

/** What its caller gets. */
export interface Answer extends Omit<WholeAnswer, "resultText"> {
  projection?: Projection;
  truncation?: Truncation;
  warning?: string;
}

/** What the caller of a failed call gets. */
export interface Failure extends Pick<Answer, "attachments" | "truncation" | "warning"> {
  error: ErrorBody;
}

export interface Shaping {
  fields?: string[];
  maxResponseChars?: number;
}

/** False for most calls, which then cost nothing more. */
export function needsShaping(whole: WholeAnswer, tool: CatalogTool, { fields, maxResponseChars }: Shaping): boolean {
  if (fields?.length || whole.attachments) return true;
  return whole.resultText.length + (whole.upstreamText?.length ?? 0) > capOf(tool, maxResponseChars);
}

/** Projects and cuts an answer, once its whole copy is stored. Never rejects. */
export async function shapeAnswer(
  context: OperationContext,
  executionId: string,
  tool: CatalogTool,
  whole: WholeAnswer,
  { fields, maxResponseChars }: Shaping,
): Promise<Answer> {
  const { resultText, upstreamText, attachments } = whole;
  const projected = fields?.length ? project(whole.result, fields) : undefined;
  const cap = capOf(tool, maxResponseChars);
  const { cuts, ...answer } = cutAnswer({ ...whole, result: projected ? projected.value : whole.result }, cap);
  if (!projected && cuts.length === 0) return whole;

  const hasExtras = upstreamText !== undefined || attachments !== undefined;
  if (hasExtras || !isLoggedWhole(resultText)) {
    const extras = stringifyJson({ upstream_text: upstreamText ?? null, attachments: attachments ?? null });
    const warning = await storeCopy(context, executionId, `{"result":${resultText},${extras.slice(1)}`);
    if (warning) return { ...whole, warning };
  }
  const originalChars = projected ? undefined : resultText.length;
  const circumstances = { tool, cap, repeated: [projected !== undefined && "fields"], originalChars };
  const truncation = cuts.length > 0 ? reportCuts(cuts, circumstances) : undefined;
  return { ...answer, projection: projected?.projection, truncation };
}

/** Cuts an upstream's error as it would a result, since a page of HTML or a stack trace can be as long. Never rejects. */
export async function shapeFailure(
  context: OperationContext,
  executionId: string,
  tool: CatalogTool,
  failure: ToolgateError,
  { maxResponseChars }: Shaping,
): Promise<Failure> {
  const { attachments, ...details } = failure.details as { attachments?: Attachment[] };
  const whole = { error: { ...failure.toJSON(), details }, attachments };
  const cap = Math.max(capOf(tool, maxResponseChars), limits.uncutErrorCharacters);
  const { cuts, ...answer } = cutAnswer({ result: whole.error, attachments }, cap, "error");
  if (cuts.length === 0) return whole;
  const warning = await storeCopy(context, executionId, stringifyJson(whole));
  if (warning) return { ...whole, warning };
  const truncation = reportCuts(cuts, { tool, cap });
  return { error: answer.result as unknown as ErrorBody, attachments: answer.attachments, truncation };
}

/** Answers a warning if it could not. */
async function storeCopy({ core, caller }: OperationContext, executionId: string, parts: string) {
  try {
    await core.storedResults.save(caller, executionId, parts);
    return undefined;
  } catch (error) {
    logger.error({ cause: messageOf(error), executionId }, "A result's whole copy could not be stored");
    const cause = "The result's copy could not be stored for fetch_result";
    return `${cause}, so it comes whole, without regard to fields or max_response_chars.`;
  }
}

/** The result and the text beside it share the cap. The text is sure of a quarter. */
function cutAnswer({ result, upstreamText, attachments = [] }: Answer, cap: number, resultPart?: "error") {
  const resultSize = sizeOf(result, cap);
  const textSize = upstreamText === undefined ? 0 : sizeOf(upstreamText, cap);
  const budget = resultSize + textSize <= cap ? cap : budgetOf(cap);
  const textBudget = Math.min(textSize, Math.max(budget - resultSize, Math.floor(budget / 4)));
  const fitted = cutToFit(result, budget - textBudget);
  const text = upstreamText === undefined ? undefined : cutToFit(upstreamText, textBudget);

  const report = (part: ReportedCut["part"], cuts: Cut[] = []) =>
    cuts.map(({ place, ...cut }): ReportedCut => ({ part, path: writeResultPath(place), ...cut, offset: cut.kept }));
  const cuts = [...report(resultPart, fitted.cuts), ...report("upstream_text", text?.cuts)];
  const kept = countThatFit(attachments, cap);
  if (kept < attachments.length)
    cuts.push(...report("attachments", [{ place: [], unit: "items", kept, total: attachments.length }]));
  return {
    result: fitted.value,
    upstreamText: text?.value as string | undefined,
    attachments: kept > 0 ? attachments.slice(0, kept) : undefined,
    cuts,
  };
}

/** An attachment comes whole or not at all. No model reads its bytes as text, so they have a limit of their own. */
function countThatFit(attachments: Attachment[], cap: number): number {
  let [bytesLeft, textLeft]: [number, number] = [limits.attachedBase64Characters, cap];
  const firstTooLarge = attachments.findIndex((attachment) => {
    const base64 = isJsonObject(attachment.resource) ? attachment.resource.blob : attachment.data;
    const length = typeof base64 === "string" ? base64.length : 0;
    return (bytesLeft -= length) < 0 || (textLeft -= sizeOf(attachment, length + cap) - length) < 0;
  });
  return firstTooLarge === -1 ? attachments.length : firstTooLarge;
}
