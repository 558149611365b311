import { z } from "zod";
import { dataPolicyFields } from "@/server/providers/connectors/data-policy";
import { connectorKindNames } from "@/server/providers/connectors/kinds";
import type { AccessPolicy } from "@/server/providers/http/access-policy";
import { describeSettings, hasNoAddress, settingRows, type BuiltinSource } from "../builtins/builtin-source";
import { displayUrl } from "../connections/addresses";
import { displayConnector, isConnector, originOfConnector, type ConnectorSource } from "../connectors/connector-source";
import { commandLineOf, describeStdio, stdioDetails, type StdioSource } from "./stdio-source";

export const addableKinds = ["mcp", "stdio", "openapi", "http", ...connectorKindNames] as const;
export const serviceKinds = [...addableKinds, "builtin"] as const;
export type ServiceKind = (typeof serviceKinds)[number];

/** Where a service lives and where its tools are read from. Stored sealed, so a change of shape needs a migration. */
export type ServiceSource = {
  /** The name of the data-plane agent that serves it. The gateway itself never dials such a service. */
  networkAgent?: string;
} & (
  | StdioSource
  | BuiltinSource
  | ConnectorSource
  | { kind: "mcp"; url: string }
  | { kind: "http"; url: string; policy: AccessPolicy }
  | {
      kind: "openapi";
      /** The base URL of calls. */
      url: string;
      /** An admin gave `url`, in place of the document's. */
      isUrlGiven: boolean;
      /** Absent for a document that was pasted. */
      document?: { url: string; allowPrivateNetwork: boolean };
    }
);

/** As admins and the history see it. */
export function addressOf(source: ServiceSource): string {
  if (isConnector(source)) return displayConnector(source);
  if (hasNoAddress(source)) return "";
  return source.kind === "stdio" ? commandLineOf(source) : displayUrl(new URL(source.url));
}

export const sourceDetails = z.object({
  ...stdioDetails,
  spec_url: z.string().optional(),
  settings: settingRows.optional().describe("A built-in service's."),
  access_policy: z
    .object({ methods: z.array(z.string()), path_prefixes: z.array(z.string()), ...dataPolicyFields })
    .partial()
    .optional(),
  has_ca_certificate: z.boolean().optional(),
  local_only: z.boolean().optional(),
  network_agent: z.string().optional().describe("The data-plane agent that serves it."),
});

/** What admins see of a source beside its address. */
export function describeSource(source: ServiceSource): z.output<typeof sourceDetails> {
  return {
    ...describeKind(source),
    ...(source.networkAgent && { local_only: true, network_agent: source.networkAgent }),
  };
}

function describeKind(source: ServiceSource): z.output<typeof sourceDetails> {
  if (source.kind === "http") return { access_policy: source.policy };
  if (isConnector(source)) return { access_policy: source.policy, has_ca_certificate: !!source.caCertificate };
  if (source.kind === "builtin") return { settings: describeSettings(source) };
  if (source.kind === "stdio") return describeStdio(source);
  return source.kind === "openapi" && source.document ? { spec_url: displayUrl(new URL(source.document.url)) } : {};
}

/** What its credential and its `allow_private_network` are bound to. */
export function originOf(source: ServiceSource): string {
  const origin = isConnector(source)
    ? originOfConnector(source)
    : source.kind === "stdio"
      ? "stdio:"
      : new URL(source.url).origin;
  // The same address in another network is another server.
  return source.networkAgent ? `${origin} through ${source.networkAgent}` : origin;
}

export const canRefresh = (source: ServiceSource) =>
  source.kind === "openapi" ? source.document !== undefined : source.kind === "mcp" || source.kind === "stdio";

export const defaultRefreshMinutes = 60;

export const nextRefreshAt = (minutes: number | null) => (minutes ? new Date(Date.now() + minutes * 60_000) : null);
