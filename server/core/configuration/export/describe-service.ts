import { isDeepStrictEqual } from "node:util";
import type { Json } from "@/server/platform/json";
import type { GivenCredential, HeldCredential } from "@/server/providers/credential";
import { editPolicy } from "@/server/providers/http/access-policy";
import { isReference } from "@/server/providers/references/reference";
import { looksRandom } from "@/server/providers/secret-values";
import { providerOf } from "../../builtins/builtin-source";
import type { CatalogService } from "../../catalog/catalog";
import type { ServiceSource } from "../../catalog/service-source";
import { displayUrl } from "../../connections/addresses";
import { displayArguments, hiddenMark } from "../../connections/program-secrets";
import type { Audience } from "../../connections/shapes";
import { displayConnector, isConnector } from "../../connectors/connector-source";
import { serviceDefaults } from "../file-schema";
import { unfilledMark, type Hider } from "../file/placeholders";
import { ifAny, unless } from "./defaults";

/** Where a service is, in the file's words and with its secrets. */
export interface Place {
  url?: string;
  spec_url?: string;
  command?: string;
  args?: string[];
  cwd?: string;
  env?: Record<string, string>;
  settings?: Record<string, string>;
  ca_certificate?: string;
  network_agent?: string;
  /** `url` is a connector's. */
  isSystem?: true;
}

export const placeOf = (source: ServiceSource): Place => ({
  ...addressFieldsOf(source),
  network_agent: source.networkAgent,
});

function addressFieldsOf(source: ServiceSource): Place {
  if (source.kind === "stdio")
    return { command: source.command, args: ifAny(source.args), cwd: source.cwd, env: ifAny(source.env) };
  if (isConnector(source)) return { url: source.url, ca_certificate: source.caCertificate, isSystem: true };
  return {
    url: source.url,
    spec_url: source.kind === "openapi" && source.document ? new URL(source.document.url).href : undefined,
    settings: source.kind === "builtin" ? ifAny(source.settings) : undefined,
  };
}

/** It was created without a secret of its address or its program. */
export const isUnfilled = (place: Place) => JSON.stringify(place).includes(unfilledMark);

/** Hides what `displayUrl` does and a key that stands alone in the query, and keeps the spelling of the rest. */
function shownUrl(text: string): string {
  const url = new URL(text);
  const { search, hash } = url;
  url.search = "";
  const query = search
    .replace(/=[^&]+/g, `=${hiddenMark}`)
    .replace(/(?<=^\?|&)[^=&]+(?==?(&|$))/g, (word) => (looksRandom(word) ? hiddenMark : word));
  return displayUrl(url) + query + (hash && `#${hiddenMark}`);
}

const mapValues = (record: Record<string, string>, valueOf: (key: string) => string) =>
  Object.fromEntries(
    Object.keys(record)
      .sort()
      .map((key) => [key, valueOf(key)]),
  );

/** A reference is no secret, and belongs in the file. */
const hideSecret = (value: string, name: string, field: string, hider: Hider) =>
  isReference(value) ? value : hider.placeholder(name, field);

export function hidePlace(
  { url, spec_url, command, args, cwd, env, settings, ca_certificate, isSystem }: Place,
  name: string,
  hider: Hider,
): Place {
  return {
    url: url && hider.template(isSystem ? displayConnector({ url }) : shownUrl(url), name, "url_secret"),
    spec_url: spec_url && hider.template(shownUrl(spec_url), name, "spec_url_secret"),
    command,
    args: args && displayArguments(args).map((arg) => hider.template(arg, name, "argument")),
    cwd,
    env: env && mapValues(env, (key) => hideSecret(env[key] ?? "", name, key, hider)),
    settings,
    ca_certificate,
  };
}

/** As it was given. A sign-in never was, and can't be given again. */
export function authOf(credential: HeldCredential | undefined): GivenCredential | undefined {
  if (credential?.type === "oauth") return undefined;
  if (credential?.type !== "client_credentials") return credential;
  const { type, scope, client } = credential;
  return {
    ...{ type, token_url: client.tokenUrl, client_id: client.clientId, client_secret: client.clientSecret ?? "" },
    ...(scope !== undefined && { scope }),
    client_auth: client.clientAuth,
  };
}

const openAuthFields = /^(type|in|name|scope|client_auth)$/;

export function hideAuth(auth: GivenCredential, name: string, hider: Hider): Record<string, Json> {
  const hide = (field: string, value: string | Record<string, string>) => {
    if (typeof value !== "string")
      return mapValues(value, (header) => hideSecret(value[header] ?? "", name, header, hider));
    if (field === "token_url") return hider.template(shownUrl(value), name, "token_url_secret");
    return openAuthFields.test(field) ? value : hideSecret(value, name, field, hider);
  };
  return Object.fromEntries(
    Object.entries<string | Record<string, string>>(auth).map(([field, value]) => [field, hide(field, value)]),
  );
}

export const describeAudience = ({ kind }: CatalogService, audience: Audience | undefined) =>
  unless(audience, serviceDefaults(kind === "builtin").auth_audience);

/** A service's entry, but for its credential and its tools. */
export function describeService(service: CatalogService, refreshMinutes: number | null | undefined, hider: Hider) {
  const { name, kind, link } = service;
  const [usual, provider] = [serviceDefaults(kind === "builtin"), providerOf(link.source)];
  const place = placeOf(link.source);
  const policy =
    link.source.kind === "http" ? link.source.policy : isConnector(link.source) ? ifAny(link.source.policy) : undefined;
  return {
    kind: unless(kind, "builtin"),
    display_name: unless(service.displayName, provider?.displayName ?? name),
    description: service.description,
    ...hidePlace({ ...place, url: unless(place.url, provider && new URL(provider.baseUrl).href) }, name, hider),
    network_agent: place.network_agent,
    access_policy: isDeepStrictEqual(policy, editPolicy()) ? undefined : policy,
    allow_private_network: unless(link.allowPrivateNetwork, false),
    connection_rule: unless(service.connectionRule, "either"),
    default_access: unless(service.defaultAccess, usual.default_access),
    enabled: unless(service.enabled, true),
    accept_changes: unless(service.acceptsChanges, usual.accept_changes),
    refresh_minutes: unless(refreshMinutes, usual.refresh_minutes),
  };
}
