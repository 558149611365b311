import { z } from "zod";
import type { CatalogService, CatalogTool } from "../catalog/catalog";
import { catalogOf, requireService, requireTool } from "../catalog/lookup";
import type { Caller } from "../identity/caller";
import { requireMember } from "../identity/callers";
import {
  idField,
  lineField,
  pageFields,
  pageOf,
  pageSummary,
  serviceNameField,
  summarizePage,
  toolNameField,
} from "../operations/fields";
import { defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import { saveAccessRule, type RuleTarget } from "./access-rules";
import { accessRules, decideAccess } from "./tool-access";

const targetUser = idField.describe("From list_users.");
const enabled = z.boolean().nullable().describe("true allows, false denies, null removes the override.");
const verdict = z.object({ allowed: z.boolean(), rule: z.enum(accessRules) });
const managesPermissions = { scope: "admin", action: "tool-permissions:ManageOthers" } as const;

async function setPermission(context: OperationContext, memberId: string, target: RuleTarget, value: boolean | null) {
  await context.change(["access"], async (rows) =>
    saveAccessRule(rows, context.caller, await requireMember(rows, memberId), target, value),
  );
  return decideAccess(await requireMember(context.rows, memberId), target.service, target.tool);
}

export const setUserToolPermission = defineOperation({
  name: "set_user_tool_permission",
  group: "permissions",
  description:
    "Allow or deny one tool for one member, from their next call. It outranks their override for the service. " +
    "For a whole service, use set_user_service_permission.",
  route: "PUT /users/{target_user_id}/tools/{tool_name}",
  input: z.strictObject({ target_user_id: targetUser, tool_name: toolNameField, enabled }),
  output: verdict,
  ...managesPermissions,
  annotations: overwrites,
  async run(context, input) {
    const tool = requireTool(await catalogOf(context), context.caller, input.tool_name);
    return setPermission(context, input.target_user_id, { service: tool.service, tool }, input.enabled);
  },
});

export const setUserServicePermission = defineOperation({
  name: "set_user_service_permission",
  group: "permissions",
  description: "Allow or deny all of a service's tools for one member. Their overrides for single tools still hold.",
  route: "PUT /users/{target_user_id}/services/{service_name}",
  input: z.strictObject({ target_user_id: targetUser, service_name: serviceNameField, enabled }),
  output: verdict,
  ...managesPermissions,
  annotations: overwrites,
  async run(context, input) {
    const service = requireService(await catalogOf(context), context.caller, input.service_name);
    return setPermission(context, input.target_user_id, { service }, input.enabled);
  },
});

const accessRow = verdict.extend({
  type: z.enum(["service", "tool"]),
  name: z.string(),
  override: z.boolean().nullable().describe("The member's own rule, if they have one."),
  effect: z.enum(["read", "write"]).optional(),
  description: z.string().optional(),
  tool_count: z.int().optional(),
  allowed_tool_count: z.int().optional(),
});

export const listUserAccess = defineOperation({
  name: "list_user_access",
  description: "Whether a member may use each service, or each tool of one service, with the rule that decides.",
  route: "GET /users/{target_user_id}/access",
  input: z.strictObject({
    target_user_id: targetUser,
    service: serviceNameField.default(""),
    query: lineField(200).toLowerCase().default("").describe("Keeps the names that contain this."),
    ...pageFields(100, 500),
  }),
  output: z.object({ access: z.array(accessRow), ...pageSummary }),
  ...managesPermissions,
  annotations: reads,
  async run(context, input) {
    const [subject, catalog] = await Promise.all([
      requireMember(context.rows, input.target_user_id),
      catalogOf(context),
    ]);
    const listed = input.service
      ? requireService(catalog, context.caller, input.service).tools
      : [...catalog.services.values()];
    const matching = listed.filter(({ name }) => name.includes(input.query));
    const access = pageOf(matching, input).map((item) =>
      "service" in item ? toolRow(subject, item) : serviceRow(subject, item),
    );
    return { access, ...summarizePage(matching.length, input) };
  },
});

function toolRow(subject: Caller, tool: CatalogTool): z.output<typeof accessRow> {
  const { id, name, effect, description } = tool;
  const override = subject.member.accessRules.get(id) ?? null;
  return { type: "tool", name, effect, description, override, ...decideAccess(subject, tool.service, tool) };
}

function serviceRow(subject: Caller, service: CatalogService): z.output<typeof accessRow> {
  return {
    type: "service",
    name: service.name,
    override: subject.member.accessRules.get(service.id) ?? null,
    tool_count: service.tools.length,
    allowed_tool_count: service.tools.filter((tool) => decideAccess(subject, service, tool).allowed).length,
    ...decideAccess(subject, service),
  };
}
