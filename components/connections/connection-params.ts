import { createSerializer, parseAsString, parseAsStringLiteral } from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";
import type { Outputs } from "@/components/api/types";

export type Connectable = Outputs["list_connectable_services"]["services"][number];
export type Connection = Connectable["connections"][number];
export type ManagedConnection = Outputs["list_all_connections"]["connections"][number];

export const connectionParams = {
  tab: parseAsStringLiteral(["services", "everyone"]).withDefault("services"),
  q: parseAsString.withDefault(""),
  page: pageParam,
  member: parseAsString.withDefault(""),
  ownership: parseAsStringLiteral(["any", "personal", "shared"]).withDefault("any"),
  service: parseAsString,
  // From a failed call's link.
  connection: parseAsString,
  scopes: parseAsString,
  // From the end of a sign-in.
  connected: parseAsString,
  failed: parseAsString,
};

export const connectionsHref = (service: string) =>
  service === "ai" ? "/ai" : createSerializer(connectionParams)("/connections", { service });

export const galleryInput = (query: string, page: number) => ({ query, ...pageInput(page) });

interface Filters {
  service: string | null;
  member: string;
  ownership: "any" | "personal" | "shared";
  page: number;
}

export function everyoneInput({ service, member, ownership, page }: Filters) {
  return {
    service: service ?? undefined,
    user_id: member || undefined,
    ownership: ownership === "any" ? undefined : ownership,
    ...pageInput(page),
  };
}
