import { unescape } from "node:querystring";
import type { Keyring } from "@/server/platform/crypto/keyring";
import { newId } from "@/server/platform/ids";
import { OutboundClient } from "@/server/platform/outbound/outbound-client";
import { placeCredential, type Credential } from "@/server/providers/credential";
import type { UpstreamTarget } from "@/server/providers/provider";
import { looksRandom, secretsIn } from "@/server/providers/secret-values";

// How a service is reached: its address and its credential, both sealed to their rows.

export function sealUrl(keyring: Keyring, serviceId: string, url: URL): string {
  return keyring.seal(url.href, `service ${serviceId}`);
}

export function openUrl(keyring: Keyring, service: { id: string; sealedUrl: string }): URL {
  return new URL(keyring.open(service.sealedUrl, `service ${service.id}`));
}

// With the origin in the binding, a credential can't be opened for any other.
const bindingOf = (connectionId: string, url: URL) => `connection ${connectionId} ${url.origin}`;

export function sealCredential(keyring: Keyring, credential: Credential, url: URL, id = newId()) {
  return { id, sealedCredential: keyring.seal(JSON.stringify(credential), bindingOf(id, url)) };
}

export function openCredential(
  keyring: Keyring,
  connection: { id: string; sealedCredential: string },
  url: URL,
): Credential {
  return JSON.parse(keyring.open(connection.sealedCredential, bindingOf(connection.id, url))) as Credential;
}

export function targetOf(url: URL, allowPrivateNetwork: boolean, credential: Credential | undefined): UpstreamTarget {
  return {
    url,
    http: new OutboundClient({ origin: url.origin, allowPrivateNetwork }),
    credential: placeCredential(credential),
  };
}

/** Hosted servers often hand out an address with the key in its path or query. */
export function secretsOf({ url, credential }: UpstreamTarget): string[] {
  const inPath = url.pathname.split("/").filter(isSecretSegment);
  const inQuery = [...url.searchParams].flatMap(([name, value]) => secretsIn(name, value));
  return [...credential.secrets, ...inPath, ...inPath.map((segment) => unescape(segment)), ...inQuery];
}

const isSecretSegment = (segment: string) => looksRandom(unescape(segment));

/** The address as admins and change records see it. */
export function displayUrl(url: URL): string {
  const path = url.pathname.replace(/[^/]+/g, (segment) => (isSecretSegment(segment) ? "…" : segment));
  const query = [...url.searchParams.keys()].map((name) => `${name}=…`).join("&");
  return `${url.origin}${path}${query && `?${query}`}`;
}
