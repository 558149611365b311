import { digest } from "@/server/platform/crypto/tokens";
import type { Connection } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { toToolgateError } from "@/server/platform/unexpected-error";
import { isSameAccount, readAccount, type Account } from "@/server/providers/oauth/account";
import { TokenRefusal } from "@/server/providers/oauth/token-reply";
import { exchangeCode } from "@/server/providers/oauth/token-requests";
import type { CatalogService } from "../catalog/catalog";
import { originOf } from "../catalog/service-source";
import type { Core } from "../core";
import { callerOfSession } from "../identity/sessions";
import { contextFor } from "../operations/context";
import type { OperationContext, Origin } from "../operations/operation";
import { syncIfAwaiting } from "./after-connect";
import { revokeInBackground } from "./end-connections";
import { callbackPath, clientOf, readApp, settingsOf, tokenPlacesOf, type OauthApp } from "./oauth-app";
import { askWhose } from "./probe";
import { requireTarget } from "./reach";
import { factsOf, saveConnection } from "./save-connection";
import { openCredential } from "./sealed-access";
import { intentBinding, signInMinutes, startSignIn, type Intent } from "./start-sign-in";

export interface SignInOutcome {
  service?: string;
  connectionId?: string;
  /** In our own words: nothing from the address is repeated. */
  failure?: string;
}

const refused = (message: string) => new ToolgateError("CONFLICT", message);
const editedMeanwhile = () => refused("The service or its OAuth app was changed during the sign-in. Try again.");

/** Takes the provider's answer, once, from the session that asked. Never rejects. */
export async function finishSignIn(core: Core, origin: Origin, answer: URLSearchParams): Promise<SignInOutcome> {
  let service: string | undefined;
  try {
    const { context, intent } = await claim(core, origin, digest(answer.get("state") ?? ""));
    service = intent.wanted.service;
    return { service, connectionId: await connect(context, intent, answer) };
  } catch (error) {
    return { service, failure: toToolgateError(error).message };
  }
}

async function claim(core: Core, origin: Origin, stateHash: string) {
  const { sessionToken = "" } = origin;
  const unknown = refused(
    `This sign-in was used already, took over ${signInMinutes} minutes, or began in another browser or organization. Try again.`,
  );
  const caller = await callerOfSession(core, sessionToken);
  if (!caller) throw unknown;
  const context = contextFor(core, caller, origin, startSignIn);
  const where = { stateHash, memberId: caller.member.id, expiresAt: { gt: new Date() } };
  const pending = await context.rows.pendingSignIn.findUnique({ where });
  const intent = pending && (JSON.parse(core.keyring.open(pending.sealedIntent, intentBinding(stateHash))) as Intent);
  if (intent?.sessionHash !== digest(sessionToken)) throw unknown;
  if ((await context.rows.pendingSignIn.deleteMany({ where })).count === 0) throw unknown;
  return { context, intent };
}

function requireCode(answer: URLSearchParams, service: CatalogService, app: OauthApp | undefined): string {
  const { issuer, authorizeUrl = "" } = settingsOf(service.link.source, app);
  const [named, code, error] = [answer.get("iss"), answer.get("code"), answer.get("error")];
  // With no metadata the issuer's exact text is unknown, but it is where people sign in.
  const isRight = issuer ? named === issuer.issuer : URL.parse(named ?? "")?.origin === new URL(authorizeUrl).origin;
  if (named === null ? issuer?.sendsIssuer : !isRight)
    throw refused(
      "The answer came from another authorization server than the one that was asked. Nothing was connected.",
    );
  if (code && error === null) return code;
  throw refused(
    error === "access_denied"
      ? `The sign-in at ${service.displayName} was cancelled or denied. Nothing was connected.`
      : `${service.displayName} refused the sign-in. An admin can check its OAuth app and the scopes that it asks for.`,
  );
}

async function connect(context: OperationContext, intent: Intent, answer: URLSearchParams) {
  const { core, caller } = context;
  const { service } = await requireTarget(await factsOf(context), intent.wanted);
  const { source } = service.link;
  const requireClient = (app: OauthApp | undefined) => {
    const client = clientOf(source, app);
    if (
      client?.clientId !== intent.clientId ||
      tokenPlacesOf(client).join(" ") !== intent.tokenPlaces.join(" ") ||
      originOf(source) !== intent.origin
    )
      throw editedMeanwhile();
    return client;
  };
  const app = await readApp(context.rows, core.keyring, service.id);
  const client = requireClient(app);
  const grant = {
    code: requireCode(answer, service, app),
    redirect_uri: core.publicUrl + callbackPath,
    code_verifier: intent.verifier,
  };
  const { resolver } = await core.networks.homeOf(context.caller.organization.id);
  const { tokens, reply } = await exchangeCode(await resolver.resolveClient(client), grant).catch((error: unknown) => {
    if (!(error instanceof TokenRefusal)) throw error;
    throw refused(
      `${error.message} ${error.refused === "client" ? "An admin must check the OAuth app's client ID and secret." : "Try again."}`,
    );
  });
  tokens.scopes ??= intent.scopes.length > 0 ? intent.scopes : undefined;
  const credential = { type: "oauth", client, tokens } as const;
  const account = await readAccount(client, tokens, reply);
  const probed = await askWhose(service, credential);
  account.connectedAs = probed ?? account.connectedAs;

  const isSignedIn = (row: Connection) => openCredential(core.keyring, row, intent.origin)?.type === "oauth";
  const { row } = await saveConnection(context, intent.wanted, {
    ...{ credential, origin: intent.origin, ...account, isVerified: probed !== undefined },
    async replaces({ existing }, held, { rows }) {
      requireClient(await readApp(rows, core.keyring, service.id));
      if (existing) requireSameAccount(existing, account);
      return existing ?? held.find((one) => isSameAccount(one, account) && isSignedIn(one));
    },
  }).catch((error: unknown) => {
    // Without a name, it may be an account that is connected, whose other tokens could go with these.
    if (account.connectedAs)
      revokeInBackground(core, [
        { organizationId: caller.organization.id, serviceId: service.id, ...account, credential },
      ]);
    throw error;
  });
  // The account is connected either way, and the page says if the service still waits.
  await syncIfAwaiting(context, service, row.id);
  return row.id;
}

/** Whoever calls with a connection's id counts on whose account it is. */
function requireSameAccount(existing: Connection, account: Account): void {
  const isSame = isSameAccount(existing, account);
  if (isSame === true || (existing.connectedAs ?? existing.accountId) === null) return;
  const was = existing.connectedAs ?? "another account";
  throw refused(
    isSame === false
      ? `That connection is for ${was}, and you signed in as ${account.connectedAs ?? "someone else"}. Nothing changed. Sign in as ${was}, or add this as another account.`
      : `The provider didn't say whether that is ${was}. Nothing changed. Try again.`,
  );
}
