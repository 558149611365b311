import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { mapInTurns } from "@/server/platform/pacing";
import type { TableOutline } from "@/server/providers/connectors/connector";
import { isConnectorKind } from "@/server/providers/connectors/kinds";
import { withFirstToken } from "@/server/providers/oauth/token-requests";
import { fitsInline } from "@/server/providers/payload";
import type { Declared, ImportedTools, Upstream } from "@/server/providers/provider";
import { importBuiltin } from "../builtins/import-builtin";
import { warnIfUnresolved } from "../connections/addresses";
import { discoverApp } from "../connections/discover-app";
import type { OauthApp } from "../connections/oauth-app";
import { importConnector } from "../connectors/import-connector";
import { redactError, redactSecrets, redactText } from "../redaction/redaction";
import { importHttp } from "../plain-apis/import-http";
import { importApi, placeApi } from "./import-api";
import { accessAt, openLink, type ServiceAccess } from "./service-link";
import { requireAddressFits, requirePolicyFits, type SourceInput } from "./source-fields";
import { noCredentialForProgram, stdioFieldNames, toStdioSource } from "./stdio-source";

export interface ImportedService extends ImportedTools, ServiceAccess {
  /** An MCP server that lists nothing without a credential. */
  awaitsAuthorization?: boolean;
  /** How to sign in there, if it says. */
  app?: OauthApp;
  /** What a connector's test found, and in a dry run a database's tables. */
  system?: { version?: string; connected_as?: string };
  tables?: TableOutline[];
}

/** Reads a service's tools from where `input` says, and stores nothing. What it leaves out comes from `current`. */
export async function importService(input: SourceInput, current?: ServiceAccess): Promise<ImportedService> {
  const strayField = input.kind !== "stdio" && stdioFieldNames.find((name) => input[name] !== undefined);
  if (strayField) throw invalidArgument(strayField, 'is only for the kind "stdio"');
  if (input.settings && input.kind !== "builtin") throw invalidArgument("settings", "is only for built-in services");
  requireAddressFits(input);
  requirePolicyFits(input.kind, input.access_policy);
  if (input.kind === "openapi") return (input.isUnread ? placeApi : importApi)(input, current);
  const { spec, spec_url } = input;
  if (spec ?? spec_url) throw invalidArgument(spec ? "spec" : "spec_url", 'is only for the kind "openapi"');
  if (input.kind === "builtin") return importBuiltin(input, current);
  if (isConnectorKind(input.kind)) return importConnector(input.kind, input, current);
  if (input.kind === "http") return importHttp(input, current);
  if (input.kind === "mcp") return importServer(input, current);
  const access = programAccess(input, current);
  return input.isUnread ? { ...access, tools: [], warnings: [] } : listOnce(access);
}

async function listOnce(access: ServiceAccess): Promise<ImportedService> {
  const { upstream, secrets } = openLink({ ...access, credential: await withFirstToken(access.credential) });
  try {
    return { ...(await listTools(upstream, () => secrets)), ...access };
  } finally {
    await upstream.close?.();
  }
}

async function importServer(input: SourceInput, current?: ServiceAccess): Promise<ImportedService> {
  const given = input.url ?? (current?.source.kind === "mcp" ? current.source.url : undefined);
  if (!given) throw invalidArgument("url", "is required: the MCP server's address");
  const url = new URL(given).href;
  const access: ServiceAccess = { source: { kind: "mcp", url }, ...accessAt(url, input, current) };
  if (input.isUnread)
    return { ...access, tools: [], warnings: await warnIfUnresolved(new URL(url), access.allowPrivateNetwork) };
  const listed = await listOnce(access).catch((error: unknown) => {
    if (access.credential || !wantsCredential(error)) throw error;
  });
  if (listed && (access.credential || listed.tools.length > 0)) return listed;

  const warnings = listed?.warnings ?? [];
  const isVouched = input.allow_private_network === true;
  const app = await discoverApp({ url, allowPrivateNetwork: access.allowPrivateNetwork, isVouched }).catch(
    (error: unknown) => {
      if (!(error instanceof ToolgateError)) throw error;
      warnings.push(`No way to sign in was found. ${error.message}`);
      return undefined;
    },
  );
  const security = { isRequired: !listed || app !== undefined, schemes: [] };
  return {
    ...access,
    title: listed?.title,
    description: listed?.description,
    tools: [],
    warnings,
    security,
    app,
    awaitsAuthorization: true,
  };
}

export const wantsCredential = (error: unknown) => error instanceof ToolgateError && error.code === "AUTH_REQUIRED";

function programAccess(input: SourceInput, current?: ServiceAccess): ServiceAccess {
  if (input.url) throw invalidArgument("url", 'is not for the kind "stdio". A remote server has the kind "mcp"');
  if (input.auth) throw noCredentialForProgram();
  const before = current?.source.kind === "stdio" ? current.source : undefined;
  return { source: toStdioSource(input, before), allowPrivateNetwork: false };
}

/** `secretsNow` is asked afterwards, since a token may be renewed meanwhile. */
export async function listTools(upstream: Upstream, secretsNow: () => string[]): Promise<ImportedTools> {
  if (!upstream.listTools) throw new ToolgateError("CONFLICT", "This service has no list of tools to read again.");
  const listed = await upstream.listTools().catch((error: unknown) => {
    throw error instanceof ToolgateError ? redactError(error, secretsNow()) : error;
  });
  return maskListing(listed, secretsNow());
}

export async function maskListing<Listing extends ImportedTools>(listed: Listing, secrets: string[]): Promise<Listing> {
  // A server may describe a tool by its settings: "Queries postgresql://app:password@…".
  const mask = (text: string) =>
    fitsInline(text) ? redactText(text, secrets) : (redactSecrets(text, secrets).value as string);
  const maskValue = (value: Json) => redactSecrets(value, secrets).value;
  const maskSchema = (schema: JsonObject) =>
    secrets.length > 0 ? (maskAnnotations(schema, maskValue) as JsonObject) : schema;
  const maskDeclared = ({ tags, version, outputSchema }: Declared) => ({
    tags: tags.map(mask),
    version: version && mask(version),
    outputSchema: outputSchema && maskSchema(outputSchema),
  });
  const tools = await mapInTurns(listed.tools, (tool) => ({
    ...tool,
    description: mask(tool.description),
    inputSchema: maskSchema(tool.inputSchema),
    declared: tool.declared && maskDeclared(tool.declared),
  }));
  const [title, description] = [listed.title, listed.description].map((text) => text && mask(text));
  return { ...listed, title, description, tools, warnings: listed.warnings.map(mask) };
}

const annotation = /^(description|title|default|examples?)$/;

/** Names and constraints stay, or the tool could no longer be called. */
export function maskAnnotations(schema: Json, mask: (value: Json) => Json): Json {
  if (Array.isArray(schema)) return schema.map((item) => maskAnnotations(item, mask));
  if (!isJsonObject(schema)) return schema;
  const masked = (key: string, value: Json) => (annotation.test(key) ? mask(value) : maskAnnotations(value, mask));
  return Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, masked(key, value)]));
}
