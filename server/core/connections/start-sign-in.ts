import * as oauth from "oauth4webapi";
import { z } from "zod";
import { digest } from "@/server/platform/crypto/tokens";
import { ToolgateError } from "@/server/platform/errors";
import { registerClient } from "@/server/providers/oauth/discovery";
import type { CatalogService } from "../catalog/catalog";
import { originOf } from "../catalog/service-source";
import { lineField } from "../operations/fields";
import { adds, defineOperation, type OperationContext } from "../operations/operation";
import { newState } from "../sso/loopback-return";
import { discoverApp, requireUnedited, storeDiscovered } from "./discover-app";
import {
  callbackPath,
  clientOf,
  profileOf,
  readApp,
  settingsOf,
  takesSignIn,
  tokenPlacesOf,
  writeApp,
  type OauthApp,
} from "./oauth-app";
import { requireTarget, type Wanted } from "./reach";
import { factsOf } from "./save-connection";
import { openCredential } from "./sealed-access";
import { targetFields } from "./store-credential";

export const signInMinutes = 10;
const maxPendingEach = 20;

/** What a sign-in is for, and what must still be so when it comes back. */
export interface Intent {
  wanted: Wanted;
  sessionHash: string;
  verifier?: string;
  scopes: string[];
  origin: string;
  /** Where the member was told that the tokens would go. */
  tokenPlaces: string[];
  clientId: string;
}

export const intentBinding = (stateHash: string) => `sign-in ${stateHash}`;

export const scopesField = z
  .array(lineField(500).regex(/^[^\s,]+$/, "must be one scope, with no space or comma"))
  .max(200);

/** An MCP server's app, found and registered on first need. */
async function readyApp(context: OperationContext, service: CatalogService): Promise<OauthApp | undefined> {
  const { core, caller, rows } = context;
  const { source, allowPrivateNetwork } = service.link;
  const organizationId = caller.organization.id;
  const read = () => readApp(rows, core.keyring, service.id);
  if (!takesSignIn(source)) return undefined;
  if (source.kind !== "mcp") return read();
  const write = (step: Parameters<typeof context.change>[1]) =>
    context.change(["connections"], async (guarded) => {
      await requireUnedited(guarded, service);
      await step(guarded);
    });
  if (!(await read())) {
    const found = await discoverApp({ url: source.url, allowPrivateNetwork, isVouched: caller.member.isOperator });
    if (!found) return undefined;
    await write(async (guarded) => {
      if (!(await readApp(guarded.rows, core.keyring, service.id)))
        await storeDiscovered(guarded, { core, organizationId }, service, found);
    });
  }

  const [app, redirectUrl] = [await read(), core.publicUrl + callbackPath];
  const { registration } = app ?? {};
  const isOutdated =
    registration && (registration.redirectUrl !== redirectUrl || Date.now() >= (registration.expiresAt ?? Infinity));
  if (!app?.discovered?.registerUrl || (app.clientId && !isOutdated)) return app;
  const client = await registerClient(app.discovered, app.allowPrivateNetwork, redirectUrl);
  await write(async ({ rows, record }) => {
    // Another member's sign-in, or an admin, came first.
    if (JSON.stringify(await readApp(rows, core.keyring, service.id)) !== JSON.stringify(app)) return;
    await writeApp(rows, core.keyring, { organizationId, serviceId: service.id }, { ...app, ...client });
    record({
      type: "oauth_app",
      targetId: service.id,
      after: { service: service.name, client_id: client.clientId, is_registered: true },
    });
  });
  return read();
}

function noApp({ name, link: { source } }: CatalogService, app: OauthApp | undefined): ToolgateError {
  const message = !takesSignIn(source)
    ? `\`${name}\` has no sign-in.`
    : source.kind === "mcp" && !app
      ? `\`${name}\` offers no sign-in. Connect it with a key, or have an admin set an OAuth app for it.`
      : `\`${name}\` has no OAuth app yet. An admin must set one up first.`;
  return new ToolgateError("CONFLICT", message, { reason: "needs_app" });
}

export const startSignIn = defineOperation({
  name: "start_sign_in",
  description:
    "Begin an OAuth sign-in at a service's provider. It can be finished only in the browser session that began it.",
  input: z.strictObject({
    ...targetFields,
    scopes: scopesField.default([]).describe("To ask for, beside the app's."),
    host: lineField(300).optional().describe("The name and port under which the browser has this page."),
  }),
  output: z.object({ url: z.string().describe("Where to send the browser.") }),
  scope: "tasks:create",
  action: null,
  annotations: { ...adds, openWorldHint: true },
  async run(context, { scopes: more, host, ...wanted }) {
    const { core, caller, rows } = context;
    const { service, existing } = await requireTarget(await factsOf(context), wanted);
    const { source } = service.link;
    const held = existing && openCredential(core.keyring, existing, originOf(source));
    if (existing?.isServiceAuth || (held && held.type !== "oauth"))
      throw new ToolgateError(
        "CONFLICT",
        "That connection has a pasted credential. Replace that, or sign in as a new connection.",
      );
    const app = await readyApp(context, service);
    const [client, settings, profile] = [clientOf(source, app), settingsOf(source, app), profileOf(source)];
    if (!client || !settings.authorizeUrl) throw noApp(service, app);

    const state = newState(core, host);
    const verifier = profile?.pkce === false ? undefined : oauth.generateRandomCodeVerifier();
    // Asking for more must lose nothing that was granted.
    const granted = more.length > 0 ? (held?.tokens.scopes ?? []) : [];
    const scopes = [...new Set([...settings.scopes, ...granted, ...more])];
    const url = new URL(settings.authorizeUrl);
    const parameters = {
      ...profile?.authorizeParameters,
      ...{ response_type: "code", client_id: client.clientId, redirect_uri: core.publicUrl + callbackPath, state },
      [profile?.scopeParameter ?? "scope"]: scopes.join(profile?.scopeSeparator ?? " "),
      ...(verifier && {
        code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
        code_challenge_method: "S256",
      }),
      // OpenID providers ignore that scope without it.
      ...(!profile && scopes.includes("offline_access") && { prompt: "consent" }),
      resource: client.resource,
    };
    for (const [name, value] of Object.entries(parameters)) if (value) url.searchParams.set(name, value);

    const [tokenPlaces, { clientId }] = [tokenPlacesOf(client), client];
    const sessionHash = digest(context.origin.sessionToken ?? "");
    const intent: Intent = { wanted, sessionHash, verifier, scopes, origin: originOf(source), tokenPlaces, clientId };
    const [stateHash, memberId] = [digest(state), caller.member.id];
    const oldest = await rows.pendingSignIn.findMany({
      where: { memberId },
      orderBy: { expiresAt: "desc" },
      skip: maxPendingEach - 1,
    });
    await rows.pendingSignIn.deleteMany({
      where: { OR: [{ expiresAt: { lt: new Date() } }, { stateHash: { in: oldest.map((one) => one.stateHash) } }] },
    });
    await rows.pendingSignIn.create({
      data: {
        ...{ stateHash, memberId, organizationId: caller.organization.id },
        sealedIntent: core.keyring.seal(JSON.stringify(intent), intentBinding(stateHash)),
        expiresAt: new Date(Date.now() + signInMinutes * 60_000),
      },
    });
    return { url: url.href };
  },
});
