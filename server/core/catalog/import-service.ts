import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { limits, megabyte } from "@/server/platform/limits";
import { checkAddress } from "@/server/platform/outbound/address-guard";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import type { Credential } from "@/server/providers/credential";
import { importMcp } from "@/server/providers/mcp/import-mcp";
import type { ImportedTools, UpstreamTarget } from "@/server/providers/provider";
import { signedUrl } from "@/server/providers/signed-url";
import { displayUrl, secretsOf, targetOf } from "../connections/sealed-access";
import { redactError } from "../execution/redaction";
import type { ServiceKind } from "./catalog";

export interface ServiceSource {
  kind: ServiceKind;
  url?: string;
  spec?: string;
  spec_url?: string;
  auth?: Credential;
  allow_private_network: boolean;
}

export type ImportedService = ImportedTools & { url: URL };

/** Reads a service's tools from where it is described. It stores nothing. */
export function importService(source: ServiceSource): Promise<ImportedService> {
  return source.kind === "mcp" ? fromMcpServer(source) : fromOpenApi(source);
}

async function fromMcpServer({
  url,
  spec,
  spec_url,
  auth,
  allow_private_network,
}: ServiceSource): Promise<ImportedService> {
  if (spec ?? spec_url) throw invalidArgument(spec ? "spec" : "spec_url", 'is only for the kind "openapi"');
  if (!url) throw invalidArgument("url", "is required: the MCP server's address");
  const target = targetOf(new URL(url), allow_private_network, auth);
  return { ...(await reaching(target, importMcp)), url: target.url };
}

async function fromOpenApi(source: ServiceSource): Promise<ImportedService> {
  const { spec, spec_url } = source;
  if (spec !== undefined && spec_url) throw invalidArgument("spec_url", "can't be given together with `spec`");
  const text = spec_url ? await fetchDescription(new URL(spec_url), source) : spec;
  if (text === undefined)
    throw invalidArgument("spec", "is required: the document's text, or else its address as `spec_url`");
  if (Buffer.byteLength(text) > limits.apiDescriptionBytes) {
    throw new ToolgateError(
      "TOO_LARGE",
      `The API description is over the limit of ${limits.apiDescriptionBytes / megabyte} MB.`,
    );
  }
  const { importOpenApi } = await import("@/server/providers/openapi/import-openapi");
  const { baseUrl, ...imported } = await importOpenApi({ text, documentUrl: spec_url, baseUrlOverride: source.url });
  const url = new URL(baseUrl);
  if (url.username || url.password) {
    throw invalidArgument(
      "url",
      "is required: the document's server address holds a user name or password, which belong in `auth`",
    );
  }
  if (!(await checkAddress(url, source.allow_private_network))) {
    imported.warnings.push(`The host ${url.hostname} does not resolve now. Calls will fail until it does.`);
  }
  return { ...imported, url };
}

function fetchDescription(url: URL, source: ServiceSource): Promise<string> {
  // The credential is the API's. It goes to the document's host only if that is known to be the same.
  const auth = source.url && new URL(source.url).origin === url.origin ? source.auth : undefined;
  return reaching(targetOf(url, source.allow_private_network, auth), async (target) => {
    const deadline = deadlineIn(limits.defaultTimeoutSeconds);
    const reply = await target.http.send({
      url: signedUrl(target),
      method: "GET",
      headers: {},
      secretHeaders: target.credential.headers,
      deadline,
    });
    if (reply.status === 200) return new TextDecoder().decode(reply.body);
    const message = `The document at ${displayUrl(url)} can't be fetched: HTTP ${reply.status}.`;
    throw new ToolgateError("UPSTREAM_ERROR", message, { upstream_status: reply.status });
  });
}

async function reaching<T>(target: UpstreamTarget, read: (target: UpstreamTarget) => Promise<T>): Promise<T> {
  try {
    return await read(target);
  } catch (error) {
    throw error instanceof ToolgateError ? redactError(error, secretsOf(target)) : error;
  } finally {
    void target.http.close();
  }
}
