import * as oidc from "openid-client";
import type { SsoProvider } from "@/server/platform/database/generated/sqlite/client";
import type { Core } from "../core";
import { readPerson, type Claims, type Person } from "./claims";
import { callbackPath, configurationOf, signInFailure } from "./provider-client";

/** What ties a provider's answer to the browser that asked for it. */
export interface Checks {
  state: string;
  nonce: string;
  verifier: string;
}

export const redirectUriOf = ({ publicUrl }: Core) => publicUrl + callbackPath;

export async function beginAuthorization(core: Core, provider: SsoProvider, state: string) {
  const checks: Checks = { state, nonce: oidc.randomNonce(), verifier: oidc.randomPKCECodeVerifier() };
  const url = oidc.buildAuthorizationUrl(await configurationOf(core.keyring, provider), {
    redirect_uri: redirectUriOf(core),
    scope: provider.scopes,
    state,
    nonce: checks.nonce,
    code_challenge: await oidc.calculatePKCECodeChallenge(checks.verifier),
    code_challenge_method: "S256",
  });
  return { url, checks };
}

/** `query` is what the provider sent the browser back with. */
export async function finishAuthorization(
  core: Core,
  provider: SsoProvider,
  { state, nonce, verifier }: Checks,
  query: string,
): Promise<Person> {
  const configuration = await configurationOf(core.keyring, provider);
  try {
    const tokens = await oidc.authorizationCodeGrant(configuration, new URL(`${redirectUriOf(core)}?${query}`), {
      expectedState: state,
      expectedNonce: nonce,
      pkceCodeVerifier: verifier,
    });
    // Expecting a nonce makes the library insist on an ID token.
    const idToken = tokens.claims() as oidc.IDToken;
    const sources: Claims[] = [idToken];
    const isWhole = ["email", "email_verified", provider.groupsClaim].every((claim) => claim in idToken);
    if (!isWhole && configuration.serverMetadata().userinfo_endpoint)
      sources.push(await oidc.fetchUserInfo(configuration, tokens.access_token, idToken.sub));
    return readPerson(provider, idToken.sub, sources);
  } catch (error) {
    throw signInFailure(provider, error);
  }
}
