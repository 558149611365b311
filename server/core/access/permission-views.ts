import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import type { CatalogService, CatalogTool } from "../catalog/catalog";
import { catalogOf, mayUse, requireService, requireTool } from "../catalog/lookup";
import { consentShape, describeConsent } from "../consent/decide-consent";
import { hasScope, subjectsOf } from "../identity/caller";
import { limitsOfRow } from "../identity/key-rows";
import { describeKey } from "../identity/key-description";
import {
  idField,
  jsonObjectField,
  lineField,
  pageFields,
  pageOf,
  pageSummary,
  serviceNameField,
  summarizePage,
  toolNameField,
} from "../operations/fields";
import { defineOperation, reads } from "../operations/operation";
import { effectivePolicies } from "../policies/effective-policies";
import { policyTypes } from "../policies/parameter-policy";
import { digestOverrides } from "./access-rules";
import { targetField, verdictShape } from "./fields";
import { nameSubjects, requireSubject, subjectName, type FoundSubject } from "./subjects";
import { decideAccess, explainVerdict, type Verdict } from "./tool-access";

const readsPermissions = { scope: "admin", action: "tool-permissions:Read", annotations: reads } as const;
const targetType = z.enum(["service", "tool"]);

export const listUserToolPermissions = defineOperation({
  name: "list_user_tool_permissions",
  group: "permissions",
  description:
    "List a member's own overrides. For what they may use once groups and defaults count, use get_permission_summary.",
  route: "GET /users/{target_user_id}/permissions",
  input: z.strictObject({ target_user_id: targetField, ...pageFields(500, 1000) }),
  output: z.object({
    overrides: z.array(z.object({ type: targetType, name: z.string(), service: z.string(), enabled: z.boolean() })),
    ...pageSummary,
  }),
  ...readsPermissions,
  async run(context, input) {
    const { subject } = await requireSubject(context.rows, context.caller, input.target_user_id);
    const overrides = [...(await catalogOf(context)).services.values()].flatMap((service) =>
      [service, ...service.tools].flatMap((target) => {
        const enabled = subject.accessRules.get(target.id);
        const type = target === service ? ("service" as const) : ("tool" as const);
        return enabled === undefined ? [] : { type, name: target.name, service: service.name, enabled };
      }),
    );
    return { overrides: pageOf(overrides, input), ...summarizePage(overrides.length, input) };
  },
});

const accessRow = verdictShape.extend({
  type: targetType,
  name: z.string(),
  service: z.string(),
  override: z.boolean().nullable().describe("The subject's own rule, if it has one."),
  effect: z.enum(["read", "write"]).optional(),
  description: z.string().optional(),
  policy_count: z.int().optional().describe("The parameter policies that hold on the tool."),
  tool_count: z.int().optional(),
  allowed_tool_count: z.int().optional(),
  overrides_digest: z.string().optional().describe("For `expected` of apply_access_preset."),
});

function toolRow({ subject, caller }: FoundSubject, tool: CatalogTool): z.output<typeof accessRow> {
  const { id, name, effect, description, service } = tool;
  return {
    ...{ type: "tool", name, service: service.name, effect, description },
    override: subject.accessRules.get(id) ?? null,
    policy_count: effectivePolicies(caller, id).length,
    ...decideAccess(caller, service, tool),
  };
}

function serviceRow({ subject, caller }: FoundSubject, service: CatalogService) {
  return {
    ...{ type: "service" as const, name: service.name, service: service.name },
    override: subject.accessRules.get(service.id) ?? null,
    tool_count: service.tools.length,
    allowed_tool_count: service.tools.filter((tool) => mayUse(caller, tool)).length,
    ...decideAccess(caller, service),
  };
}

export const listUserAccess = defineOperation({
  name: "list_user_access",
  description:
    "Whether a member may use each service or tool, with the rule that decides. For a group, it speaks of a plain member of it.",
  route: "GET /users/{target_user_id}/access",
  input: z.strictObject({
    target_user_id: targetField,
    service: serviceNameField.default("").describe("Lists this service's tools."),
    all_tools: z.boolean().default(false).describe("Lists every service's tools."),
    query: lineField(200).toLowerCase().default("").describe("Keeps the names that contain each of these words."),
    ...pageFields(100, 500),
  }),
  output: z.object({ access: z.array(accessRow), ...pageSummary }),
  ...readsPermissions,
  async run(context, input) {
    const subject = await requireSubject(context.rows, context.caller, input.target_user_id);
    const catalog = await catalogOf(context);
    const everything = input.all_tools ? catalog.tools.values() : catalog.services.values();
    const listed = input.service ? requireService(catalog, context.caller, input.service).tools : [...everything];
    const words = input.query.split(" ");
    const matching = listed.filter(({ name }) => words.every((word) => name.includes(word)));
    const access = pageOf(matching, input).map((item) =>
      "service" in item
        ? toolRow(subject, item)
        : { ...serviceRow(subject, item), overrides_digest: digestOverrides(subject.subject, item) },
    );
    return { access, ...summarizePage(matching.length, input) };
  },
});

export const getPermissionSummary = defineOperation({
  name: "get_permission_summary",
  group: "permissions",
  description:
    "Summarize what a member may use, by service. For why one tool is allowed or denied, use explain_access.",
  route: "GET /users/{target_user_id}/permission-summary",
  input: z.strictObject({ target_user_id: targetField, ...pageFields(100, 500) }),
  output: z.object({
    enabled_tool_count: z.int(),
    disabled_tool_count: z.int(),
    services: z.array(
      verdictShape.extend({
        name: z.string(),
        tool_count: z.int(),
        allowed_tool_count: z.int(),
        enabled_tools: z.array(z.string()).optional().describe("The exceptions in a denied service."),
        disabled_tools: z.array(z.string()).optional().describe("The exceptions in an allowed service."),
      }),
    ),
    ...pageSummary,
  }),
  ...readsPermissions,
  async run(context, input) {
    const subject = await requireSubject(context.rows, context.caller, input.target_user_id);
    const catalog = await catalogOf(context);
    const services = pageOf([...catalog.services.values()], input).map((service) => {
      const { type: _type, service: _service, override: _override, ...row } = serviceRow(subject, service);
      const exceptions = service.tools
        .filter((tool) => mayUse(subject.caller, tool) !== row.allowed)
        .map(({ name }) => name);
      return { ...row, [row.allowed ? "disabled_tools" : "enabled_tools"]: exceptions };
    });
    const enabled_tool_count = [...catalog.tools.values()].filter((tool) => mayUse(subject.caller, tool)).length;
    return {
      enabled_tool_count,
      disabled_tool_count: catalog.tools.size - enabled_tool_count,
      services,
      ...summarizePage(catalog.services.size, input),
    };
  },
});

export const explainAccess = defineOperation({
  name: "explain_access",
  group: "permissions",
  description:
    "Say whether a member may run a tool, which rule decides, and which parameter policies and consent rules would hold. It runs nothing.",
  route: "GET /users/{target_user_id}/tools/{tool_name}",
  input: z.strictObject({
    target_user_id: targetField,
    tool_name: toolNameField,
    key_id: idField.optional().describe("One of their keys, whose limits then count too."),
  }),
  output: verdictShape.extend({
    explanation: z.string(),
    ...consentShape.shape,
    needs_confirmation: z.boolean().optional().describe("Whatever the arguments. Absent if that depends on the key."),
    overrides: z
      .array(subjectName.extend({ type: targetType, enabled: z.boolean() }))
      .describe("Every rule that speaks of the tool or its service."),
    policies: z.array(
      subjectName.extend({ field_name: z.string(), policy_type: z.enum(policyTypes), policy_value: jsonObjectField }),
    ),
  }),
  ...readsPermissions,
  async run(context, { target_user_id, tool_name, key_id }) {
    const { rows } = context;
    const { caller: member } = await requireSubject(rows, context.caller, target_user_id);
    const tool = requireTool(await catalogOf(context), context.caller, tool_name);
    const keyRow = key_id && (await rows.apiKey.findFirst({ where: { id: key_id, memberId: target_user_id } }));
    if (key_id && !keyRow) throw new ToolgateError("NOT_FOUND", `That member has no key with the id \`${key_id}\`.`);
    const caller = { ...member, key: keyRow ? { id: keyRow.id, ...limitsOfRow(keyRow) } : undefined };

    // These stop a call before tool access is asked.
    const status = keyRow ? describeKey(keyRow).status : "active";
    const keyFault =
      status === "active"
        ? !hasScope(caller.key, "tasks:create") && "the key lacks the scope tasks:create"
        : `the key is ${status}`;
    const verdict: Verdict = keyFault ? { allowed: false, rule: "key" } : decideAccess(caller, tool.service, tool);

    const consent = describeConsent(caller, tool);
    const withLaxKey = { ...caller, key: { id: "", scopes: [], requireConfirmation: false } };
    const dependsOnKey =
      !caller.key && consent.needs_confirmation && !describeConsent(withLaxKey, tool).needs_confirmation;

    const subjects = subjectsOf(caller);
    const names = await nameSubjects(
      rows,
      caller,
      subjects.map(({ id }) => id),
    );
    const named = (id: string) => names.get(id) as z.output<typeof subjectName>;
    return {
      ...verdict,
      explanation: `${verdict.allowed ? "Allowed" : "Denied"}: ${keyFault || explainVerdict(verdict)}.`,
      ...consent,
      needs_confirmation: dependsOnKey ? undefined : consent.needs_confirmation,
      overrides: subjects.flatMap(({ id, accessRules }) =>
        (["tool", "service"] as const).flatMap((type) => {
          const enabled = accessRules.get(type === "tool" ? tool.id : tool.service.id);
          return enabled === undefined ? [] : { ...named(id), type, enabled };
        }),
      ),
      policies: effectivePolicies(caller, tool.id).map(({ subjectId, field, type, value }) => ({
        ...named(subjectId),
        ...{ field_name: field, policy_type: type, policy_value: value },
      })),
    };
  },
});
