import type { PaidService, PaymentWallet } from "@/server/platform/database/generated/sqlite/client";
import type { CatalogService } from "../catalog/catalog";
import { originOf } from "../catalog/service-source";
import type { OperationContext } from "../operations/operation";
import { findWallet } from "./organization-wallet";

export const paymentTopic = "wallet/x402";

export interface PaymentSettings {
  wallet: PaymentWallet | null;
  /** By the service's id. */
  services: ReadonlyMap<string, PaidService>;
}

export function paymentSettingsOf({ core, caller }: OperationContext): Promise<PaymentSettings> {
  return core.tenants.cached(caller.organization.id, "wallet", "x402", async (rows) => ({
    wallet: await findWallet(rows),
    services: new Map((await rows.paidService.findMany()).map((row) => [row.serviceId, row])),
  }));
}

export const hasMoved = (terms: PaidService, service: CatalogService) => terms.origin !== originOf(service.link.source);

/** The most that one call may be paid, in millionths of a dollar, if the service may be paid at all. */
export function highestPriceOf({ services }: PaymentSettings, service: CatalogService): number | undefined {
  const terms = services.get(service.id);
  return terms && !hasMoved(terms, service) ? terms.maxPriceMicros : undefined;
}

const payableKinds = ["mcp", "stdio", "openapi", "http"];

export function whyNotPayable({ kind, link }: CatalogService): string | undefined {
  if (!payableKinds.includes(kind)) return "Toolgate pays only MCP servers and APIs that an admin has added.";
  if (link.source.networkAgent) return "Toolgate doesn't pay a service that it reaches through a data-plane agent.";
  return undefined;
}
