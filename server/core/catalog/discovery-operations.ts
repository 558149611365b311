import { z } from "zod";
import { requireAction } from "../access/actions";
import { viewOf } from "../connections/connection-view";
import { formsForMembers } from "../connections/credential-forms";
import { connectUrl, readinessOf } from "../connections/readiness";
import { credentialForm } from "../connections/shapes";
import { schemaShower } from "../defaults/shown-schema";
import { brandingOf, matchesQuery } from "../directory/branding";
import {
  defaultAccessField,
  jsonObjectField,
  lineField,
  listedOnlyWith,
  pageFields,
  pageOf,
  pageSummary,
  serviceNameField,
  summarizePage,
  toolNameField,
} from "../operations/fields";
import { defineOperation, type OperationContext } from "../operations/operation";
import { loadAttention, whyWithheld, withheldField } from "./attention";
import { requireCallableTool } from "./availability";
import type { CatalogService } from "./catalog";
import { describeOutput, outputFields, readDeclarations } from "./declarations";
import { discovery } from "./discovery";
import { detailField, listedRow, rowLister } from "./listed-row";
import { catalogOf, isVisible, isOfferedTo, requireService, requireTool, requireVisibleService } from "./lookup";
import { serviceKinds } from "./service-source";
import { toolRow } from "./tool-row";

const includeDenied = z
  .boolean()
  .default(false)
  .describe("Also what you may not use.")
  .register(listedOnlyWith, { action: "services:Read" });

const awaitingFields = {
  awaiting_authorization: z.literal(true).optional().describe("It lists its tools once someone connects it."),
  configuration_url: z.string().optional(),
};

function describeAwaiting({ core }: OperationContext, { name, awaitsAuthorization }: CatalogService) {
  return (
    awaitsAuthorization && {
      awaiting_authorization: true as const,
      configuration_url: connectUrl(core.publicUrl, name),
    }
  );
}

/** What an agent needs to ask its user for, before any call has failed. */
async function describeSetup(context: OperationContext, service: CatalogService) {
  const { readiness, configuration_url } = readinessOf(context, await viewOf(context), service);
  return (
    readiness === "needs_credential" && {
      needs_configuration: true as const,
      configuration_url,
      credential_schema: formsForMembers(service),
    }
  );
}

const isOfKind = ({ kind }: CatalogService, wanted: string = kind) =>
  wanted === "added" ? kind !== "builtin" : kind === wanted;

export const listServices = defineOperation({
  name: "list_services",
  description: "List the services whose tools you may use. To find a tool for a task, use search_tools.",
  route: "GET /services",
  input: z.strictObject({
    query: lineField(200).toLowerCase().default("").describe("Part of a name or a description."),
    kind: z
      .enum([...serviceKinds, "added"])
      .optional()
      .describe("added: all but the built-in ones."),
    ...pageFields(100, 500),
    detail: z.enum(["full", "compact"]).default("full").describe("compact has no descriptions."),
    include_denied: includeDenied,
  }),
  output: z.object({
    services: z.array(
      z.object({
        name: z.string(),
        display_name: z.string(),
        description: z.string().optional(),
        tool_count: z.int(),
        kind: z.enum(serviceKinds),
        enabled: z.boolean(),
        default_access: defaultAccessField,
        readiness: toolRow.shape.readiness,
        ...awaitingFields,
        is_failing: z.boolean().optional().describe("With include_denied: its tools could not be read the last time."),
        pending_change_count: z.int().optional().describe("With include_denied."),
      }),
    ),
    ...pageSummary,
  }),
  ...discovery,
  async run(context, input) {
    const { caller } = context;
    if (input.include_denied) requireAction(caller, "services:Read");
    const listed = [...(await catalogOf(context)).services.values()].filter(
      (service) =>
        isOfKind(service, input.kind) &&
        matchesQuery(service, input.query) &&
        (input.include_denied || isVisible(caller, service)),
    );
    const attentionOf = input.include_denied ? await loadAttention(context.rows) : undefined;
    const view = await viewOf(context);
    const services = pageOf(listed, input).map((service) => ({
      name: service.name,
      display_name: service.displayName,
      description: input.detail === "full" ? brandingOf(service).summary : undefined,
      tool_count: service.tools.filter((tool) => input.include_denied || isOfferedTo(caller, tool)).length,
      kind: service.kind,
      enabled: service.enabled,
      default_access: service.defaultAccess,
      readiness: readinessOf(context, view, service).readiness,
      ...describeAwaiting(context, service),
      ...attentionOf?.(service),
    }));
    return { services, ...summarizePage(listed.length, input) };
  },
});

export const listServiceTools = defineOperation({
  name: "list_service_tools",
  description: "List all of one service's tools, a page at a time. To find a tool for a task, use search_tools.",
  route: "GET /services/{service}/tools",
  input: z.strictObject({
    service: serviceNameField.min(1),
    query: lineField(200).toLowerCase().default("").describe("Part of a name."),
    ...pageFields(50, 200),
    detail: detailField.default("full"),
    include_denied: includeDenied,
  }),
  output: z.object({
    tools: z.array(listedRow.extend({ withheld: withheldField })),
    service: z.string(),
    needs_configuration: z.literal(true).optional().describe("You have no working connection to it."),
    credential_schema: z.array(credentialForm).optional().describe("What store_credential takes for it."),
    ...awaitingFields,
    ...pageSummary,
  }),
  ...discovery,
  async run(context, input) {
    const { caller } = context;
    if (input.include_denied) requireAction(caller, "services:Read");
    const service = (input.include_denied ? requireService : requireVisibleService)(
      await catalogOf(context),
      caller,
      input.service,
    );
    const listed = service.tools.filter(
      (tool) => tool.name.includes(input.query) && (input.include_denied || isOfferedTo(caller, tool)),
    );
    const rowOf = await rowLister(context, input.detail);
    return {
      tools: pageOf(listed, input).map((tool) => ({
        ...rowOf(tool),
        ...(input.include_denied && { withheld: whyWithheld(caller, tool) }),
      })),
      service: service.name,
      ...(await describeSetup(context, service)),
      ...describeAwaiting(context, service),
      ...summarizePage(listed.length, input),
    };
  },
});

export const getToolSchema = defineOperation({
  name: "get_tool_schema",
  description: "Get a tool's input JSON Schema. Needed only when search_tools gave a schemaRef in place of the schema.",
  route: "GET /tools/{tool_name}/schema",
  input: z.strictObject({
    tool_name: toolNameField,
    include_output: z.boolean().default(false).describe("Also its result's schema, if declared."),
    include_denied: includeDenied,
  }),
  output: z.object({ name: z.string(), inputSchema: jsonObjectField, ...outputFields }),
  ...discovery,
  async run(context, { tool_name: name, include_output, include_denied }) {
    const { caller, rows } = context;
    if (include_denied) requireAction(caller, "services:Read");
    const tool = include_denied
      ? requireTool(await catalogOf(context), caller, name)
      : await requireCallableTool(context, name);
    const inputSchema = include_denied ? tool.inputSchema : (await schemaShower(context))(tool);
    return { name, inputSchema, ...(include_output && describeOutput(await readDeclarations(rows, tool))) };
  },
});
