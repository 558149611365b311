import { z } from "zod";
import { requestLineOf, type OperationBinding } from "@/server/providers/openapi/binding";
import { viewOf } from "../connections/connection-view";
import { readinessOf, type Readiness } from "../connections/readiness";
import type { OperationContext } from "../operations/operation";
import { highestPriceOf, paymentSettingsOf } from "../payments/payment-settings";
import type { CatalogService, CatalogTool } from "./catalog";

export const toolRow = z.object({
  name: z.string(),
  service: z.string(),
  source_name: z.string().describe("The upstream's tool name or operationId."),
  description: z.string(),
  effect: z.enum(["read", "write"]),
  readiness: z.enum(["ready", "needs_credential", "unavailable"]),
  unavailable_reason: z.enum(["agent_offline"]).optional(),
  configuration_url: z.string().optional().describe("Where a person connects its service."),
  connected_as: z.string().optional().describe("The account that it would act as."),
  connection_count: z.int().optional().describe("With several, a call needs a connection_id from list_connections."),
  is_paid: z.literal(true).optional().describe("Absent if it costs no credits."),
  price_per_call_cents: z.int().optional(),
  x402_enabled: z.literal(true).optional().describe("If its upstream asks for USDC, Toolgate pays."),
  x402_max_price_usdc_atomic: z.int().optional().describe("The most that it pays, in millionths."),
  tips: z.string().optional().describe("An admin's advice on using it."),
  deprecated: z.literal(true).optional(),
  deprecation_message: z.string().optional(),
  sunset_date: z.string().optional().describe("When it stops running."),
});

export const sourceRouteField = z.string().optional().describe("An OpenAPI operation's method and path.");

/** Without its server, and not for a promoted tool, whose path is that of a real call: either may hold a secret. */
export function sourceRouteOf(tool: CatalogTool): string | undefined {
  if (tool.service.kind !== "openapi") return undefined;
  const { method, path } = tool.binding as OperationBinding;
  return requestLineOf({ method, path });
}

/** Rows say whether a tool is ready for this caller. */
export async function toolDescriber(
  context: OperationContext,
): Promise<(tool: CatalogTool) => z.output<typeof toolRow>> {
  const view = await viewOf(context);
  const payments = await paymentSettingsOf(context);
  const known = new Map<CatalogService, Readiness>();
  return (tool) => {
    if (!tool.isOffered) return describeTool(tool, { readiness: "unavailable" });
    const readiness = known.get(tool.service) ?? readinessOf(context, view, tool.service);
    known.set(tool.service, readiness);
    const row = describeTool(tool, readiness);
    const most = highestPriceOf(payments, tool.service);
    return most === undefined ? row : { ...row, x402_enabled: true, x402_max_price_usdc_atomic: most };
  };
}

function describeTool(tool: CatalogTool, readiness: Readiness): z.output<typeof toolRow> {
  const { name, service, sourceName, description, effect, settings } = tool;
  const row = { name, service: service.name, source_name: sourceName, description, effect, ...readiness };
  const { tips, deprecation_message, sunset_date, price_per_call_cents } = settings;
  if (price_per_call_cents) Object.assign(row, { is_paid: true, price_per_call_cents });
  if (tips) Object.assign(row, { tips });
  return tool.deprecated ? { ...row, deprecated: true, deprecation_message, sunset_date } : row;
}
