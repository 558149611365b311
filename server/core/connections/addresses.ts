import { unescape } from "node:querystring";
import { checkAddress } from "@/server/platform/outbound/address-guard";
import { OutboundClient } from "@/server/platform/outbound/outbound-client";
import { placeCredential, type HeldCredential } from "@/server/providers/credential";
import type { UpstreamTarget } from "@/server/providers/provider";
import { looksRandom, secretsIn } from "@/server/providers/secret-values";

export function targetOf(
  url: URL,
  allowPrivateNetwork: boolean,
  credential: HeldCredential | undefined,
): UpstreamTarget {
  return {
    url,
    http: new OutboundClient({ origin: url.origin, allowPrivateNetwork }),
    credential: placeCredential(credential),
  };
}

/** Where a service is. */
export interface Place {
  url: string;
  allowPrivateNetwork: boolean;
  /** The operator is the one who asks. */
  isVouched: boolean;
}

export const originAt = (url: string | undefined) => url && new URL(url).origin;

/** A private service's authorization server may be private too: at the same origin, or on the operator's word. */
export function sharesMark({ url, allowPrivateNetwork, isVouched }: Place, otherUrl: string): boolean {
  return allowPrivateNetwork && (isVouched || originAt(otherUrl) === originAt(url));
}

/** Throws for an address that is not allowed. */
export async function warnIfUnresolved(url: URL, allowPrivateNetwork: boolean): Promise<string[]> {
  const resolves = await checkAddress(url, allowPrivateNetwork);
  return resolves ? [] : [`The host ${url.hostname} does not resolve now. Calls will fail until it does.`];
}

export const secretsOf = ({ url, credential }: UpstreamTarget) => [...credential.secrets, ...secretsInAddress(url)];

/** Hosted servers often hand out an address with the key in its path or query. */
export function secretsInAddress(url: URL): string[] {
  const inPath = url.pathname.split("/").filter(isSecretSegment);
  const inQuery = [...url.searchParams].flatMap(([name, value]) =>
    isLoneSecret(name, value) ? [name] : secretsIn(name, value),
  );
  return [...inPath, ...inPath.map((segment) => unescape(segment)), ...inQuery];
}

const isSecretSegment = (segment: string) => looksRandom(unescape(segment));
const isLoneSecret = (name: string, value: string) => !value && looksRandom(name);

/** The address as admins and change records see it. */
export function displayUrl(url: URL): string {
  const path = url.pathname.replace(/[^/]+/g, (segment) => (isSecretSegment(segment) ? "…" : segment));
  const query = [...url.searchParams].map(([name, value]) => (isLoneSecret(name, value) ? "…" : `${name}=…`)).join("&");
  return `${url.origin}${path}${query && `?${query}`}`;
}
