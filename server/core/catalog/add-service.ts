import { z } from "zod";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { newId } from "@/server/platform/ids";
import { stringifyJson } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { shorten, storableText } from "@/server/platform/text";
import { credentialSchema } from "@/server/providers/credential";
import type { ToolDefinition } from "@/server/providers/provider";
import { requireAction } from "../access/actions";
import { escalation, isBoundOn, type Guarded } from "../access/escalation-guard";
import { isSameServer } from "../access/same-server";
import { displayUrl, sealCredential, sealUrl } from "../connections/sealed-access";
import { defaultAccessField, labelField, lineField } from "../operations/fields";
import { adds, defineOperation } from "../operations/operation";
import { serviceKinds } from "./catalog";
import { importService } from "./import-service";
import { maxServiceNameLength, requireFreeServiceName } from "./service-names";
import { nameTools } from "./tool-names";
import { toolRow } from "./tool-row";

const urlField = lineField(4096).superRefine((text, context) => {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol))
    context.addIssue("must be an address that starts with http:// or https://");
  else if (url.username || url.password)
    context.addIssue("must not hold a user name or password; give those as `auth`");
});

export const addService = defineOperation({
  name: "add_service",
  description: "Add a remote MCP server or an OpenAPI document as a service. It answers once the tools can be called.",
  route: "POST /services",
  input: z.strictObject({
    name: z
      .string()
      .trim()
      .max(maxServiceNameLength)
      .regex(/^[a-z][a-z0-9_]*$/, "must be lower-case letters, digits and _, and start with a letter")
      .describe("Starts the name of each of its tools."),
    display_name: labelField.optional(),
    kind: z.enum(serviceKinds),
    url: urlField.optional().describe("The MCP server, or a base URL in place of the document's."),
    spec: z.string().optional().describe("The OpenAPI document's text, JSON or YAML."),
    spec_url: urlField.optional(),
    auth: credentialSchema.optional().describe("Kept sealed, as the organization's shared credential."),
    default_access: defaultAccessField.default("admins"),
    allow_private_network: z.boolean().default(false).describe("Operator only."),
    dry_run: z.boolean().default(false).describe("List the tools and store nothing."),
  }),
  output: z.object({
    name: z.string(),
    url: z.string(),
    tool_count: z.int(),
    warnings: z.array(z.string()),
    tools: z
      .array(toolRow.omit({ service: true, readiness: true }))
      .optional()
      .describe("In a dry run."),
  }),
  scope: "admin",
  action: "services:Manage",
  annotations: { ...adds, openWorldHint: true },
  // Escaping in a JSON string can double a document.
  maxRequestBytes: 2 * limits.apiDescriptionBytes + limits.requestBytes,
  async run(context, input) {
    const { core, caller } = context;
    const { name, auth } = input;
    if (input.allow_private_network) requireAction(caller, "operator");
    await requireFreeName(context.rows, name);
    const { url, tools, warnings, title } = await importService(input);
    if (tools.length === 0) warnings.push("The service offers no tools.");
    const summary = { name, url: displayUrl(url), tool_count: tools.length, warnings };

    if (input.dry_run) {
      const named = await withNames(context.rows, name, tools);
      return {
        ...summary,
        tools: named.map((tool) => ({
          name: tool.name,
          source_name: tool.sourceName,
          description: tool.description,
          effect: tool.effect,
        })),
      };
    }

    const [id, organizationId] = [newId(), caller.organization.id];
    const { kind, default_access, allow_private_network } = input;
    await context.change(["catalog"], async (guarded) => {
      const { rows } = guarded;
      await requireFreeName(rows, name);
      requireNoWayAround(guarded, url);
      await rows.service.create({
        data: {
          id,
          organizationId,
          name,
          displayName: input.display_name ?? (shorten(storableText(title?.trim() ?? ""), 100) || name),
          kind,
          sealedUrl: sealUrl(core.keyring, id, url),
          defaultAccess: default_access,
          allowPrivateNetwork: allow_private_network,
          enabled: true,
          warnings: JSON.stringify(warnings),
          revision: 1,
        },
      });
      const owner = { organizationId, serviceId: id };
      if (auth) await rows.connection.create({ data: { ...owner, ...sealCredential(core.keyring, auth, url) } });
      const named = await withNames(rows, name, tools);
      await rows.tool.createMany({ data: named.map((tool) => ({ ...owner, ...toToolRow(tool) })) });
      const settings = {
        name,
        url: summary.url,
        kind,
        enabled: true,
        default_access,
        allow_private_network,
        auth_type: auth?.type ?? null,
      };
      guarded.record({ type: "service", targetId: id, after: { ...settings, tools: named.map((tool) => tool.name) } });
    });
    return summary;
  },
});

/** Else a denial could be dodged by adding the same upstream under another name. */
function requireNoWayAround({ author, catalog }: Guarded, url: URL): void {
  if (author.member.role === "owner") return;
  const twin = [...catalog.services.values()].find(
    (service) => isSameServer(service.url, url) && isBoundOn(author, service),
  );
  if (twin) throw escalation(`\`${twin.name}\` is on the same server, and a rule limits your use of it.`);
}

async function requireFreeName(rows: ScopedTransaction, name: string): Promise<void> {
  const services = await rows.service.findMany({ select: { name: true } });
  requireFreeServiceName(
    name,
    services.map((service) => service.name),
  );
}

type NamedTool = ToolDefinition & { name: string };

async function withNames(rows: ScopedTransaction, service: string, tools: ToolDefinition[]): Promise<NamedTool[]> {
  const rivals = await rows.tool.findMany({ where: { name: { startsWith: service } }, select: { name: true } });
  const names = nameTools(
    service,
    tools.map((tool) => tool.sourceName),
    rivals.map((rival) => rival.name),
  );
  return tools.map((tool, index) => ({ ...tool, name: names[index] as string }));
}

function toToolRow({ name, sourceName, description, effect, inputSchema, binding }: NamedTool) {
  return {
    id: newId(),
    name,
    sourceName: storableText(sourceName),
    description: storableText(description),
    effect,
    inputSchema: stringifyJson(inputSchema),
    binding: stringifyJson(binding),
  };
}
