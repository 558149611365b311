import type { ServerResponse } from "node:http";
import OAuth2Server, { type AuthorizationCodeModel } from "@node-oauth/oauth2-server";
import { parseScopes } from "@/server/core/apps/app-scopes";
import type { AppClient } from "@/server/core/apps/client-metadata";
import { findClient, unknownClient } from "@/server/core/apps/clients";
import { sealRequest, type ConsentRequest, type FailedRequest } from "@/server/core/apps/consent-request";
import { answerUrl, matchesRedirect, placeOf, type ReturnAddress } from "@/server/core/apps/redirect-uris";
import { refusal } from "@/server/core/apps/refusal";
import { shorten } from "@/server/platform/text";
import { sendJson } from "../http/messages";
import { requireOwnResource } from "./addresses";
import { required, toOAuthFailure, toParameters, type OAuthExchange, type Parameters } from "./messages";

/** Checks a client's request, and sends the browser on to the consent page, which signs the person in. */
export async function serveAuthorize(exchange: OAuthExchange, response: ServerResponse, query: string): Promise<void> {
  const { core, request, issuer, address } = exchange;
  const redirect = (location: string) => void response.writeHead(302, { location, "cache-control": "no-store" }).end();
  const showPage = (shown: ConsentRequest | FailedRequest) =>
    redirect(`${issuer}/authorize?request=${sealRequest(core.keyring, shown)}`);

  let back: ReturnAddress | undefined;
  try {
    const { parameters, resources } = toParameters(new URLSearchParams(query));
    const client = await findClient(core, required(parameters, "client_id"), address);
    if (!client) throw unknownClient();
    back = { redirectUri: chooseRedirect(client, parameters.redirect_uri), state: parameters.state, issuer };
    const codeChallenge = await checkRequest(client, { ...parameters, redirect_uri: back.redirectUri });
    requireOwnResource(core, issuer, resources);
    const scopes = parseScopes(parameters.scope);
    showPage({ ...back, clientId: client.id, clientName: client.name, scopes, codeChallenge });
  } catch (thrown) {
    const { status, body, headers } = toOAuthFailure(thrown);
    const returnUrl = back && answerUrl(back, body);
    const isPerson = request.headers.accept?.includes("text/html");
    // Anyone can register a site, so sending people there unasked would let our address disguise any link (RFC 9700).
    if (returnUrl && !(isPerson && placeOf(returnUrl).kind === "web")) redirect(returnUrl);
    else if (isPerson) showPage({ problem: body.error_description, returnUrl });
    else sendJson(response, status === 401 ? 400 : status, body, headers);
  }
}

function chooseRedirect({ redirectUris }: AppClient, given: string | undefined): string {
  const uri = given ?? (redirectUris.length === 1 ? redirectUris[0] : undefined);
  if (!uri) throw refusal("invalid_request", "`redirect_uri` is required.");
  if (redirectUris.some((registered) => matchesRedirect(registered, uri))) return uri;
  throw refusal("invalid_request", `The app has not registered the redirect address \`${shorten(uri, 200)}\`.`);
}

/** Takes the request through the library up to its code, which has to wait for consent. Answers the PKCE challenge. */
async function checkRequest({ id }: AppClient, query: Parameters): Promise<string> {
  const model: Pick<AuthorizationCodeModel, "getClient" | "saveAuthorizationCode"> = {
    getClient: () => Promise.resolve({ id, grants: ["authorization_code"], redirectUris: [query.redirect_uri ?? ""] }),
    saveAuthorizationCode: (code, client, user) => Promise.resolve({ ...code, client, user }),
  };
  const { codeChallenge = "" } = await new OAuth2Server({ model: model as AuthorizationCodeModel }).authorize(
    new OAuth2Server.Request({ method: "GET", headers: {}, query }),
    new OAuth2Server.Response(),
    { authenticateHandler: { handle: () => ({}) }, allowEmptyState: true, requirePKCE: true },
  );
  // With no method, a challenge is a plain one (RFC 7636), which the library would take for a hash.
  if (!query.code_challenge_method) throw refusal("invalid_request", "`code_challenge_method` must be S256.");
  if (/^[\w-]{43}$/.test(codeChallenge)) return codeChallenge;
  throw refusal("invalid_request", "`code_challenge` must be a SHA-256 hash in base64url, with no padding.");
}
