import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import Provider from "oidc-provider";

const signingKey = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
const client = { client_id: "toolgate", client_secret: "the test client's secret" };
const loginPage = `<!doctype html><title>Local provider</title><link rel="icon" href="data:,">
<form><label>Subject <input name="subject"></label><button>Continue</button></form>`;

/** A real OpenID provider on loopback. Its login form takes a subject of `users`; any other is denied. */
export async function startIdentityProvider(gatewayUrl: string, { claimsInIdToken = false } = {}) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const users = new Map<string, object>();
  const provider = new Provider(issuer, {
    clients: [{ ...client, redirect_uris: [`${gatewayUrl}/api/sso/callback`] }],
    jwks: { keys: [signingKey] },
    cookies: { keys: ["for tests"] },
    pkce: { required: () => true },
    claims: { email: ["email", "email_verified"], profile: ["name", "groups", "hasgroups"] },
    conformIdTokenClaims: !claimsInIdToken,
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ ...users.get(sub), sub }) }),
  });
  const serveProvider = provider.callback();

  server.on("request", async (request, response) => {
    const { pathname, searchParams } = new URL(request.url!, issuer);
    if (!pathname.startsWith("/interaction/")) return serveProvider(request, response);
    const accountId = searchParams.get("subject");
    if (accountId === null) return void response.setHeader("content-type", "text/html").end(loginPage);
    if (!users.has(accountId)) return provider.interactionFinished(request, response, { error: "access_denied" });
    const grant = new provider.Grant({ accountId, clientId: client.client_id });
    grant.addOIDCScope("openid email profile");
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  });

  return {
    issuer,
    /** Each subject's claims. */
    users,
    /** The input of `add_sso_provider`. */
    registration: { name: "Local provider", issuer, ...client, allow_private_network: true },
    stop: async () => server.close().closeAllConnections(),
  };
}
