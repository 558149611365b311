import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import Provider, { errors } from "oidc-provider";
import { startLocalServer } from "./local-server";
import { startMcpUpstream, textResult, type FakeTool } from "./mcp-upstream";

const signingKey = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
const client = { client_id: "toolgate", client_secret: "planted-client-secret-0123456789" };
const scopes = ["openid", "email", "notes"];
const loginPage = `<!doctype html><html lang="en"><title>Local provider</title><link rel="icon" href="data:,">
<form><label>Account <input name="account"></label><button>Continue</button></form>`;

/**
 * A real authorization server on loopback. Any name signs in, as NAME@example.com, but "denied". Each refresh token
 * works once, and a second use ends its grant.
 */
export async function startOauthServer(gatewayUrl: string) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const settings = { accessTokenSeconds: 3600, resources: new Set<string>() };
  const provider = new Provider(issuer, {
    clients: [
      {
        ...client,
        redirect_uris: [`${gatewayUrl}/api/connections/callback`],
        grant_types: ["authorization_code", "refresh_token", "client_credentials"],
      },
    ],
    jwks: { keys: [signingKey] },
    cookies: { keys: ["for tests"] },
    pkce: { required: () => true },
    scopes: [...scopes, "offline_access"],
    claims: { email: ["email"] },
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      revocation: { enabled: true },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo(_context, resource) {
          if (!settings.resources.has(resource)) throw new errors.InvalidTarget();
          return { scope: "notes", accessTokenFormat: "opaque" };
        },
      },
    },
    issueRefreshToken: () => true,
    rotateRefreshToken: true,
    expiresWithSession: () => false,
    ttl: {
      ...{ AccessToken: () => settings.accessTokenSeconds, ClientCredentials: () => settings.accessTokenSeconds },
      ...{ Grant: 3600, IdToken: 600, Interaction: 600, RefreshToken: 3600, Session: 600 },
    },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, email: `${sub}@example.com` }) }),
  });

  /** The parameters of each request to the token endpoint, and what it was given. */
  const grants: { params: Record<string, string>; reply: Record<string, string> }[] = [];
  provider.use(async (context, next) => {
    await next();
    if (context.path === "/token")
      grants.push({ params: { ...context.oidc.body } as never, reply: context.body as never });
  });
  const serveProvider = provider.callback();

  server.on("request", async (request, response) => {
    const { pathname, searchParams } = new URL(request.url!, issuer);
    // With no session kept, each sign-in asks for the account.
    request.headers.cookie = request.headers.cookie?.replace(/\b_session[^;]*;? ?/g, "") ?? "";
    if (!pathname.startsWith("/interaction/")) return serveProvider(request, response);
    const accountId = searchParams.get("account");
    if (accountId === null) return void response.setHeader("content-type", "text/html").end(loginPage);
    if (accountId === "denied") return provider.interactionFinished(request, response, { error: "access_denied" });
    const { params } = await provider.interactionDetails(request, response);
    const grant = new provider.Grant({ accountId, clientId: String(params.client_id) });
    grant.addOIDCScope(String(params.scope));
    if (params.resource) grant.addResourceScope(String(params.resource), "notes");
    await provider.interactionFinished(request, response, {
      login: { accountId },
      consent: { grantId: await grant.save() },
    });
  });

  const rejected = new Set<string>();
  const issued = (name: string) => grants.flatMap(({ reply }) => reply[name] ?? []);
  return {
    issuer,
    settings,
    grants,
    /** The input of `set_oauth_app`, but for the service. */
    app: {
      ...{ ...client, scopes, allow_private_network: true },
      ...{ authorize_url: `${issuer}/auth`, token_url: `${issuer}/token` },
      ...{ revoke_url: `${issuer}/token/revocation`, userinfo_url: `${issuer}/me` },
    },
    clientCredentials: { type: "client_credentials", token_url: `${issuer}/token`, ...client },
    refreshCount: () => grants.filter(({ params }) => params.grant_type === "refresh_token").length,
    tokens: () => [...issued("access_token"), ...issued("refresh_token")],
    /** Ends the access tokens before their time, and leaves the refresh tokens. */
    rejectAccessTokens: () => issued("access_token").forEach((token) => rejected.add(token)),
    /** Whose working token an `Authorization` header holds. With `resource`, only one that was issued for it. */
    async accountOf(header = "", resource?: string) {
      const value = header.replace(/^Bearer /, "");
      if (!value || rejected.has(value)) return undefined;
      const token = await provider.AccessToken.find(value);
      if (!token) return (await provider.ClientCredentials.find(value))?.clientId;
      return token.isExpired || (resource && token.aud !== resource) ? undefined : `${token.accountId}@example.com`;
    },
    stop: async () => server.close().closeAllConnections(),
  };
}

export type OauthServer = Awaited<ReturnType<typeof startOauthServer>>;

/**
 * An MCP server that wants that server's tokens, and names its resource as a bare origin. `whoami` answers whose token
 * it got, and `save` is a write. `toolsOf` gives the tools that only one account sees.
 */
export async function startProtectedMcp(oauth: OauthServer, toolsOf: (account: string) => string[] = () => []) {
  const whoami: FakeTool["run"] = async (_args, { headers }) =>
    textResult(JSON.stringify({ account: await oauth.accountOf(headers.authorization) }));
  const common: FakeTool[] = [
    { name: "whoami", description: "Say who is signed in.", readOnly: true, run: whoami },
    { name: "save" },
  ];
  const inner = await startMcpUpstream({ tools: common, unknownSessionStatus: 404 });
  const metadata = { resource: "", authorization_servers: [oauth.issuer], scopes_supported: scopes };

  const front = await startLocalServer(async ({ method, url, headers, body }, response) => {
    if (url === "/metadata")
      return response.setHeader("content-type", "application/json").end(JSON.stringify(metadata));
    const account = await oauth.accountOf(headers.authorization, metadata.resource);
    if (!account)
      return response
        .writeHead(401, { "www-authenticate": `Bearer resource_metadata="${metadata.resource}/metadata"` })
        .end();
    const passed = Object.entries(headers).filter(([name]) => /^(authorization|mcp-.*|content-type)$/.test(name));
    const reply = await fetch(inner.url, { method, headers: passed as [string, string][], body: body || undefined });
    const more = toolsOf(account).map((name) => `${JSON.stringify({ name, inputSchema: { type: "object" } })},`);
    const text = (await reply.text()).replace('"tools":[', `"tools":[${more.join("")}`);
    const session = reply.headers.get("mcp-session-id");
    response
      .writeHead(reply.status, { "content-type": "application/json", ...(session && { "mcp-session-id": session }) })
      .end(text);
  });
  metadata.resource = front.origin;
  oauth.settings.resources.add(front.origin);
  return {
    ...inner,
    url: `${front.origin}/mcp`,
    origin: front.origin,
    metadata,
    tools: common,
    stop: async () => void (await Promise.all([front.stop(), inner.stop()])),
  };
}
