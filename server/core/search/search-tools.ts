import { z } from "zod";
import { stringifyJson } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import type { CatalogTool } from "../catalog/catalog";
import { catalogOf, isOfferedTo, isVisible, requireVisibleService } from "../catalog/lookup";
import { toolDescriber, toolRow } from "../catalog/tool-row";
import { usableConnections } from "../connections/connection-access";
import { viewOf } from "../connections/connection-view";
import { awaitingNotice } from "../connections/readiness";
import { schemaShower } from "../defaults/shown-schema";
import {
  jsonObjectField,
  pageFields,
  pageOf,
  pageSummary,
  serviceNameField,
  summarizePage,
} from "../operations/fields";
import { defineOperation, reads, type OperationContext } from "../operations/operation";
import { rankTools } from "./search-index";

const inlineSchemaBudgetBytes = 24_000;
const maxNotices = 5;

const searchRow = toolRow.extend({
  inputSchema: jsonObjectField.optional(),
  schemaRef: z.string().optional().describe("In place of inputSchema: the name to give get_tool_schema."),
});

export const searchTools = defineOperation({
  name: "search_tools",
  group: "core",
  description:
    "Find tools for a task among all that you may use, best first. Start here. " +
    "The top results carry their inputSchema, ready for execute_tool.",
  route: "GET /tools/search",
  input: z.strictObject({
    query: z.string().trim().min(1).max(limits.searchQueryCharacters).describe("What you want to do, in plain words."),
    service: serviceNameField.default("").describe("Search only this service."),
    ...pageFields(20, 100),
    schema_limit: z.int().min(0).max(5).default(3).describe("How many top results carry their schema."),
  }),
  output: z.object({
    tools: z.array(searchRow),
    query: z.string(),
    service: z.string(),
    next_step: z.string(),
    ...pageSummary,
  }),
  scope: "integrations:read",
  action: null,
  annotations: reads,
  async run(context, input) {
    const { caller } = context;
    const catalog = await catalogOf(context);
    const service = input.service ? requireVisibleService(catalog, caller, input.service) : undefined;
    // Every organization has the built-in services, and those that the caller has not connected must not bury its own.
    const view = await viewOf(context);
    const unconnected = [...catalog.services.values()].filter(
      (one) => one.kind === "builtin" && usableConnections(view, caller, one).length === 0,
    );
    const ranked = await rankTools(catalog, input.query, new Set(unconnected));
    const found = ranked.filter((tool) => (!service || tool.service === service) && isOfferedTo(caller, tool));
    // Its tools are unknown, so it may be the one that is looked for.
    const words = input.query.toLowerCase();
    const awaiting = (service ? [service] : [...catalog.services.values()]).filter(
      (one) => one.awaitsAuthorization && isVisible(caller, one) && (found.length === 0 || words.includes(one.name)),
    );
    const advice =
      found.length > 0
        ? "Call execute_tool with a tool's name and arguments that fit its inputSchema. For a schemaRef, call get_tool_schema first."
        : "Nothing that you may use matches. Try other words, or call list_services.";
    const notices = awaiting.slice(0, maxNotices).map((one) => awaitingNotice(context.core.publicUrl, one));
    if (awaiting.length > maxNotices) notices.push(`So do ${awaiting.length - maxNotices} more: see list_services.`);
    return {
      tools: await withSchemas(context, pageOf(found, input), input.schema_limit),
      query: input.query,
      service: input.service,
      ...summarizePage(found.length, input),
      next_step: [advice, ...notices].join(" "),
    };
  },
});

/** A schema comes whole or as a reference, never cut to fit. */
async function withSchemas(
  context: OperationContext,
  tools: CatalogTool[],
  schemaLimit: number,
): Promise<z.output<typeof searchRow>[]> {
  const [schemaOf, describeTool] = [await schemaShower(context), await toolDescriber(context)];
  let bytesLeft = inlineSchemaBudgetBytes;
  return tools.map((tool, position) => {
    const bytes = position < schemaLimit ? Buffer.byteLength(stringifyJson(schemaOf(tool))) : Infinity;
    if (bytes > bytesLeft) return { ...describeTool(tool), schemaRef: tool.name };
    bytesLeft -= bytes;
    return { ...describeTool(tool), inputSchema: schemaOf(tool) };
  });
}
