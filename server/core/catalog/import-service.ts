import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import type { ImportedTools } from "@/server/providers/provider";
import { redactError } from "../execution/redaction";
import { importHttp } from "../plain-apis/import-http";
import { importApi, readApiAgain } from "./import-api";
import { accessAt, openLink, type ServiceAccess, type ServiceLink } from "./service-link";
import type { SourceInput } from "./source-fields";

export type ImportedService = ImportedTools & ServiceAccess;

/** Reads a service's tools from where `input` says, and stores nothing. What it leaves out comes from `current`. */
export async function importService(input: SourceInput, current?: ServiceAccess): Promise<ImportedService> {
  if (input.kind === "openapi") return importApi(input, current);
  if (input.kind === "http") return importHttp(input, current);
  const { spec, spec_url, url = current?.source.url } = input;
  if (spec ?? spec_url) throw invalidArgument(spec ? "spec" : "spec_url", 'is only for the kind "openapi"');
  if (!url) throw invalidArgument("url", "is required: the MCP server's address");
  const access = { source: { kind: "mcp", url: new URL(url).href } as const, ...accessAt(url, input, current) };
  const link = openLink(access);
  try {
    return { ...(await listTools(link)), ...access };
  } finally {
    await link.upstream.close?.();
  }
}

/** What the service's source says now. */
export function readAgain(link: ServiceLink): Promise<ImportedTools> {
  return link.source.kind === "openapi" ? readApiAgain(link.source, link) : listTools(link);
}

async function listTools({ upstream, secrets }: ServiceLink): Promise<ImportedTools> {
  if (!upstream.listTools) throw new ToolgateError("CONFLICT", "This service has no list of tools to read again.");
  return upstream.listTools().catch((error: unknown) => {
    throw error instanceof ToolgateError ? redactError(error, secrets) : error;
  });
}
