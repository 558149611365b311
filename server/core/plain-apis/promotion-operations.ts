import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { parseJson, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { placeCredential } from "@/server/providers/credential";
import { methodField } from "@/server/providers/http/access-policy";
import { requireNoOverride } from "@/server/providers/http/overrides";
import { chosenArgument, promote } from "@/server/providers/http/promote";
import { tidyPath } from "@/server/providers/http/request-path";
import { isRequestTool, type PlainRequest } from "@/server/providers/http/request-tool";
import type { RecordedRule } from "../access/access-rules";
import { requireAction } from "../access/actions";
import type { Guarded } from "../access/escalation-guard";
import { readPayloadsOf } from "../analytics/get-tool-log";
import type { CatalogService, CatalogTool } from "../catalog/catalog";
import { catalogOf, requireService, requireTool } from "../catalog/lookup";
import { requireUnbound } from "../catalog/service-guards";
import { justDeleted, managesServices, namedService } from "../catalog/service-operations";
import { toStoredDefinitions } from "../catalog/stored-definition";
import { toolDescriber, toolRow } from "../catalog/tool-row";
import { toolSettingFields } from "../catalog/tool-settings";
import { deleteConsentRules } from "../consent/rules/stored-rules";
import { recordedTool } from "../definitions/accept-changes";
import { redactedMark } from "../redaction/redaction";
import { idField, jsonObjectField, toolNameField } from "../operations/fields";
import { adds, defineOperation, overwrites, type OperationContext } from "../operations/operation";

const pathField = z.string().max(limits.requestPathCharacters).overwrite(tidyPath);

const requestField = z.strictObject({
  method: methodField,
  path: pathField,
  query: jsonObjectField.optional(),
  body: z.custom<Json>().optional(),
  headers: jsonObjectField.optional(),
});

/** The new tool sends these values, and its schema tells of them, so this takes the right to read them in the log. */
async function loggedRequest(context: OperationContext, service: CatalogService, id: string): Promise<PlainRequest> {
  const { caller, rows } = context;
  requireAction(caller, "analytics:Logs");
  requireAction(caller, "analytics:ReadLogPayload");
  const record = await rows.callRecord.findUnique({ where: { id } });
  if (!record) throw new ToolgateError("LOG_NOT_FOUND", `No call has the id \`${id}\`.`);
  if (record.memberId !== caller.member.id) requireAction(caller, "analytics:Users");
  const stored = await readPayloadsOf(context, record);
  const generic = service.tools.find(isRequestTool);
  if (record.toolName !== generic?.name || record.status !== "success")
    throw invalidArgument("execution_id", `must be a call of \`${generic?.name ?? "its generic tool"}\` that worked`);
  const request = stored?.request && requestField.loose().safeParse(parseJson(stored.request, Infinity)).data;
  if (request) return request;
  const why = stored ? "is not stored whole" : "has no stored arguments, as payloads were off or have been pruned";
  throw invalidArgument("execution_id", `names a call that ${why}. Give it as \`request\``);
}

export const promoteRequest = defineOperation({
  name: "promote_request",
  description:
    "Make a named tool from a call of a plain API's generic tool. Placeholders and the chosen fields become its " +
    "arguments, and the rest is sent as in that call. The access policy doesn't bind the new tool.",
  route: "POST /services/{service}/tools",
  input: namedService.extend({
    name: z
      .string()
      .trim()
      .toLowerCase()
      .regex(/^[a-z][a-z0-9_]*$/, "must be letters, digits and _, and start with a letter")
      .describe("The tool is named `<service>_<name>`."),
    description: toolSettingFields.description
      .describe("What agents read. The default is its method and path.")
      .optional(),
    execution_id: idField.optional().describe("A call that worked. Needs the right to read its payload."),
    request: requestField.optional().describe("In place of execution_id."),
    path_template: pathField.optional().describe("The call's path with placeholders: `/orders/{order_id}`."),
    arguments: z
      .array(chosenArgument)
      .max(200)
      .default([])
      .describe("Query and body fields that callers give. A type that is left out is that of the call's value."),
  }),
  output: toolRow.extend({ inputSchema: jsonObjectField }),
  ...managesServices,
  annotations: adds,
  async run(context, input) {
    const { caller } = context;
    const service = requireService(await catalogOf(context), caller, input.service);
    const logged = input.execution_id ? await loggedRequest(context, service, input.execution_id) : undefined;
    const { source, credential } = service.link;
    if (source.kind !== "http")
      throw new ToolgateError("CONFLICT", `\`${service.name}\` is not of the kind "http": its tools are imported.`);
    const request = logged ?? input.request;
    if (!request || (logged && input.request))
      throw invalidArgument("execution_id", "or else `request` is needed, and not both");
    const name = `${service.name}_${input.name}`;
    if (name.length > limits.toolNameCharacters)
      throw invalidArgument("name", `makes \`${name}\`, which is over ${limits.toolNameCharacters} characters`);

    const target = { url: new URL(source.url), credential: placeCredential(credential) };
    const chosenIn = (place: string): JsonObject =>
      Object.fromEntries(input.arguments.filter((one) => one.in === place).map((one) => [one.name, null]));
    requireNoOverride(target, request);
    requireNoOverride(target, { query: chosenIn("query"), body: chosenIn("body") });
    const template = input.path_template ?? request.path;
    const tool = promote({ request, template, chosen: input.arguments });
    if (logged && stringifyJson(tool.binding).match(maskedValue)) {
      const problem = "names a call with a value that the log has masked. Make that an argument, or give `request`";
      throw invalidArgument("execution_id", problem);
    }
    const description = input.description ?? `${request.method} ${template}`;
    const definitions = await toStoredDefinitions([{ ...tool, sourceName: input.name, description }]);

    await context.change(["catalog"], async (guarded) => {
      const { rows, record } = guarded;
      requireUnbound(guarded, service, "A new tool");
      const rivals = { OR: [{ name }, { serviceId: service.id, sourceName: input.name }] };
      if ((await rows.tool.count({ where: rivals })) > 0)
        throw new ToolgateError("CONFLICT", `The name \`${name}\` is taken by another tool.`);
      await raiseRevision(rows, service);
      for (const definition of definitions) {
        const owner = { organizationId: caller.organization.id, serviceId: service.id };
        await rows.tool.create({ data: { ...definition, ...owner, id: newId(), name }, select: { id: true } });
        const after = { ...recordedTool(name, definition), method: request.method, path: template };
        record({ type: "tool", targetId: service.id, after });
      }
    });
    return {
      ...(await toolDescriber(context))(requireTool(await catalogOf(context), caller, name)),
      inputSchema: tool.inputSchema,
    };
  },
});

// As it is, or percent-encoded.
const maskedValue = new RegExp(`(\\[|%5B)${redactedMark.slice(1, -1)}(]|%5D)`);

async function raiseRevision(rows: Guarded["rows"], { id, name }: CatalogService): Promise<void> {
  const { count } = await rows.service.updateMany({ where: { id }, data: { revision: { increment: 1 } } });
  if (count === 0) throw justDeleted(name);
}

/** For a tool that no upstream lists. */
export async function removeTool(guarded: Guarded, tool: CatalogTool): Promise<void> {
  const { id, name, service } = tool;
  const { rows, record } = guarded;
  // Its rules go with it, and it could then be made again.
  requireUnbound(guarded, service, "Deleting one of its tools");
  await raiseRevision(rows, service);
  const rules = { serviceId: service.id, targetId: id };
  for (const { subjectId, enabled } of await rows.accessRule.findMany({ where: rules })) {
    const before: RecordedRule = { service: service.name, tool: name, enabled };
    record({ type: "access_rule", subjectId, targetId: service.id, before, after: { ...before, enabled: null } });
  }
  await rows.accessRule.deleteMany({ where: rules });
  await rows.parameterDefaults.deleteMany({ where: rules });
  await deleteConsentRules(guarded, { toolId: id });
  const { count } = await rows.tool.deleteMany({ where: { id } });
  if (count > 0) record({ type: "tool", targetId: service.id, before: recordedTool(name, tool.stored) });
}

export const deleteTool = defineOperation({
  name: "delete_tool",
  description: "Delete a tool that promote_request made, with its rules and policies. Its calls stay in the log.",
  route: "DELETE /tools/{tool_name}",
  input: z.strictObject({ tool_name: toolNameField }),
  output: z.object({ name: z.string() }),
  ...managesServices,
  annotations: overwrites,
  async run(context, { tool_name }) {
    const tool = requireTool(await catalogOf(context), context.caller, tool_name);
    const { name } = tool;
    if (!tool.isPromoted)
      throw new ToolgateError("CONFLICT", `\`${name}\` was not promoted, so it can only be disabled: use update_tool.`);
    await context.change(["catalog", "access"], (guarded) => removeTool(guarded, tool));
    return { name };
  },
});
