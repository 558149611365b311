import type { IncomingMessage, ServerResponse } from "node:http";
import { OAuthError } from "@modelcontextprotocol/server";
import { registerClient } from "@/server/core/apps/clients";
import { revokeToken } from "@/server/core/apps/revoke-token";
import type { Core } from "@/server/core/core";
import { ToolgateError } from "@/server/platform/errors";
import { throttleVisitor } from "../dashboard/throttle-visitor";
import { methodNotAllowed, sendJson } from "../http/messages";
import { addressOf } from "../http/sender";
import { afterWrongSecret, throttle } from "../http/throttles";
import { issuerFor, oauthPaths } from "./addresses";
import { serveAuthorize } from "./authorize";
import { answerDevicePoll, answerDeviceStart } from "./device";
import { readJson, readParameters, required, sendOAuthFailure, type OAuthExchange } from "./messages";
import { resourceMetadata, serverMetadata } from "./metadata";
import { answerTokenRequest } from "./token";

type Answer = (exchange: OAuthExchange, query: string) => object | Promise<object>;

const endpoints = new Map<string, { method: string; answer: Answer; status?: number }>();
const get = (path: string, answer: Answer) => endpoints.set(path, { method: "GET", answer });
const post = (path: string, answer: Answer, status?: number) => endpoints.set(path, { method: "POST", answer, status });

// Some clients look only at the root, and others only under the resource's path.
for (const suffix of ["", "/mcp", "/mcp/"]) {
  get(oauthPaths.serverMetadata + suffix, ({ issuer }) => serverMetadata(issuer));
  get(oauthPaths.resourceMetadata + suffix, ({ issuer }, query) =>
    resourceMetadata(issuer, (suffix || "/mcp") + (query && `?${query}`)),
  );
}
post(oauthPaths.register, async (sent) => registerClient(sent.core, await readJson(sent), sent.address), 201);
post(oauthPaths.token, answerTokenRequest);
post(oauthPaths.deviceCode, answerDeviceStart);
post(oauthPaths.deviceToken, async (exchange) => answerDevicePoll(exchange, await readParameters(exchange)));
post(oauthPaths.revoke, async (exchange) => {
  const parameters = await readParameters(exchange);
  const sender = { clientId: parameters.client_id, secret: parameters.client_secret, address: exchange.address };
  await revokeToken(exchange.core, required(parameters, "token"), sender);
  return {};
});

/** These bring their own proof, so only their failures count: no stranger can keep an app from its refresh. */
const provingPaths = [oauthPaths.token, oauthPaths.deviceToken];
const isWaitingDevice = (thrown: unknown) =>
  thrown instanceof OAuthError && ["authorization_pending", "slow_down"].includes(thrown.code);

/** No answer of these depends on a cookie, so any site's page may call them. */
export async function serveOAuth(
  core: Core,
  request: IncomingMessage,
  response: ServerResponse,
  path: string,
  query: string,
): Promise<void> {
  const exchange = { core, request, issuer: issuerFor(core, request), address: addressOf(request) ?? "" };
  const bringsProof = provingPaths.includes(path);
  try {
    if (path === oauthPaths.authorize) {
      await throttleVisitor(core, "sign-in steps", request);
      if (request.method !== "GET") throw methodNotAllowed(request, ["GET"]);
      await serveAuthorize(exchange, response, query);
      return;
    }
    response.setHeader("access-control-allow-origin", "*");
    if (!bringsProof) throttle(request.method === "POST" ? "sign-in steps" : "requests for public documents", request);
    const endpoint = endpoints.get(path) ?? endpoints.get(path.replace(/\/$/, ""));
    if (!endpoint) throw new ToolgateError("NOT_FOUND", `No such endpoint. ${oauthPaths.serverMetadata} lists them.`);
    if (request.method === "OPTIONS") allowCrossOrigin(response, endpoint.method);
    else if (request.method !== endpoint.method) throw methodNotAllowed(request, [endpoint.method]);
    else sendJson(response, endpoint.status ?? 200, await endpoint.answer(exchange, query));
  } catch (thrown) {
    const isCounted = bringsProof && !isWaitingDevice(thrown);
    sendOAuthFailure(request, response, isCounted ? afterWrongSecret(request, thrown) : thrown);
  }
}

function allowCrossOrigin(response: ServerResponse, method: string): void {
  response.writeHead(204, {
    "access-control-allow-methods": method,
    "access-control-allow-headers": "authorization, content-type, mcp-protocol-version, *",
    "access-control-max-age": "7200",
  });
  response.end();
}
