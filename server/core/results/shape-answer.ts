import type { ErrorBody } from "@/server/platform/errors";
import { isJsonObject, type Json } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { writeResultPath } from "@/server/platform/result-path";
import type { Attachment } from "@/server/providers/provider";
import { cutToFit, sizeOf, type Cut } from "./cut";
import { project, type Projection } from "./projection";
import { budgetOf, capOf, reportCuts, type CappedTool, type ReportedCut, type Truncation } from "./truncation";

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

/** Projects and cuts an answer. Most need neither, and cost nothing here. */
export function shapeAnswer(whole: WholeAnswer, tool: CappedTool, { fields, maxResponseChars }: Shaping): Answer {
  const { result, resultText, upstreamText, attachments } = whole;
  const cap = capOf(tool, maxResponseChars);
  const projected = fields?.length ? project(result, fields) : undefined;
  if (!projected && !attachments && resultText.length + (upstreamText?.length ?? 0) <= cap)
    return { result, upstreamText };

  const { cuts, ...answer } = cutAnswer({ ...whole, result: projected ? projected.value : result }, cap);
  const originalChars = projected ? undefined : resultText.length;
  const circumstances = { tool, cap, repeated: [projected !== undefined && "fields"], originalChars };
  const truncation = cuts.length > 0 ? reportCuts(cuts, circumstances) : undefined;
  return { ...answer, projection: projected?.projection, truncation };
}

/** Cuts an upstream's error as it would a result, since a page of HTML or a stack trace can be as long. */
export function shapeFailure(whole: Failure, tool: CappedTool, { maxResponseChars }: Shaping): Failure {
  const cap = Math.max(capOf(tool, maxResponseChars), limits.uncutErrorCharacters);
  const result = whole.error as unknown as Json;
  const { cuts, ...answer } = cutAnswer({ result, attachments: whole.attachments }, cap, "error");
  if (cuts.length === 0) return whole;
  const truncation = reportCuts(cuts, { tool, cap });
  return { error: answer.result as unknown as ErrorBody, attachments: answer.attachments, truncation };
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
