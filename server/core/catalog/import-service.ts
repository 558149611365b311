import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import type { ImportedTools } from "@/server/providers/provider";
import { importBuiltin } from "../builtins/import-builtin";
import { redactError, redactSecrets, redactText } from "../redaction/redaction";
import { importHttp } from "../plain-apis/import-http";
import { importApi, readApiAgain } from "./import-api";
import { accessAt, openLink, type ServiceAccess, type ServiceLink } from "./service-link";
import type { SourceInput } from "./source-fields";
import { noCredentialForProgram, stdioFieldNames, toStdioSource } from "./stdio-source";

export type ImportedService = ImportedTools & ServiceAccess;

/** Reads a service's tools from where `input` says, and stores nothing. What it leaves out comes from `current`. */
export async function importService(input: SourceInput, current?: ServiceAccess): Promise<ImportedService> {
  const strayField = input.kind !== "stdio" && stdioFieldNames.find((name) => input[name] !== undefined);
  if (strayField) throw invalidArgument(strayField, 'is only for the kind "stdio"');
  if (input.kind === "builtin") return importBuiltin(input, current);
  if (input.settings) throw invalidArgument("settings", "is only for built-in services");
  if (input.kind === "openapi") return importApi(input, current);
  if (input.kind === "http") return importHttp(input, current);
  const { spec, spec_url } = input;
  if (spec ?? spec_url) throw invalidArgument(spec ? "spec" : "spec_url", 'is only for the kind "openapi"');
  const access = input.kind === "stdio" ? programAccess(input, current) : serverAccess(input, current);
  const link = openLink(access);
  try {
    return { ...(await listTools(link)), ...access };
  } finally {
    await link.upstream.close?.();
  }
}

function serverAccess(input: SourceInput, current?: ServiceAccess): ServiceAccess {
  const url = input.url ?? (current?.source.kind === "mcp" ? current.source.url : undefined);
  if (!url) throw invalidArgument("url", "is required: the MCP server's address");
  return { source: { kind: "mcp", url: new URL(url).href }, ...accessAt(url, input, current) };
}

function programAccess(input: SourceInput, current?: ServiceAccess): ServiceAccess {
  if (input.url) throw invalidArgument("url", 'is not for the kind "stdio". A remote server has the kind "mcp"');
  if (input.auth) throw noCredentialForProgram();
  const before = current?.source.kind === "stdio" ? current.source : undefined;
  return { source: toStdioSource(input, before), allowPrivateNetwork: false };
}

/** What the service's source says now. */
export function readAgain(link: ServiceLink): Promise<ImportedTools> {
  return link.source.kind === "openapi" ? readApiAgain(link.source, link) : listTools(link);
}

async function listTools({ upstream, secrets }: ServiceLink): Promise<ImportedTools> {
  if (!upstream.listTools) throw new ToolgateError("CONFLICT", "This service has no list of tools to read again.");
  const listed = await upstream.listTools().catch((error: unknown) => {
    throw error instanceof ToolgateError ? redactError(error, secrets) : error;
  });
  // A server may describe a tool by its settings: "Queries postgresql://app:password@…".
  const mask = (text: string) => redactText(text, secrets);
  const tools = listed.tools.map((tool) => ({
    ...tool,
    description: mask(tool.description),
    inputSchema: maskAnnotations(tool.inputSchema, secrets) as JsonObject,
  }));
  return { ...listed, tools, warnings: listed.warnings.map(mask) };
}

const annotation = /^(description|title|default|examples?)$/;

/** Names and constraints stay, or the tool could no longer be called. */
function maskAnnotations(schema: Json, secrets: string[]): Json {
  if (secrets.length === 0) return schema;
  if (Array.isArray(schema)) return schema.map((item) => maskAnnotations(item, secrets));
  if (!isJsonObject(schema)) return schema;
  const masked = (key: string, value: Json) =>
    annotation.test(key) ? redactSecrets(value, secrets).value : maskAnnotations(value, secrets);
  return Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, masked(key, value)]));
}
