import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { parseJson, type Json, type JsonObject } from "@/server/platform/json";
import { describeShape, pathField, stepsOf } from "@/server/platform/result-path";
import { accessDenied, decideAccess, keyCovers } from "../access/tool-access";
import { catalogOf } from "../catalog/lookup";
import { unknownService } from "../catalog/service-names";
import { redactedMark } from "../redaction/redaction";
import { idField } from "../operations/fields";
import { defineOperation, reads, type OperationContext } from "../operations/operation";
import { fieldsField, project, projectionShape } from "./projection";
import { readPiece } from "./read-piece";
import { oldestReadable } from "./stored-results";
import { capOf, maxResponseCharsField, partField, reportCuts, truncationShape } from "./truncation";

export const fetchResult = defineOperation({
  name: "fetch_result",
  group: "core",
  description:
    "Read more of a result that you got in the last 24 hours, without running its tool again. " +
    "To go on after a truncation, give a cut's path and offset.",
  route: "GET /tools/executions/{execution_id}/result",
  input: z.strictObject({
    execution_id: idField,
    path: pathField.default("").describe("Inside the result, such as items, items[3].body or items[].name."),
    offset: z.int32().min(0).default(0).describe("How many items, keys or characters to skip there."),
    max_response_chars: maxResponseCharsField,
    fields: fieldsField.optional().describe("As in execute_tool. Applied before path."),
    part: partField.default("result"),
    as_text: z.boolean().default(false).describe("Give the value's JSON as a string, to be joined from pieces."),
  }),
  output: z.object({
    execution_id: z.string(),
    result: z.custom<Json>(),
    projection: projectionShape.optional(),
    truncation: truncationShape.optional(),
    warning: z.string().optional(),
  }),
  scope: "tasks:create",
  action: null,
  annotations: reads,
  async run(context, { execution_id, path, offset, max_response_chars, fields, part, as_text }) {
    const { tool, hasFailed } = await requireOwnCall(context, execution_id);
    const { parts, warning } = await loadCopy(context, execution_id, hasFailed);
    const stored = parts[part];
    if (stored === undefined || (stored === null && part !== "result"))
      throw new ToolgateError(
        "NOT_FOUND",
        `The copy of that call holds no ${part}.${hasFailed ? " It failed: give the part that its cut names." : ""}`,
      );

    const projected = fields?.length && part === "result" ? project(stored, fields) : undefined;
    const whole = projected ? projected.value : stored;
    const cap = capOf(tool, max_response_chars);
    const piece = readPiece(whole, { path: stepsOf(path), offset, asText: as_text, cap });
    if (!piece) {
      const message = `Nothing is at \`${path}\`. Paths start inside ${part}, which is ${describeShape(whole)}.`;
      throw new ToolgateError("NOT_FOUND", message, { path_matched: false });
    }
    const cuts = piece.cuts.map((cut) => (part === "result" ? cut : { part, ...cut }));
    const repeated = [projected !== undefined && "fields", as_text && "as_text"];
    const truncation = cuts.length > 0 ? reportCuts(cuts, { tool, cap, repeated }) : undefined;
    return { execution_id, result: piece.value, projection: projected?.projection, truncation, warning };
  },
});

/** A result is its member's alone, and only while they could still make the call. Its tool may be deleted. */
async function requireOwnCall(context: OperationContext, id: string) {
  const { caller, rows } = context;
  const record = await rows.callRecord.findFirst({
    where: {
      id,
      memberId: caller.member.id,
      status: { not: "unknown" },
      refused: false,
      startedAt: { gt: oldestReadable() },
    },
  });
  if (!record)
    throw new ToolgateError("NOT_FOUND", `No call of yours that ran in the last 24 hours has the id \`${id}\`.`);
  if (caller.key && !keyCovers(caller.key, record.service ?? unknownService, record.toolName))
    throw accessDenied(record.toolName, { allowed: false, rule: "key" });
  const tool = (await catalogOf(context)).tools.get(record.toolName);
  const verdict = tool && decideAccess(caller, tool.service, tool);
  if (verdict && !verdict.allowed) throw accessDenied(record.toolName, verdict);
  return { tool, hasFailed: record.status === "failed" };
}

/** A result that needed no copy of its own is read from the log. */
async function loadCopy({ core, caller, rows }: OperationContext, id: string, hasFailed: boolean) {
  const stored = await core.storedResults.load(caller, id);
  if (stored) return { parts: parseJson(stored, Infinity) as JsonObject };
  const logged = !hasFailed && (await rows.callPayload.findUnique({ where: { id } }))?.response;
  if (!logged) {
    const message = "That call has no copy: its result was answered whole, or has made room for newer ones.";
    throw new ToolgateError("NOT_FOUND", message);
  }
  const warning = logged.includes(redactedMark) ? "This is the log's copy, in which secrets are masked." : undefined;
  return { parts: { result: parseJson(logged, Infinity) } as JsonObject, warning };
}
