import { ToolgateError } from "@/server/platform/errors";
import type { GivenCredential, HeldCredential } from "@/server/providers/credential";
import { detectService } from "../catalog/detect-service";
import { readApiAgain, type ApiSource } from "../catalog/import-api";
import { importService, maskListing, type ImportedService } from "../catalog/import-service";
import { accessAt, type ServiceAccess } from "../catalog/service-link";
import type { ServiceSource } from "../catalog/service-source";
import { requireAddressFits, type SourceInput } from "../catalog/source-fields";
import { isConnector, keptAddress } from "../connectors/connector-source";
import { redactError } from "../redaction/redaction";
import { holdsReference, partsOf, withoutQuotedName, type Resolver, type SecretParts } from "./resolver";

/** With no kind, that is detected. */
export type ImportInput = Omit<SourceInput, "kind"> & Partial<Pick<SourceInput, "kind">>;

export function importDirectly({ kind, ...input }: ImportInput, current?: ServiceAccess): Promise<ImportedService> {
  return kind ? importService({ ...input, kind }, current) : detectService(input);
}

export const placeAt = (source: ServiceSource, url: string) => (isConnector(source) ? { ...source, url } : url);

/** What an import would reach its service with: what it is given, or else what the service has. */
export function partsFor(input: ImportInput, current?: ServiceAccess) {
  // Before anything takes it for a URL.
  requireAddressFits(input.kind ? input : {});
  const stored = current && partsOf(current);
  const url = input.url ?? stored?.url;
  const kept = !input.auth && current && url ? accessAt(placeAt(current.source, url), {}, current) : undefined;
  return { kind: input.kind, url, env: input.env ?? stored?.env, credential: input.auth ?? kept?.credential };
}

const sendsCredential = ({ kind, isUnread, spec }: ImportInput) =>
  !isUnread && spec === undefined && kind !== "http" && kind !== "builtin";

const maskedBy = (secrets: string[], parts: SecretParts) => (thrown: unknown) => {
  const error = withoutQuotedName(thrown, parts);
  throw error instanceof ToolgateError ? redactError(error, secrets) : error;
};

/** Imports with the references resolved. What it answers holds them again, and no credential. */
export async function importResolved(resolver: Resolver, input: ImportInput, current?: ServiceAccess) {
  const parts = partsFor(input, current);
  resolver.check(parts);
  const isRead = sendsCredential(input) && (parts.url ?? parts.env) !== undefined;
  const { filled, secrets } = await resolver.resolve(isRead ? parts : { kind: parts.kind, url: parts.url });
  const { url, env = parts.env, credential } = filled as Partial<typeof parts>;
  const isSamePlace = current && partsOf(current).url === parts.url;
  const place = current?.source.kind === "stdio" ? { env } : isSamePlace && { url };
  const resolvedInput = {
    ...{ ...input, url: input.url && url, env: input.env && env },
    auth: input.auth && (credential as GivenCredential | undefined),
  };
  const resolvedCurrent = current && {
    ...{ ...current, source: { ...current.source, ...place } as ServiceSource },
    credential: input.auth ? undefined : (credential as HeldCredential | undefined),
  };
  const read = await importDirectly(resolvedInput, resolvedCurrent).catch(maskedBy(secrets, parts));
  // Only a server describes its tools by its settings.
  const imported = ["mcp", "stdio"].includes(read.source.kind) ? await maskListing(read, secrets) : read;
  return { listing: { ...imported, source: withReferences(imported.source, parts), credential: undefined }, secrets };
}

function withReferences(source: ServiceSource, { url = "", env = {} }: SecretParts): ServiceSource {
  if (source.kind === "stdio") return { ...source, env };
  if (!isConnector(source) || !holdsReference({ url })) return source;
  return { ...source, url: keptAddress(source.kind, url) };
}

export async function rereadResolved(resolver: Resolver, source: ApiSource, credential?: HeldCredential) {
  const parts = { url: source.url, credential };
  const { filled, secrets } = await resolver.resolve(parts);
  return { listing: await readApiAgain(source, filled.credential).catch(maskedBy(secrets, parts)), secrets };
}
