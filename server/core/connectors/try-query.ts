import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { connectorKinds, type ConnectorKind } from "@/server/providers/connectors/kinds";
import { findRefusal, requireAction } from "../access/actions";
import { CallTrace } from "../analytics/call-trace";
import type { CatalogService } from "../catalog/catalog";
import { managesServices, namedService } from "../catalog/service-operations";
import { usableConnections } from "../connections/connection-access";
import { viewOf } from "../connections/connection-view";
import { decideConsent } from "../consent/decide-consent";
import { demands } from "../consent/rules/consent-rule";
import { callAnswer, failedAnswer } from "../execution/call-answer";
import { judge, type ToolCall } from "../execution/judge";
import { executeCall, recordRefusal } from "../execution/pipeline";
import { loadCallers, memberNotFound } from "../identity/load-callers";
import { idField } from "../operations/fields";
import { adds, defineOperation, type OperationContext } from "../operations/operation";
import { requireConnector } from "./reach-system";

/** A member's own credential is never used on another's word. */
async function sharedConnectionOf(asMember: OperationContext, service: CatalogService): Promise<string | undefined> {
  const usable = usableConnections(await viewOf(asMember), asMember.caller, service);
  const shared = usable.find(({ memberId }) => memberId === null);
  if (shared || usable.length === 0) return shared?.id;
  const message = "This member queries with a connection of their own, which nobody else may use.";
  throw new ToolgateError("PERMISSION_DENIED", message, { reason: "personal_connection" });
}

/** The member's call as it would go to the database, and what it would need first. */
async function judgeAs(asMember: OperationContext, service: CatalogService, call: ToolCall) {
  const { caller } = asMember;
  if (caller.member.status !== "active")
    throw new ToolgateError("PERMISSION_DENIED", `This member is ${caller.member.status}, and can call nothing.`);
  const connectionId = await sharedConnectionOf(asMember, service);
  // This trace is never stored.
  const judged = await judge(asMember, { ...call, connectionId }, new CallTrace(asMember, call.toolName, {}));
  const args = { ...judged.args };
  // A member's saved defaults are their own, and `SELECT $1` would show this one.
  if (judged.defaultsApplied.includes("params")) delete args.params;
  return { call: { ...call, args, connectionId }, demand: decideConsent(caller, judged.tool, judged.args)?.demand };
}

export const tryQuery = defineOperation({
  name: "try_query",
  description:
    "Run a database query under one member's access and policies, to see what they would get. " +
    "It is your own call too: your own limits hold, and it is recorded under your name.",
  route: "POST /services/{service}/try",
  input: namedService.extend({
    sql: z.string().min(1),
    user_id: idField.optional().describe("The member. The default is you."),
    max_rows: z.int().min(1).optional(),
  }),
  output: z.object({
    answer: callAnswer.describe("As execute_tool gives it."),
    refused_member: z.boolean().describe("It was the member's own call that would be refused, so nothing ran."),
    member_would_need: z.enum(demands).optional(),
  }),
  ...managesServices,
  annotations: { ...adds, openWorldHint: true },
  async run(context, { service: name, user_id = context.caller.member.id, sql, max_rows }) {
    const refusal = findRefusal(context.caller, { scope: "tasks:create", action: null });
    if (refusal) throw refusal;
    // The answer tells of their rules.
    if (user_id !== context.caller.member.id) requireAction(context.caller, "tool-permissions:Read");
    const [member] = await loadCallers(context.rows, { id: user_id });
    if (!member) throw memberNotFound(user_id);
    const service = await requireConnector(context, name);
    const tool = service.tools.find(({ sourceName }) => sourceName === "query");
    if (!tool || !connectorKinds[service.kind as ConnectorKind].isDatabase)
      throw new ToolgateError("CONFLICT", `\`${service.name}\` takes no SQL.`);

    const asked = {
      toolName: tool.name,
      args: { sql, ...(max_rows && { max_rows }) },
      sessionId: `try_query as ${user_id}`,
    };
    const judged = await judgeAs({ ...context, caller: member }, service, asked).catch((error: unknown) => {
      if (error instanceof ToolgateError) return error;
      throw error;
    });
    if (judged instanceof ToolgateError) {
      const id = await recordRefusal(context, asked, judged);
      return { answer: failedAnswer(tool.name, id, { error: judged.toJSON() }), refused_member: true };
    }
    return { answer: await executeCall(context, judged.call), refused_member: false, member_would_need: judged.demand };
  },
});
