import { providers } from "@/server/providers/builtin/providers";
import { connectorKinds, isConnectorKind } from "@/server/providers/connectors/kinds";
import type { CatalogService } from "../catalog/catalog";
import { vendors } from "./vendors";

/** The same for two spellings of one address. */
export const addressKey = (address: string) => (URL.parse(address)?.href ?? address).replace(/\/$/, "");

const vendorsByAddress = new Map(vendors.map((vendor) => [addressKey(vendor.url), vendor]));

type Branded = Pick<CatalogService, "name" | "description" | "link">;

/** By its address and never by its name, so that no service can borrow a vendor's logo. */
export function brandingOf({ name, description, link: { source } }: Branded): { logo?: string; summary?: string } {
  if (isConnectorKind(source.kind)) return { logo: connectorKinds[source.kind].logo, summary: description };
  const known =
    source.kind === "builtin"
      ? providers.get(name)
      : source.kind === "mcp"
        ? vendorsByAddress.get(addressKey(source.url))
        : undefined;
  return { logo: known?.logo, summary: description ?? known?.summary };
}

/** `query` is in lower case. An empty one matches every service. */
export function matchesQuery(service: CatalogService, query: string): boolean {
  if (!query) return true;
  return [service.name, service.displayName, brandingOf(service).summary].join("\n").toLowerCase().includes(query);
}
