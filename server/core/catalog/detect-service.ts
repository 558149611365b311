import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { deadlineIn, type OutboundReply } from "@/server/platform/outbound/exchange";
import { kindOfAddress, requireNoJdbc, unwrapAddress } from "@/server/providers/connectors/address";
import { displayUrl } from "../connections/addresses";
import { requestDocument } from "./fetch-document";
import { importApi } from "./import-api";
import { importService, type ImportedService } from "./import-service";
import { requireAddressFits, type SourceInput } from "./source-fields";

type Pasted = Omit<SourceInput, "kind">;

// Where FastAPI, Springdoc, ASP.NET, NestJS and others publish a description.
const usualPlaces = [
  ...["openapi.json", "openapi.yaml", "openapi.yml", "swagger.json", "swagger.yaml"],
  ...["v3/api-docs", "v2/api-docs", "api-docs", "api-json", "swagger/v1/swagger.json", ".well-known/openapi.json"],
];
const searchSeconds = 30;

/** Imports what an admin gave without naming its kind. */
export async function detectService(input: Pasted): Promise<ImportedService> {
  if (input.command) return importService({ ...input, kind: "stdio" });
  if (input.spec !== undefined || input.spec_url) return importService({ ...input, kind: "openapi" });
  const system = kindOfAddress(input.url ?? "");
  if (system) return importService({ ...input, kind: system });
  requireNoJdbc(unwrapAddress(input.url ?? ""));
  requireAddressFits(input);
  if (input.access_policy) return importService({ ...input, kind: "http" });
  const { url, allow_private_network: allowPrivateNetwork = false } = input;
  if (!url) throw invalidArgument("url", "is required, or else a document's text as `spec`");
  const importAt = (spec_url: string, { body }: OutboundReply) =>
    importApi({ ...input, kind: "openapi", url: undefined, spec_url }, undefined, body);

  input.report?.({ stage: "detecting" });
  const isUsualPath = /\/(mcp|sse)\/?$/.test(new URL(url).pathname);
  const tryMcp = async () => {
    const found = await importService({ ...input, kind: "mcp" }).catch(keepFailure);
    if (found instanceof ToolgateError || isUsualPath || !found.security?.isRequired || found.app) return found;
    // Any API may answer 401.
    return new ToolgateError("AUTH_REQUIRED", 'It needs a credential. Give `auth`, or the kind "mcp" if it is one.');
  };
  // An MCP server may hold a GET open without a word.
  let asMcp = isUsualPath ? await tryMcp() : undefined;
  if (asMcp && !(asMcp instanceof ToolgateError)) return asMcp;

  // Without the credential: a document's host is often not the API's.
  const reply = await requestDocument({ url, allowPrivateNetwork });
  if (isDescription(reply)) return importAt(url, reply);

  asMcp ??= await tryMcp();
  if (!(asMcp instanceof ToolgateError)) return asMcp;

  const deadline = deadlineIn(searchSeconds);
  for (const place of placesNear(url)) {
    const found = await requestDocument({ url: place, allowPrivateNetwork }, undefined, deadline).catch(keepFailure);
    if (!(found instanceof ToolgateError) && isDescription(found)) return importAt(place, found);
    if (performance.now() > deadline.at) break;
  }
  const message =
    `${displayUrl(new URL(url))} is no API description (HTTP ${reply.status}), and has none at a usual place such as ` +
    `/openapi.json. As an MCP server it failed: ${asMcp.message} For an API with no description, give the kind "http".`;
  throw new ToolgateError("INVALID_ARGUMENTS", message, { suggested_kind: "http", mcp_error: asMcp.code });
}

function keepFailure(error: unknown): ToolgateError {
  if (error instanceof ToolgateError) return error;
  throw error;
}

/** Under the address, beside it, and at its origin. */
function placesNear(address: string): Set<string> {
  const { origin, pathname } = new URL(address);
  const folders = [pathname.replace(/\/?$/, "/"), pathname.replace(/[^/]*\/?$/, "") || "/", "/"];
  return new Set(folders.flatMap((folder) => usualPlaces.map((place) => origin + folder + place)));
}

const versionField = /^(openapi|swagger)["']?\s*:[^\w{[]*\d/;

/** By its version field, without parsing it: a malformed description must still be told its fault. */
function isDescription({ status, body }: OutboundReply): boolean {
  // Without their zero bytes, UTF-16's letters are ASCII's.
  const textAt = (at: number) => body.toString("latin1", at, at + 100).replaceAll("\0", "");
  if (status !== 200 || /^[^\w{#"-]*</.test(textAt(0))) return false;
  const words = ["openapi", "swagger"].flatMap((word) => [Buffer.from(word), Buffer.from(word, "utf16le")]);
  return words.some((word) => {
    let at = -1;
    for (let tries = 0; tries < 10_000 && (at = body.indexOf(word, at + 1)) >= 0; tries++)
      if (versionField.test(textAt(at))) return true;
    return false;
  });
}
