import { LRUCache } from "lru-cache";
import * as oidc from "openid-client";
import type { Keyring } from "@/server/platform/crypto/keyring";
import type { SsoProvider } from "@/server/platform/database/generated/sqlite/client";
import { messageOf, ToolgateError, toolgateErrorIn } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { guardedFetch } from "@/server/providers/oauth/guarded-fetch";

export const callbackPath = "/api/sso/callback";
export const discoveryPath = "/.well-known/openid-configuration";
export const secretBinding = (providerId: string) => `sso provider ${providerId}`;

type Address = Pick<SsoProvider, "issuer" | "allowPrivateNetwork">;

function extensionsFor({ allowPrivateNetwork }: Address): ((configuration: oidc.Configuration) => void)[] {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- the library marks it so that it stands out
  return [oidc.enableNonRepudiationChecks, ...(allowPrivateNetwork ? [oidc.allowInsecureRequests] : [])];
}

const withoutFinalSlash = (url: string) => url.replace(/\/$/, "");

/** Reads and checks the provider's description of itself. */
export async function discover(provider: Address): Promise<oidc.ServerMetadata> {
  const url = new URL(withoutFinalSlash(provider.issuer) + discoveryPath);
  const unusable = (why: string) => new ToolgateError("UPSTREAM_ERROR", `${url.href} ${why}`);
  if (url.protocol === "http:" && !provider.allowPrivateNetwork)
    throw invalidArgument("issuer", "must use https, unless a private network is allowed");
  const options = {
    [oidc.customFetch]: guardedFetch(provider.issuer, provider.allowPrivateNetwork),
    execute: extensionsFor(provider),
  };
  const discovered = await oidc.discovery(url, "discovery", undefined, undefined, options).catch((error: unknown) => {
    throw toolgateErrorIn(error) ?? unusable(`is no OpenID configuration: ${describe(error)}. Check the issuer.`);
  });
  const metadata = discovered.serverMetadata();
  if (withoutFinalSlash(metadata.issuer) !== withoutFinalSlash(provider.issuer))
    throw unusable(`names another issuer, ${metadata.issuer}. Use the provider's own, for one tenant.`);
  for (const name of ["authorization_endpoint", "token_endpoint", "jwks_uri"] as const) {
    const protocol = URL.parse(metadata[name] ?? "")?.protocol;
    if (protocol !== "https:" && protocol !== url.protocol) throw unusable(`has no usable \`${name}\`.`);
  }
  return metadata;
}

// Keyed by the whole row, so an edit on any replica takes effect at once.
const configurations = new LRUCache<string, oidc.Configuration>({ max: 100, ttl: 5 * 60_000 });

export async function configurationOf(keyring: Keyring, provider: SsoProvider): Promise<oidc.Configuration> {
  const key = JSON.stringify(provider);
  const known = configurations.get(key);
  if (known) return known;
  const metadata = await discover(provider);
  const takesSecretInBody = metadata.token_endpoint_auth_methods_supported?.includes("client_secret_post");
  const authenticate = takesSecretInBody ? oidc.ClientSecretPost : oidc.ClientSecretBasic;
  const secret = keyring.open(provider.sealedClientSecret, secretBinding(provider.id));
  const configuration = new oidc.Configuration(metadata, provider.clientId, undefined, authenticate(secret));
  configuration[oidc.customFetch] = guardedFetch(provider.issuer, provider.allowPrivateNetwork);
  for (const enable of extensionsFor(provider)) enable(configuration);
  configurations.set(key, configuration);
  return configuration;
}

function describe(error: unknown): string {
  if (error instanceof oidc.ResponseBodyError) return `it answered \`${error.error}\``;
  if (error instanceof oidc.WWWAuthenticateChallengeError) return `it answered HTTP ${error.status}`;
  const cause = error instanceof Error ? error.cause : undefined;
  if (cause instanceof Response) return `${messageOf(error)} (HTTP ${cause.status})`;
  return messageOf(cause instanceof Error ? cause : error);
}

export function signInFailure({ name }: SsoProvider, error: unknown): ToolgateError {
  // This one is read from the address, so none of its words are repeated.
  if (error instanceof oidc.AuthorizationResponseError) {
    const advice =
      error.error === "access_denied"
        ? "If you didn't cancel it, ask its admin for access to Toolgate."
        : "Ask the operator to check the client and its scopes.";
    return new ToolgateError("UNAUTHENTICATED", `${name} refused the sign-in. ${advice}`);
  }
  const message = `The sign-in through ${name} failed: ${describe(error)}. Try again, or ask the operator to check its client ID and secret.`;
  return toolgateErrorIn(error) ?? new ToolgateError("UPSTREAM_ERROR", message);
}
