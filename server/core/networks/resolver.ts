import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { mapLeaves, type Json } from "@/server/platform/json";
import type { Endpoint } from "@/server/platform/outbound/host-rules";
import { kindOfAddress } from "@/server/providers/connectors/address";
import { connectorKinds, isConnectorKind } from "@/server/providers/connectors/kinds";
import type { GivenCredential, HeldCredential } from "@/server/providers/credential";
import type { OauthClient } from "@/server/providers/oauth/oauth-client";
import { requireAllowed, type Allowance } from "@/server/providers/references/prefixes";
import { inAddress, inValue, inVariable, type Reference } from "@/server/providers/references/reference";
import { unresolved, type SecretStores } from "@/server/providers/references/secret-stores";
import type { ServiceAccess } from "../catalog/service-link";
import type { ServiceKind } from "../catalog/service-source";
import { addressIn } from "../connectors/connector-source";

/** Every place in a service that a reference can stand in. */
export interface SecretParts {
  /** Says how `url` is read. */
  kind?: ServiceKind;
  url?: string;
  env?: Record<string, string>;
  credential?: GivenCredential | HeldCredential;
}

export function partsOf({ source, credential }: Pick<ServiceAccess, "source" | "credential">) {
  return source.kind === "stdio" ? { env: source.env } : { kind: source.kind, url: source.url, credential };
}

function substitute<Parts extends SecretParts>(parts: Parts, secretOf: (reference: Reference) => string): Parts {
  const { url, env, credential } = parts;
  const fill = (value: object, how: typeof inValue) =>
    mapLeaves(value as Json, (leaf) => (typeof leaf === "string" ? how(leaf, secretOf) : leaf));
  // Tokens are their provider's word, which must not get to name a secret.
  const fillCredential = (one: NonNullable<SecretParts["credential"]>) =>
    one.type === "oauth" ? one : "client" in one ? { ...one, client: fill(one.client, inValue) } : fill(one, inValue);
  return {
    ...parts,
    ...(url && { url: inAddress(url, secretOf) }),
    ...(env && { env: fill(env, inVariable) }),
    ...(credential && { credential: fillCredential(credential) }),
  };
}

function referencesIn(parts: SecretParts): Reference[] {
  const found: Reference[] = [];
  substitute(parts, (reference) => String(found.push(reference)));
  return found;
}

export const holdsReference = (parts: SecretParts) => referencesIn(parts).length > 0;

export const storedAsField = z
  .enum(["reference", "value"])
  .optional()
  .describe("How its secret is kept, if it has one.");

export function storedAs(parts: SecretParts): z.output<typeof storedAsField> {
  if (holdsReference(parts)) return "reference";
  const { credential, env = {}, url = "" } = parts;
  return credential || Object.keys(env).length > 0 || addressIn({ url })?.password ? "value" : undefined;
}

/** As its client will read it: to a connector, the host of `https://a/@b` is `b`. */
function endpointsAt(url: string, kind: ServiceKind | undefined = kindOfAddress(url)): Endpoint[] {
  const webPort = { http: 80, https: 443 }[/^https?(?=:)/i.exec(url)?.[0].toLowerCase() ?? ""];
  const unknown = [{ host: "" }];
  if (!kind || !isConnectorKind(kind)) {
    const web = URL.parse(url);
    return web && webPort ? [{ host: web.hostname, port: Number(web.port) || webPort }] : unknown;
  }
  const address = addressIn({ url });
  // Some drivers let an option name another host.
  const elsewhere = [...new URLSearchParams(address?.query)].filter(([name]) => /host|proxy|endpoint/i.test(name));
  if (!address || elsewhere.length > 0) return unknown;
  return address.hosts.map(({ host, port = connectorKinds[kind].port ?? webPort }) => ({ host, port }));
}

/** Where the secrets go. A client's goes to its token endpoint, and the token that it earns to the service. */
function destinationsOf({ kind, url, credential }: SecretParts): Endpoint[] {
  const tokenUrl =
    credential?.type === "client_credentials" &&
    ("client" in credential ? credential.client.tokenUrl : credential.token_url);
  return [...(url ? endpointsAt(url, kind) : []), ...(tokenUrl ? endpointsAt(tokenUrl) : [])];
}

/** An OAuth app's secret goes to its token endpoint, and to the one that revokes. */
export function partsOfClient({ clientSecret = "", tokenUrl, revokeUrl }: OauthClient) {
  const client = { client_id: "", client_secret: clientSecret, token_url: tokenUrl, client_auth: "form" } as const;
  return {
    url: URL.parse(revokeUrl ?? tokenUrl)?.origin,
    credential: { type: "client_credentials", ...client },
  } as const;
}

export interface Resolved<Parts> {
  filled: Parts;
  secrets: string[];
  /** When the oldest of them was read, on the clock of `performance.now()`. */
  at: number;
}

/** The one place where references become secrets: in the gateway for one organization, or in a data-plane agent. */
export class Resolver {
  constructor(
    readonly stores: SecretStores,
    private readonly allowance: Allowance,
  ) {}

  /** Refuses what can be told to be forbidden without reading anything. */
  check(parts: SecretParts): void {
    const blank = substitute(parts, () => "secret");
    const isPlaced = parts.env !== undefined || (blank.url !== undefined && blank.url !== "secret");
    for (const reference of referencesIn(parts))
      requireAllowed(this.allowance, reference, isPlaced ? destinationsOf(blank) : undefined);
  }

  /** For one request. The client that is stored keeps its reference. */
  async resolveClient(client: OauthClient): Promise<OauthClient> {
    const { filled } = await this.resolve(partsOfClient(client));
    return { ...client, clientSecret: client.clientSecret && filled.credential.client_secret };
  }

  async resolve<Parts extends SecretParts>(parts: Parts, maxAgeMs = this.stores.cacheMs): Promise<Resolved<Parts>> {
    this.check(parts);
    const references = referencesIn(parts);
    const read = await Promise.all(references.map((reference) => this.stores.read(reference, maxAgeMs)));
    // A secret that came from a file often keeps its last line end.
    const secrets = read.map(({ secret }) => secret.replace(/\r?\n$/, ""));
    const secretOf = ({ text }: Reference) => secrets[references.findIndex((one) => one.text === text)] ?? "";
    const filled = substitute(parts, secretOf);
    for (const reference of references) requireAllowed(this.allowance, reference, destinationsOf(filled));
    const { credential } = parts;
    const isSentAsIs = credential?.type !== "basic" && credential?.type !== "client_credentials";
    for (const reference of isSentAsIs ? referencesIn({ credential }) : [])
      if (!/^[\x20-\x7e]+$/.test(secretOf(reference)))
        throw unresolved(reference, "its value is not one line of ASCII text, as a header needs");
    const masked = referencesIn(withoutUserNames(parts)).map(secretOf);
    return { filled, secrets: masked, at: Math.min(...read.map(({ at }) => at)) };
  }
}

/** A name such as `app` is no secret, and would be masked wherever a result names its schema. A key is, by its link. */
function withoutUserNames({ url, env, credential }: SecretParts): SecretParts {
  return {
    ...{ env, url: url?.replace(/(?<=^[^/]*:\/\/)\$\{[^}]*\}(?=:)/, "") },
    credential: credential?.type === "basic" && credential.password ? { ...credential, username: "" } : credential,
  };
}

/** A rejection may quote the user name, cut or whole. Any secret could be put in that place, to be read from there. */
export function withoutQuotedName(error: unknown, parts: SecretParts): unknown {
  if (!(error instanceof ToolgateError) || error.code !== "AUTH_EXPIRED") return error;
  if (referencesIn(withoutUserNames(parts)).length === referencesIn(parts).length) return error;
  const { sent, upstream_status } = error.details;
  const message = "The service rejected the login. Its answer is left out, since the user name is a secret reference.";
  return new ToolgateError(error.code, message, { sent, upstream_status }, error);
}
