import { invalidArgument } from "@/server/platform/invalid-arguments";
import { quoted } from "@/server/platform/text";
import {
  displayAddress,
  parseAddress,
  secretsOfAddress,
  serversOf,
  tidyAddress,
  unwrapAddress,
} from "@/server/providers/connectors/address";
import type { DataPolicy } from "@/server/providers/connectors/connector";
import { connectorUpstream } from "@/server/providers/connectors/connector-upstream";
import { connectorKinds, isConnectorKind, type ConnectorKind } from "@/server/providers/connectors/kinds";
import { placeCredential, type HeldCredential } from "@/server/providers/credential";
import { isReference } from "@/server/providers/references/reference";

/** A database or other system that a connector reaches. */
export interface ConnectorSource {
  kind: ConnectorKind;
  /** With its password, so never to be shown. It may be a secret reference, or hold one. */
  url: string;
  policy: DataPolicy;
  caCertificate?: string;
}

export const isConnector = (source: { kind: string }): source is ConnectorSource => isConnectorKind(source.kind);

/** Nothing for a reference, or for a referenced value that is no address: its calls are told that. */
export function addressIn({ url }: Pick<ConnectorSource, "url">) {
  try {
    return isReference(url) ? undefined : parseAddress(unwrapAddress(url));
  } catch {
    return undefined;
  }
}

/** An address as it was pasted, in the one spelling that is kept. */
export function keptAddress(kind: ConnectorKind, pasted: string): string {
  const bare = unwrapAddress(pasted);
  return isReference(bare) ? bare : tidyAddress(kind, bare);
}

export function displayConnector(source: Pick<ConnectorSource, "url">): string {
  const address = addressIn(source);
  return address ? displayAddress(address) : isReference(source.url) ? source.url : "…";
}

export function originOfConnector(source: Pick<ConnectorSource, "kind" | "url">): string {
  const address = addressIn(source);
  if (!address) return displayConnector(source);
  // A database's schemes are spellings of one. Another kind's say whether it is encrypted.
  const scheme = source.kind === "postgresql" || source.kind === "mysql" ? source.kind : address.scheme;
  return `${scheme}://${serversOf(source.kind, address).join()}`;
}

export function requireAuthType(kind: ConnectorKind, type: string): void {
  const { title, auth } = connectorKinds[kind];
  if (!(auth as string[]).includes(type))
    throw invalidArgument("auth.type", `must be ${quoted(auth, " or ")} for ${title}`);
}

export function linkToConnector(source: ConnectorSource, allowPrivateNetwork: boolean, credential?: HeldCredential) {
  const { kind, url, policy, caCertificate } = source;
  const address = addressIn(source);
  return {
    upstream: connectorUpstream(kind, { address: url, policy, caCertificate, credential, allowPrivateNetwork }),
    secrets: [...placeCredential(credential).secrets, ...(address ? secretsOfAddress(address) : [])],
  };
}
