import { setImmediate as yieldToOthers } from "node:timers/promises";
import { asBuffer } from "@/server/platform/bytes";
import { stringifyJson, type Json } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { wholeCharacterAt } from "@/server/platform/text";
import { catalogOf } from "../../catalog/lookup";
import type { Core } from "../../core";
import type { CallAnswer } from "../../execution/call-answer";
import type { OperationContext } from "../../operations/operation";
import { cutToFit } from "../../results/cut";
import { readCopy, type Fetched } from "../../results/read-copy";
import type { SealedCopy } from "../../results/sealed-copy";
import { reportRowCut, type ReportedCut } from "../../results/truncation";
import type { ModelCallAnswer } from "../instructions/conversation";
import { runLimits } from "./limits";
import type { Brief, LiveRun, Payloads, Run, StepFacts, StepPayload } from "./run";
import { updateRun } from "./run-rows";

type Outcome = Omit<StepPayload, "arguments">;

const insertPiece = `INSERT INTO "WorkflowRunPiece" ("runId", "logId", "position", "organizationId", "sealed")
  VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`;
const deletePieces = `DELETE FROM "WorkflowRunPiece" WHERE "runId" = ? AND "logId" IN
  (SELECT "logId" FROM "WorkflowRunPiece" WHERE "runId" = ? LIMIT 1)`;

export function keptInputs({ inputs }: Brief): Payloads["inputs"] {
  const { value, cuts } = cutToFit(inputs, limits.storedPayloadCharacters);
  return { value, isCut: cuts.length > 0 };
}

/** Makes a call the run's current step, in place of an earlier try of it. */
export async function beginStep(
  { storedResults }: Core,
  { progress, payloads }: LiveRun,
  { number, toolName, args }: { number: number; toolName: string; args: Json },
): Promise<StepFacts> {
  const { value, cuts } = cutToFit(await storedResults.work.maskArguments(args, []), runLimits.keptCharacters);
  payloads.current = { arguments: value, argumentsCut: cuts.length > 0 || undefined };
  return (progress.current = {
    number,
    toolName,
    status: "running",
    logId: null,
    startedMs: Date.now(),
    durationMs: null,
  });
}

export function endStep({ progress, payloads }: LiveRun, status: StepFacts["status"], outcome: Outcome): void {
  const facts = progress.current as StepFacts;
  progress.steps.push({ ...facts, status, durationMs: status === "unknown" ? null : Date.now() - facts.startedMs });
  payloads.steps.push({ ...(payloads.current as StepPayload), ...outcome });
  progress.current = progress.wait = payloads.current = payloads.asked = undefined;
}

/** What the current step keeps of its answer. `whole` is the copy of one that was cut. */
export async function keepAnswer(core: Core, run: LiveRun, answer: CallAnswer, whole?: SealedCopy): Promise<Outcome> {
  const { error, result = null, connected_as, upstream_headers, redaction } = answer;
  const { defaults_applied, defaults_skipped, policies_applied } = answer;
  const remarks = { connected_as, upstream_headers, redaction, defaults_applied, defaults_skipped, policies_applied };
  const beside = { remarks, ...besideResult(answer) };
  if (error) return { ...beside, error };

  const facts = run.progress.current as StepFacts;
  const text = whole ? "" : stringifyJson(result);
  facts.size = whole?.bytes ?? text.length;
  const inRow = run.progress.steps.reduce((sum, { size = 0, pieceCount }) => sum + (pieceCount ? 0 : size), 0);
  if (!whole && inRow + text.length <= runLimits.inRowCharacters) return { ...beside, result };

  const { id, pieces } = whole ?? (await core.storedResults.work.seal(answer.execution_id, `{"result":${text}}`));
  facts.pieceCount = pieces.length;
  for (const [position, piece] of pieces.entries())
    await core.database.writeAside(insertPiece, [
      run.id,
      id,
      position,
      run.organizationId,
      asBuffer(piece).toString("latin1"),
    ]);
  return beside;
}

/** No step can refer to these parts, so the run keeps little of them, and says where fetch_result has the rest. */
function besideResult({ upstream_text: text, attachments, truncation }: CallAnswer): Outcome {
  const earlier = truncation?.cuts ?? [];
  const cuts = earlier.filter(({ part }) => part === "error");
  function noteCut(part: ReportedCut["part"], unit: ReportedCut["unit"], kept: number, answered = 0) {
    const total = earlier.find((cut) => cut.part === part)?.total ?? answered;
    if (kept < total) cuts.push({ part, path: "", unit, kept, total, offset: kept });
  }
  const upstreamText = text?.slice(0, wholeCharacterAt(text, Math.min(text.length, runLimits.keptCharacters)));
  noteCut("upstream_text", "characters", upstreamText?.length ?? 0, text?.length);
  noteCut("attachments", "items", 0, attachments?.length);
  const { reason, row_count: rowCount = 0, hint = "" } = truncation ?? {};
  return { upstreamText, cuts: cuts.length > 0 ? cuts : undefined, rowCut: reason && { rowCount, hint } };
}

/** Nothing for a result that is in the run's row, or is no longer kept. */
export async function loadPieces({ tenants }: Core, run: Run, step: StepFacts): Promise<SealedCopy | undefined> {
  const { logId, size = 0, pieceCount } = step;
  if (!logId || !pieceCount) return undefined;
  const { workflowRunPiece } = tenants.rows(run.organizationId);
  const pieces: Buffer[] = [];
  for (let position = 0; position < pieceCount; position++) {
    await yieldToOthers();
    const piece = await workflowRunPiece.findFirst({ where: { runId: run.id, logId, position } });
    if (!piece) return undefined;
    pieces.push(Buffer.from(piece.sealed, "latin1"));
  }
  return { id: logId, bytes: size, pieces };
}

/** For a run that is over, and has become due once more for this. */
export async function dropPieces(core: Core, { id, holder }: Run): Promise<void> {
  while ((await core.database.writeAside(deletePieces, [id, id])) > 0) await yieldToOthers();
  await updateRun(core, { id, holder }, { holder: null, dueAt: null });
}

/** A step's result, within `cap` and its tool's own. Nothing if it has none, or that is no longer kept. */
export async function readResult(
  context: OperationContext,
  run: Run,
  index: number,
  cap?: number,
): Promise<Fetched | undefined> {
  const [step, result] = [run.progress.steps[index] as StepFacts, run.payloads?.steps[index]?.result];
  const settings = (await catalogOf(context)).tools.get(step.toolName)?.settings;
  const whole = { part: "result", path: "", offset: 0, as_text: false } as const;
  const request = { ...whole, max_response_chars: cap, tool: settings && { settings } };
  if (result !== undefined) return readCopy({ result }, request);
  const copy = await loadPieces(context.core, run, step);
  return copy && context.core.storedResults.work.fetch(copy, request);
}

export async function answerForModel(context: OperationContext, run: LiveRun, index: number): Promise<ModelCallAnswer> {
  const { error, upstreamText, cuts, rowCut } = run.payloads.steps[index] as StepPayload;
  const attachments = Array.from({ length: cuts?.find(({ part }) => part === "attachments")?.total ?? 0 }, () => ({}));
  const read = await readResult(context, run, index);
  const truncation = read?.truncation ?? (rowCut && reportRowCut(rowCut, limits.defaultResponseCharacters));
  return { result: read?.result, truncation, error, upstream_text: upstreamText, attachments };
}
