import { z } from "zod";
import type { CatalogTool } from "./catalog";

export const toolRow = z.object({
  name: z.string(),
  service: z.string(),
  source_name: z.string().describe("The upstream's tool name or operationId."),
  description: z.string(),
  effect: z.enum(["read", "write"]),
  readiness: z.enum(["ready", "unavailable"]),
});

export function describeTool({
  name,
  service,
  sourceName,
  description,
  effect,
}: CatalogTool): z.output<typeof toolRow> {
  const readiness = service.enabled ? "ready" : "unavailable";
  return { name, service: service.name, source_name: sourceName, description, effect, readiness };
}
