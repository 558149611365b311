import { z } from "zod";
import type { OperationContext } from "../operations/operation";
import type { CatalogTool } from "./catalog";

export const toolRow = z.object({
  name: z.string(),
  service: z.string(),
  source_name: z.string().describe("The upstream's tool name or operationId."),
  description: z.string(),
  effect: z.enum(["read", "write"]),
  readiness: z.enum(["ready", "unavailable"]),
  tips: z.string().optional().describe("An admin's advice on using it."),
  deprecated: z.literal(true).optional(),
  deprecation_message: z.string().optional(),
  sunset_date: z.string().optional().describe("When it stops running."),
});

/** Rows say whether a tool is ready for this caller. */
export function toolDescriber(_context: OperationContext): Promise<(tool: CatalogTool) => z.output<typeof toolRow>> {
  return Promise.resolve(describeTool);
}

function describeTool(tool: CatalogTool): z.output<typeof toolRow> {
  const { name, service, sourceName, description, effect, settings } = tool;
  const readiness = service.enabled && tool.isOffered ? "ready" : "unavailable";
  const { tips, deprecation_message, sunset_date } = settings;
  return {
    ...{ name, service: service.name, source_name: sourceName, description, effect, readiness, tips },
    ...(tool.deprecated && { deprecated: true, deprecation_message, sunset_date }),
  };
}
