import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { limits, megabyte } from "@/server/platform/limits";
import { checkAddress } from "@/server/platform/outbound/address-guard";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import type { Credential } from "@/server/providers/credential";
import type { ImportedTools } from "@/server/providers/provider";
import { signedUrl } from "@/server/providers/signed-url";
import { displayUrl, secretsOf, targetOf } from "../connections/addresses";
import { redactError } from "../execution/redaction";
import { accessAt, type ServiceAccess } from "./service-link";
import type { ServiceSource } from "./service-source";
import type { SourceInput } from "./source-fields";

type ApiSource = Extract<ServiceSource, { kind: "openapi" }>;
type DocumentPlace = NonNullable<ApiSource["document"]>;

export async function importApi(input: SourceInput, current?: ServiceAccess): Promise<ImportedTools & ServiceAccess> {
  const before = current?.source.kind === "openapi" ? current.source : undefined;
  if (input.spec !== undefined && input.spec_url)
    throw invalidArgument("spec_url", "can't be given together with `spec`");
  const givenUrl = input.url ?? (before?.isUrlGiven ? before.url : undefined);
  const document = input.spec === undefined ? placeOfDocument(input, before, current) : undefined;
  const knownUrl = givenUrl ?? before?.url;
  const text = document
    ? await fetchDocument(document, knownUrl, knownUrl ? accessAt(knownUrl, input, current).credential : undefined)
    : (input.spec ?? "");

  const { baseUrl, ...imported } = await readDocument(text, document, givenUrl);
  const url = new URL(baseUrl);
  if (url.username || url.password) {
    const problem = "is required: the document's server address holds a user name or password, which belong in `auth`";
    throw invalidArgument("url", problem);
  }
  const access = accessAt(baseUrl, input, current);
  if (!(await checkAddress(url, access.allowPrivateNetwork)))
    imported.warnings.push(`The host ${url.hostname} does not resolve now. Calls will fail until it does.`);
  return {
    ...imported,
    ...access,
    source: { kind: "openapi", url: url.href, isUrlGiven: Boolean(givenUrl), document },
  };
}

/** A refresh never moves a service: whoever can edit its document must not get to say where its calls go. */
export async function readApiAgain(source: ApiSource, { credential }: ServiceAccess): Promise<ImportedTools> {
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

async function readDocument(text: string, place: DocumentPlace | undefined, baseUrlOverride: string | undefined) {
  if (Buffer.byteLength(text) > limits.apiDescriptionBytes) {
    const message = `The API description is over the limit of ${limits.apiDescriptionBytes / megabyte} MB.`;
    throw new ToolgateError("TOO_LARGE", message);
  }
  const { importOpenApi } = await import("@/server/providers/openapi/import-openapi");
  return importOpenApi({ text, documentUrl: place?.url, baseUrlOverride });
}

/** The credential is the API's. It goes to the document's host only if that is known to be the same. */
async function fetchDocument(place: DocumentPlace, apiUrl?: string, credential?: Credential): Promise<string> {
  const url = new URL(place.url);
  const isApiHost = apiUrl !== undefined && new URL(apiUrl).origin === url.origin;
  const target = targetOf(url, place.allowPrivateNetwork, isApiHost ? credential : undefined);
  try {
    const reply = await target.http.send({
      url: signedUrl(target),
      method: "GET",
      headers: {},
      secretHeaders: target.credential.headers,
      deadline: deadlineIn(limits.defaultTimeoutSeconds),
    });
    if (reply.status === 200) return new TextDecoder().decode(reply.body);
    const message = `The document at ${displayUrl(url)} can't be fetched: HTTP ${reply.status}.`;
    throw new ToolgateError("UPSTREAM_ERROR", message, { upstream_status: reply.status });
  } catch (error) {
    throw error instanceof ToolgateError ? redactError(error, secretsOf(target)) : error;
  } finally {
    void target.http.close();
  }
}
