import { setImmediate as nextTurn } from "node:timers/promises";
import type { ListToolsResult } from "@modelcontextprotocol/server";
import { z } from "zod";
import { findRefusal } from "@/server/core/access/actions";
import type { Catalog, CatalogService, CatalogTool } from "@/server/core/catalog/catalog";
import { listServiceTools } from "@/server/core/catalog/discovery-operations";
import { isOfferedTo, requireVisibleService } from "@/server/core/catalog/lookup";
import type { Core } from "@/server/core/core";
import { schemaShower } from "@/server/core/defaults/shown-schema";
import { executeTool } from "@/server/core/execution/execute-tool";
import type { Caller } from "@/server/core/identity/caller";
import { jsonObjectField } from "@/server/core/operations/fields";
import type { Operation } from "@/server/core/operations/operation";
import { ToolgateError } from "@/server/platform/errors";
import type { JsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { findTool, type ToolView } from "../tool-list";
import { aliasesIn, tokenArgument, withRealNames } from "@/server/core/listed-schemas/aliases";
import { describeExposed } from "./exposed-tool";
import { looksLikeStandIn, standIn } from "@/server/core/listed-schemas/stand-in";

// VS Code allows 64 characters, of which its own prefix takes up to 18.
const maxNameLength = 46;

// Spares each call a digest of every long name in its service.
const toolsByStandIn = new WeakMap<CatalogService, Map<string, CatalogTool>>();
const executions = new WeakMap<CatalogTool, Operation>();

const standInFor = ({ name }: CatalogTool) => standIn(name, name, maxNameLength);

/** The tools that `?expose=` adds for one request. */
export class ExposedTools {
  constructor(
    private readonly catalog: Catalog,
    private readonly caller: Caller,
    private readonly view: ToolView,
  ) {}

  /** Throws unless the caller may list every service that the address names. */
  requireListable(): CatalogService[] {
    const refusal = findRefusal(this.caller, listServiceTools);
    if (refusal) throw refusal;
    try {
      return this.view.exposed.map((name) => requireVisibleService(this.catalog, this.caller, name));
    } catch (error) {
      if (!(error instanceof ToolgateError)) throw error;
      // A 404 would tell a client that the route is gone.
      throw new ToolgateError(
        "INVALID_ARGUMENTS",
        `The address's \`expose\` can't be served. ${error.message}`,
        error.details,
      );
    }
  }

  /** The cursor is the last tool's own name, so a change between two pages neither repeats nor skips another. */
  async listPage(core: Core, cursor = ""): Promise<ListToolsResult> {
    const { caller, view } = this;
    const remaining = this.requireListable()
      .flatMap(({ tools }) => tools.filter((tool) => tool.name > cursor && isOfferedTo(caller, tool)))
      .sort((a, b) => (a.name < b.name ? -1 : 1));
    const page = remaining.slice(0, limits.exposedToolsInPage);
    const schemaOf = await schemaShower({ core, caller });
    const tools = [];
    for (const tool of page) {
      tools.push(describeExposed(caller, tool, schemaOf(tool), this.nameOf(tool), view));
      await nextTurn();
    }
    return page.length < remaining.length ? { tools, nextCursor: page.at(-1)?.name } : { tools };
  }

  /** A call as `execute_tool` takes it. A denied tool is found too, so that the pipeline refuses and records it. */
  findCall(name: string, args: JsonObject) {
    const tool = this.catalog.tools.get(name);
    const isExposed = tool && this.view.exposed.includes(tool.service.name) && !looksLikeStandIn(name);
    const found = isExposed ? tool : this.findByStandIn(name);
    if (!found) return undefined;
    const { [tokenArgument]: token, ...rest } = args;
    return {
      operation: executionOf(found),
      input: { tool_name: found.name, arguments: rest, confirm_token: token ?? undefined },
    };
  }

  private nameOf(tool: CatalogTool): string {
    const { name } = tool;
    return name.length > maxNameLength || looksLikeStandIn(name) || findTool(this.view, name) ? standInFor(tool) : name;
  }

  private findByStandIn(name: string): CatalogTool | undefined {
    for (const service of this.view.exposed.flatMap((one) => this.catalog.services.get(one) ?? [])) {
      let tools = toolsByStandIn.get(service);
      if (!tools) toolsByStandIn.set(service, (tools = new Map(service.tools.map((tool) => [standInFor(tool), tool]))));
      if (tools.has(name)) return tools.get(name);
    }
    return undefined;
  }
}

/** `execute_tool`, with this tool's aliases undone as its input is checked. */
function executionOf(tool: CatalogTool): Operation {
  let operation = executions.get(tool);
  if (!operation) {
    const realNames = aliasesIn(tool.inputSchema);
    const restored = z.pipe(
      jsonObjectField,
      z.transform((args: JsonObject) => withRealNames(args, realNames)),
    );
    operation =
      realNames.size === 0 ? executeTool : { ...executeTool, input: executeTool.input.extend({ arguments: restored }) };
    executions.set(tool, operation);
  }
  return operation;
}
