import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { parseJson, type Json } from "@/server/platform/json";
import { pathField } from "@/server/platform/result-path-field";
import { accessDenied, decideAccess, keyCovers } from "../access/tool-access";
import { catalogOf } from "../catalog/lookup";
import { unknownService } from "../catalog/logged-services";
import type { Caller } from "../identity/caller";
import { redactedMark } from "../redaction/redaction";
import { idField } from "../operations/fields";
import { defineOperation, reads, type OperationContext } from "../operations/operation";
import { fieldsField, projectionShape } from "./projection";
import { readCopy } from "./read-copy";
import { oldestReadable } from "./stored-results";
import { maxResponseCharsField, partField, truncationShape } from "./truncation";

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
  async run(context, { execution_id, ...wanted }) {
    const { core, caller, rows } = context;
    const { tool, hasFailed } = await requireOwnCall(context, execution_id);
    const request = { ...wanted, tool: tool && { settings: tool.settings } };
    const copy = await core.storedResults.loadCopy(caller, execution_id);
    if (copy) return { execution_id, ...(await core.storedResults.work.fetch(copy, request)) };

    // A result that needed no copy of its own is read from the log.
    const logged = !hasFailed && (await rows.callPayload.findUnique({ where: { id: execution_id } }))?.response;
    if (!logged) {
      throw new ToolgateError("NOT_FOUND", `That call has no copy: ${whyNoCopy(caller, hasFailed)}.`);
    }
    // If its own copy has made room, the log may have masked more than the answer did.
    const warning = logged.includes(redactedMark) ? "This is the log's copy, in which secrets are masked." : undefined;
    return { execution_id, ...readCopy({ result: parseJson(logged, Infinity) }, request), warning };
  },
});

function whyNoCopy({ organization }: Caller, hasFailed: boolean): string {
  if (!organization.storesPayloads) return "this organization stores no payloads, so its result wasn't kept";
  const unless = hasFailed ? "its error was answered whole, or " : "";
  return `${unless}it has made room for newer ones, or payloads were not being stored when it ran`;
}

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
