import { z } from "zod";
import type { Json } from "@/server/platform/json";
import { jsonSchemaOf } from "@/server/platform/json-schemas";
import { limits } from "@/server/platform/limits";
import { credentialSchema, expectedAuth } from "@/server/providers/credential";
import { statementsField } from "../access/action-policies";
import { serviceDescriptionField } from "../catalog/service-description";
import { newServiceNameField } from "../catalog/service-names";
import { defaultRefreshMinutes, serviceKinds } from "../catalog/service-source";
import {
  acceptChangesField,
  accessPolicyField,
  caCertificateField,
  refreshMinutesField,
  networkAgentField,
} from "../catalog/source-fields";
import { stdioFields } from "../catalog/stdio-source";
import { toolSettings } from "../catalog/tool-settings";
import { audiences, connectionRules } from "../connections/shapes";
import { ruleFields } from "../consent/rules/draft-rule";
import { emailField } from "../identity/account-fields";
import { roles } from "../identity/caller";
import { defaultAccessField, labelField, lineField, serviceNameField } from "../operations/fields";
import { fieldNameField, policyTypeField } from "../policies/fields";

// The configuration file. Its fields are those of the single operations wherever one exists.

export const schemaPath = "/api/v1/configuration.schema.json";

/** Names are matched like this, as those of groups are. */
export const nameKey = (name: string) => name.normalize("NFC").toLowerCase();

/** A key with nothing after it is an empty list. */
const listOf = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullable()
    .transform((items) => items ?? []);

function distinct<Item extends z.ZodType>(item: Item, keyOf: (item: z.output<Item>) => string, advice = "") {
  return listOf(item).superRefine((items, context) => {
    const seen = new Set<string>();
    for (const [index, one] of items.entries()) {
      if (seen.size < seen.add(nameKey(keyOf(one))).size) continue;
      context.addIssue({ code: "custom", path: [index], message: `repeats "${keyOf(one)}"${advice}` });
    }
  });
}

const byName = ({ name }: { name: string }) => name;
const toolName = lineField(limits.toolNameCharacters).toLowerCase().min(1);
const names = listOf(lineField(300).min(1)).default([]);
const toolNames = listOf(toolName).default([]);
const serviceNames = listOf(serviceNameField.min(1)).default([]);
const inherited = z.boolean().default(false).describe("It was copied from whoever created the member.");
const anyValue = z.custom<Json>().optional();

const parameterPolicy = z.strictObject({
  tool: toolName,
  field: fieldNameField.trim(),
  type: policyTypeField,
  value: anyValue.describe("For default_value, forced_value, forced_append, pattern, max_length and max_items."),
  values: anyValue.meta({ type: "array", description: "For allowlist, denylist and domain_allowlist." }),
  min: anyValue.meta({ type: "number", description: "For range." }),
  max: anyValue.meta({ type: "number", description: "For range." }),
  inherited,
});

const consentRule = ruleFields.omit({ tool_name: true, approver_ids: true }).extend({
  tool: toolName.optional().describe("For one tool."),
  approvers: names.describe("People, by address. With no approver at all, whoever has approvals:Decide."),
  approver_groups: names,
  lost_approvers: z.boolean().default(false).describe("It also names a group or a person that is gone."),
  inherited,
});

const denials = { deny_services: serviceNames, deny_tools: toolNames };
const policies = {
  parameter_policies: listOf(parameterPolicy).default([]),
  consent_rules: listOf(consentRule).default([]),
  management_policies: names.describe("Those that are attached, by name."),
};
const rules = { allow_services: serviceNames, allow_tools: toolNames, ...denials, ...policies };
const caps = names.describe("Management policies that are attached as a boundary or a control.");
const suspended = z.boolean().default(false);

const organization = z.strictObject({
  name: labelField.optional().describe("If you leave it out, it stays."),
  force_confirmation: z.boolean().default(false),
  ...denials,
  ...policies,
  caps,
});

const group = z.strictObject({
  name: labelField,
  sso_group: lineField(256).min(1).optional().describe("The provider's group that decides who is in it."),
  members: names.describe("People by address, and agents by name."),
  ...rules,
});

const person = z.strictObject({
  email: emailField,
  name: lineField(254).min(1).optional().describe("If you leave it out, it stays."),
  role: z.enum(roles).default("member"),
  suspended,
  ...rules,
  caps,
});

const agent = z.strictObject({
  name: labelField,
  alias: lineField(120).min(1).optional().describe("What this file calls it, where its name is another's too."),
  role: z.enum(["admin", "member"]).default("member"),
  suspended,
  sponsor: emailField.optional().describe("Who answers for it. For a new agent, the default is whoever applies."),
  ...rules,
  caps,
});

const managementPolicy = z.strictObject({ name: labelField, statements: statementsField });

const occurrence = z.int().min(1).default(1).describe("Which one, if the upstream lists that source name repeatedly.");

const tool = z.strictObject({
  name: toolName,
  source_name: z.string().optional().describe("Gives this name to the upstream's tool of that name."),
  occurrence,
  ...toolSettings.shape,
});

const address = lineField(4096).min(1).optional();

const service = z.strictObject({
  name: z.string().toLowerCase().pipe(newServiceNameField),
  kind: z.enum(serviceKinds).optional().describe("Needed for a service that is new."),
  display_name: labelField.optional(),
  description: serviceDescriptionField.optional(),
  url: address.describe("The MCP server, an API's base URL, or a connector's address."),
  spec_url: address.describe("Where the OpenAPI document is."),
  spec: z.string().optional().describe("The OpenAPI document's text, in place of spec_url."),
  ...stdioFields,
  settings: z.record(z.string(), lineField(2000).min(1)).optional().describe("A built-in service's."),
  ca_certificate: caCertificateField.optional(),
  access_policy: accessPolicyField.optional(),
  allow_private_network: z.boolean().default(false).describe("Operator only."),
  network_agent: networkAgentField
    .optional()
    .describe("Makes it local_only, served by the data-plane agent of this name."),
  auth: credentialSchema.optional().describe("The shared credential. Write each secret as ${TG_NAME}."),
  auth_audience: z
    .enum(audiences)
    .optional()
    .describe("Who may use it: everyone, or admins if the service is built in."),
  connection_rule: z.enum(connectionRules).default("either"),
  default_access: defaultAccessField.optional().describe("The default is admins, or everyone if it is built in."),
  enabled: z.boolean().default(true),
  accept_changes: acceptChangesField.optional(),
  refresh_minutes: refreshMinutesField.optional(),
  tools: distinct(tool, byName).default([]),
});

const definition = z.strictObject({
  name: toolName,
  source_name: z.string(),
  occurrence,
  description: z.string(),
  effect: z.enum(["read", "write"]),
  deprecated: z.boolean().default(false),
  missing: z.boolean().default(false).describe("Its upstream no longer lists it."),
  input_schema: z.string().describe("As JSON."),
  binding: z.string().describe("As JSON: how a call of it is sent."),
  tags: z.array(z.string()).optional().describe("With none of tags, version and output_schema, all three stay."),
  version: z.string().optional().describe("Its upstream's, when this definition was read."),
  output_schema: z.string().optional().describe("As JSON."),
});

const definitions = z.strictObject({
  service: serviceNameField.min(1),
  security: z.strictObject({ required: z.boolean(), schemes: z.array(expectedAuth).default([]) }).optional(),
  tools: distinct(definition, byName).default([]),
});

export const configurationFile = z.strictObject({
  version: z.literal(1).default(1),
  organization: organization
    .nullable()
    .transform((given) => given ?? organization.parse({}))
    .optional(),
  services: distinct(service, byName).optional(),
  management_policies: distinct(managementPolicy, byName).optional(),
  groups: distinct(group, byName).optional().describe("Oldest first: between groups, the older one's values win."),
  people: distinct(person, ({ email }) => email).optional(),
  agents: distinct(agent, ({ name, alias }) => alias ?? name, ". Give a namesake an `alias`").optional(),
  definitions: distinct(definitions, (one) => one.service)
    .default([])
    .describe("Written by an export: the tools that another instance may be unable to read from their upstream."),
});

export type ConfigurationFile = z.output<typeof configurationFile>;
export type ServiceEntry = z.output<typeof service>;
export type DefinitionsEntry = z.output<typeof definitions>;
export type DefinitionEntry = z.output<typeof definition>;
export type PolicyEntry = z.output<typeof parameterPolicy>;
export type ConsentEntry = z.output<typeof consentRule>;
export type MemberEntry = z.output<typeof person> | z.output<typeof agent>;
export type RulesEntry = Partial<Pick<MemberEntry, keyof typeof rules | "caps">>;

/** What a service has where the file says nothing. */
export function serviceDefaults(isBuiltin: boolean) {
  return {
    default_access: isBuiltin ? "everyone" : "admins",
    auth_audience: isBuiltin ? "admins" : "everyone",
    accept_changes: isBuiltin,
    refresh_minutes: isBuiltin ? null : defaultRefreshMinutes,
  } as const;
}

export const configurationJsonSchema = () => ({
  $schema: "https://json-schema.org/draft/2020-12/schema",
  title: "Toolgate configuration",
  ...jsonSchemaOf(configurationFile, "input"),
});
