import type { Keyring } from "@/server/platform/crypto/keyring";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import type { OauthProfile } from "@/server/providers/builtin/oauth-profile";
import type { Discovered, Registration } from "@/server/providers/oauth/discovery";
import type { OauthClient } from "@/server/providers/oauth/oauth-client";
import { providerOf } from "../builtins/builtin-source";
import type { ServiceSource } from "../catalog/service-source";
import { isConnector } from "../connectors/connector-source";
import { unseal } from "./sealed-access";
import type { SignInState } from "./shapes";

export const callbackPath = "/api/connections/callback";

export const endpointNames = ["authorizeUrl", "tokenUrl", "revokeUrl", "userinfoUrl"] as const;
type Endpoints = Partial<Record<(typeof endpointNames)[number], string>>;

/** How people sign in at one service. Endpoints and scopes are here only where an admin gave them. Stored sealed. */
export interface OauthApp extends Endpoints, Partial<Registration> {
  scopes?: string[];
  /** For the origin of its token endpoint. */
  allowPrivateNetwork: boolean;
  discovered?: Discovered;
}

const bindingOf = (serviceId: string) => `oauth app ${serviceId}`;

export function openApp(keyring: Keyring, row: { serviceId: string; sealedApp: string } | null): OauthApp | undefined {
  const text = row && unseal(keyring, row.sealedApp, bindingOf(row.serviceId));
  return text ? (JSON.parse(text) as OauthApp) : undefined;
}

export async function readApp(rows: ScopedTransaction, keyring: Keyring, serviceId: string) {
  return openApp(keyring, await rows.oauthApp.findUnique({ where: { serviceId } }));
}

export async function writeApp(
  rows: ScopedTransaction,
  keyring: Keyring,
  owner: { organizationId: string; serviceId: string },
  app: OauthApp | undefined,
): Promise<void> {
  const { serviceId } = owner;
  await rows.oauthApp.deleteMany({ where: { serviceId } });
  if (app)
    await rows.oauthApp.create({
      data: { ...owner, sealedApp: keyring.seal(JSON.stringify(app), bindingOf(serviceId)) },
    });
}

export const profileOf = (source: ServiceSource): OauthProfile | undefined =>
  source.networkAgent ? undefined : providerOf(source)?.auth?.oauth;

export function takesSignIn(source: ServiceSource): boolean {
  // A sign-in would have the gateway itself ask a server that only the agent may.
  if (source.networkAgent || isConnector(source)) return false;
  return source.kind === "builtin" ? profileOf(source) !== undefined : source.kind !== "stdio";
}

/** What an admin gave, over what the provider's data or the server itself says. */
export function settingsOf(source: ServiceSource, app: OauthApp | undefined) {
  const profile = profileOf(source);
  const usual: Endpoints | undefined = profile ? { ...profile, revokeUrl: profile.revoke?.url } : app?.discovered;
  const tokenUrl = app?.tokenUrl ?? usual?.tokenUrl;
  // Tokens from another server must not be shown to the usual one.
  const home = tokenUrl === usual?.tokenUrl ? usual : undefined;
  const defaultScopes = profile?.scopes ?? app?.discovered?.scopes ?? [];
  const takesForm = app?.discovered?.authMethods.includes("client_secret_post");
  return {
    authorizeUrl: app?.authorizeUrl ?? usual?.authorizeUrl,
    tokenUrl,
    revokeUrl: app?.revokeUrl ?? home?.revokeUrl,
    userinfoUrl: app?.userinfoUrl ?? home?.userinfoUrl,
    /** The server that must be the one to answer. */
    issuer: home && app?.discovered,
    scopes: app?.scopes ?? defaultScopes,
    defaultScopes,
    clientAuth: app?.clientAuth ?? profile?.clientAuth ?? (takesForm ? "form" : "basic"),
  };
}

/** The addresses that get to see a member's tokens, beside the service's own. */
export function tokenPlacesOf({ tokenUrl, revokeUrl, userinfoUrl }: Endpoints): string[] {
  return [tokenUrl, revokeUrl, userinfoUrl].filter((url) => url !== undefined);
}

export function clientOf(source: ServiceSource, app: OauthApp | undefined): OauthClient | undefined {
  const { tokenUrl, revokeUrl, userinfoUrl, clientAuth } = settingsOf(source, app);
  if (!app?.clientId || !tokenUrl) return undefined;
  const headers = providerOf(source)?.headers;
  const { clientId, clientSecret, allowPrivateNetwork } = app;
  const { tokenBody, tokenUnder, accountIn, revoke } = profileOf(source) ?? {};
  return {
    ...{ tokenUrl, revokeUrl, userinfoUrl, clientId, clientSecret, clientAuth, allowPrivateNetwork },
    ...{
      tokenBody,
      tokenUnder,
      accountIn,
      revokeStyle: revoke,
      headers: typeof headers === "object" ? headers : undefined,
      resource: app.discovered?.resource,
    },
  };
}

/** A connection keeps the client that it was made with, so no later edit can send its tokens elsewhere. */
export function withCurrentSecret(client: OauthClient, source: ServiceSource, app: OauthApp | undefined): OauthClient {
  const current = clientOf(source, app);
  const isSame = current?.clientId === client.clientId && current.tokenUrl === client.tokenUrl;
  return isSame ? { ...client, clientSecret: current.clientSecret, clientAuth: current.clientAuth } : client;
}

export function signInStateOf(source: ServiceSource, app: OauthApp | undefined): SignInState {
  if (!takesSignIn(source)) return "none";
  if (app?.clientId ?? app?.discovered?.registerUrl) return "ready";
  if (app ?? profileOf(source)) return "needs_app";
  return source.kind === "mcp" ? "untried" : "none";
}
