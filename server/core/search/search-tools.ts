import { z } from "zod";
import { stringifyJson, type JsonObject } from "@/server/platform/json";
import type { CatalogService } from "../catalog/catalog";
import { discovery } from "../catalog/discovery";
import { detailField, rowLister } from "../catalog/listed-row";
import { isVisible } from "../catalog/lookup";
import { awaitingNotice } from "../connections/readiness";
import { schemaShower } from "../defaults/shown-schema";
import { jsonObjectField, pageFields, pageSummary, summarizePage } from "../operations/fields";
import { defineOperation, type OperationContext } from "../operations/operation";
import { filterFields, foundRow, modeFields, narrowTools, queryField } from "./find-tools";
import type { Hit } from "./ranking/ranking";

const inlineSchemaBudgetBytes = 24_000;
const maxNotices = 5;

const searchRow = foundRow.extend({
  inputSchema: jsonObjectField.optional(),
  schemaRef: z.string().optional().describe("In place of inputSchema: the name to give get_tool_schema."),
});

const searchInput = z.strictObject({
  query: queryField.min(1).describe("What you want to do, in plain words."),
  ...filterFields,
  ...pageFields(20, 100),
  schema_limit: z.int().min(0).max(5).default(3).describe("How many top results carry their schema."),
  detail: detailField.default("summary"),
});
type SearchInput = z.output<typeof searchInput>;

export const searchTools = defineOperation({
  name: "search_tools",
  description:
    "Find tools for a task, best first. Start here. The top ones carry their inputSchema, ready for execute_tool. " +
    "If every match is weak, likely none fits.",
  route: "GET /tools/search",
  input: searchInput,
  output: z.object({
    tools: z.array(searchRow),
    query: z.string(),
    service: z.string(),
    ...pageSummary,
    ...modeFields,
    next_step: z.string(),
  }),
  ...discovery,
  async run(context, input) {
    const { core, caller, origin } = context;
    const { query, offset } = input;
    const tools = await narrowTools(context, input);
    const { hits, total, mode, mode_note } = await tools.rank(input);
    // The dashboard searches as someone types, and for its own ends.
    if (origin.channel !== "dashboard") {
      core.learning.noteSearch(caller, query, hits);
      if (offset === 0 && !isFiltered(input)) core.misses.noteSearch(context, query, input.service, hits);
    }
    const fits = hits.some(({ match }) => match === "strong");
    const services = tools.service ? [tools.service] : tools.catalog.services.values();
    return {
      tools: await rowsOf(context, hits, input),
      ...{ query, service: input.service, ...summarizePage(total, input), mode, mode_note },
      next_step: [
        adviceOn(input, total, fits, origin.toolPrefix),
        ...awaitingNotices(context, services, query, fits),
      ].join(" "),
    };
  },
});

const isFiltered = ({ ready_only, min_success_rate }: SearchInput) => ready_only || Boolean(min_success_rate);

function adviceOn(input: SearchInput, total: number, fits: boolean, prefix = ""): string {
  if (total > 0 && input.offset >= total) return `The offset is past the last of the ${total} results.`;
  if (fits)
    return `Call ${prefix}execute_tool with a tool's name and arguments that fit its inputSchema. For a schemaRef, call ${prefix}get_tool_schema first.`;
  if (input.offset > 0 && total > 0) return "Every match on this page is weak. The best ones are on the first.";
  const verdict =
    total === 0
      ? "Nothing that you may use matches."
      : "Every match is weak, so probably no tool that you may use fits. Run one only if its description says that it does the task.";
  const retry = input.service || isFiltered(input) ? "without the filters" : "once in other words";
  return `${verdict} Search again ${retry}, or call ${prefix}list_services. If nothing fits then, tell your user.`;
}

/** Such a service's tools are unknown, so it may be the one that is looked for. */
function awaitingNotices(
  { core, caller, origin }: OperationContext,
  services: Iterable<CatalogService>,
  query: string,
  fits: boolean,
): string[] {
  const awaiting = [...services].filter(
    (one) => one.awaitsAuthorization && isVisible(caller, one) && (!fits || query.toLowerCase().includes(one.name)),
  );
  const notices = awaiting.slice(0, maxNotices).map((one) => awaitingNotice(core.publicUrl, one));
  if (awaiting.length > maxNotices)
    notices.push(`So do ${awaiting.length - maxNotices} more: see ${origin.toolPrefix ?? ""}list_services.`);
  return notices;
}

const schemaBytes = new WeakMap<JsonObject, number>();

function bytesOf(schema: JsonObject): number {
  let bytes = schemaBytes.get(schema);
  if (bytes === undefined) schemaBytes.set(schema, (bytes = Buffer.byteLength(stringifyJson(schema))));
  return bytes;
}

/** A schema comes whole or as a reference, never cut to fit. */
async function rowsOf(context: OperationContext, page: Hit[], { detail, schema_limit }: SearchInput) {
  const [schemaOf, rowOf] = [await schemaShower(context), await rowLister(context, detail)];
  let bytesLeft = inlineSchemaBudgetBytes;
  return page.map(({ tool, match }, position) => {
    const row: z.output<typeof searchRow> = Object.assign(rowOf(tool), { match });
    const schema = position < schema_limit && schemaOf(tool);
    if (schema && bytesOf(schema) <= bytesLeft) {
      row.inputSchema = schema;
      bytesLeft -= bytesOf(schema);
    } else row.schemaRef = tool.name;
    return row;
  });
}
