import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { limits } from "@/server/platform/limits";
import type { HeldCredential } from "@/server/providers/credential";
import type { ImportedTools } from "@/server/providers/provider";
import { displayUrl, warnIfUnresolved } from "../connections/addresses";
import { documentTooLarge, fetchDocument, type DocumentPlace } from "./fetch-document";
import type { ReportProgress } from "./import-progress";
import { accessAt, type ServiceAccess } from "./service-link";
import type { ServiceSource } from "./service-source";
import type { SourceInput } from "./source-fields";

export type ApiSource = Extract<ServiceSource, { kind: "openapi" }>;

/** `fetched` is the document at `spec_url`, for a caller that has it already. */
export async function importApi(
  input: SourceInput,
  current?: ServiceAccess,
  fetched?: Buffer,
): Promise<ImportedTools & ServiceAccess> {
  const before = current?.source.kind === "openapi" ? current.source : undefined;
  if (input.spec !== undefined && input.spec_url)
    throw invalidArgument("spec_url", "can't be given together with `spec`");
  const givenUrl = input.url ?? (before?.isUrlGiven ? before.url : undefined);
  const document = input.spec === undefined ? placeOfDocument(input, before, current) : undefined;
  const knownUrl = givenUrl ?? before?.url;
  const credential = knownUrl ? accessAt(knownUrl, input, current).credential : undefined;
  const text = document ? (fetched ?? (await fetchDocument(document, knownUrl, credential))) : (input.spec ?? "");

  const { baseUrl, ...imported } = await readDocument(text, document, givenUrl, input.report);
  const url = new URL(baseUrl);
  if (url.username || url.password) {
    const problem = "is required: the document's server address holds a user name or password, which belong in `auth`";
    throw invalidArgument("url", problem);
  }
  const access = accessAt(baseUrl, input, current);
  imported.warnings.push(...(await warnIfUnresolved(url, access.allowPrivateNetwork)));
  return {
    ...imported,
    ...access,
    source: { kind: "openapi", url: url.href, isUrlGiven: Boolean(givenUrl), document },
  };
}

/** Where an API is, for one whose document is not at hand. */
export async function placeApi(input: SourceInput, current?: ServiceAccess): Promise<ImportedTools & ServiceAccess> {
  const before = current?.source.kind === "openapi" ? current.source : undefined;
  const { url = before?.url } = input;
  if (!url) throw invalidArgument("url", "is required: the API's base URL");
  const document = input.spec_url ? placeOfDocument(input, before, current) : undefined;
  const access = accessAt(url, input, current);
  return {
    ...access,
    source: { kind: "openapi", url: new URL(url).href, isUrlGiven: true, document },
    tools: [],
    warnings: await warnIfUnresolved(new URL(url), access.allowPrivateNetwork),
  };
}

/** A refresh never moves a service: whoever can edit its document must not get to say where its calls go. */
export async function readApiAgain(source: ApiSource, credential?: HeldCredential): Promise<ImportedTools> {
  const { url, document, isUrlGiven } = source;
  if (!document)
    throw new ToolgateError("CONFLICT", "This service's document was pasted. Give the new one to reimport_service.");
  const text = await fetchDocument(document, url, credential);
  const { baseUrl, ...imported } = await readDocument(text, document, isUrlGiven ? url : undefined);
  const named = new URL(baseUrl);
  if (named.href !== url)
    imported.warnings.push(
      `The document now names the server ${displayUrl(named)}. Import it again to send calls there.`,
    );
  return imported;
}

function placeOfDocument(input: SourceInput, before?: ApiSource, current?: ServiceAccess): DocumentPlace {
  const url = input.spec_url ?? before?.document?.url;
  if (!url) throw invalidArgument("spec", "is required: the document's text, or else its address as `spec_url`");
  const known = before?.document && new URL(before.document.url).origin === new URL(url).origin;
  const wasAllowed = known ? before.document?.allowPrivateNetwork : accessAt(url, input, current).allowPrivateNetwork;
  return { url, allowPrivateNetwork: input.allow_private_network ?? wasAllowed ?? false };
}

async function readDocument(
  text: string | Uint8Array,
  place: DocumentPlace | undefined,
  baseUrlOverride: string | undefined,
  report?: ReportProgress,
) {
  if (Buffer.byteLength(text) > limits.apiDescriptionBytes) throw documentTooLarge();
  report?.({ stage: "reading" });
  const { importOpenApi } = await import("@/server/providers/openapi/import-openapi");
  const source = { text, documentUrl: place?.url, baseUrlOverride };
  return importOpenApi(source, undefined, (done, total) => report?.({ stage: "reading", done, total }));
}
