import type { IncomingMessage, ServerResponse } from "node:http";
import { OAuthError } from "@modelcontextprotocol/server";
import OAuth2Server from "@node-oauth/oauth2-server";
import { appLimits } from "@/server/core/apps/app-limits";
import { refusal } from "@/server/core/apps/refusal";
import type { Core } from "@/server/core/core";
import { errorKinds } from "@/server/platform/errors";
import { isJsonObject, type Json } from "@/server/platform/json";
import { shorten } from "@/server/platform/text";
import { toToolgateError } from "@/server/platform/unexpected-error";
import { failureHeaders, parseBody, readBody, sendJson } from "../http/messages";
import { requireOwnResource } from "./addresses";

/** One request to an OAuth endpoint. */
export interface OAuthExchange {
  core: Core;
  request: IncomingMessage;
  issuer: string;
  /** The sender's. */
  address: string;
}

export type Parameters = Partial<Record<string, string>>;

/** Empty ones count as absent, and only `resource` may come twice (RFC 6749). */
export function toParameters(pairs: Iterable<[string, Json]>): { parameters: Parameters; resources: string[] } {
  const parameters = new Map<string, string>();
  const resources: string[] = [];
  for (const [name, value] of pairs) {
    const invalid = (fault: string) => refusal("invalid_request", `\`${shorten(name, 60)}\` ${fault}.`);
    if (value === "" || value === null) continue;
    if (typeof value !== "string" || /[\0\p{Cs}]/u.test(value)) throw invalid("must be text");
    if (value.length > appLimits.parameterCharacters)
      throw invalid(`must be at most ${appLimits.parameterCharacters} characters long`);
    const text = name === "state" ? value : value.trim();
    if (name === "resource") resources.push(text);
    else if ((parameters.get(name) ?? text) !== text) throw invalid("is given twice, with different values");
    else parameters.set(name, text);
  }
  return { parameters: Object.fromEntries(parameters), resources };
}

export async function readJson({ request }: OAuthExchange): Promise<Json> {
  return parseBody(await readBody(request, appLimits.messageBytes), 0);
}

/** A form or JSON, with the client's Basic credentials as if they were in it. */
export async function readParameters({ core, request, issuer }: OAuthExchange): Promise<Parameters> {
  const body = await readBody(request, appLimits.messageBytes);
  const text = body.toString();
  // By its look, since curl calls whatever it is given a form.
  const json = /^\s*\{/.test(text) && parseBody(body, 0);
  const fields = isJsonObject(json) ? Object.entries(json) : [...new URLSearchParams(text)];
  const { parameters, resources } = toParameters([...fields, ...basicCredentials(request)]);
  requireOwnResource(core, issuer, resources);
  return parameters;
}

function basicCredentials({ headers }: IncomingMessage): [string, string][] {
  const encoded = /^basic\s+(.+)$/i.exec(headers.authorization ?? "")?.[1];
  const [, id, secret] = /^(.*):(.*)$/.exec(Buffer.from(encoded ?? "", "base64").toString()) ?? [];
  // Each half is form-encoded.
  return id ? [...new URLSearchParams(`client_id=${id}&client_secret=${secret}`)] : [];
}

export function required(parameters: Parameters, name: string): string {
  const value = parameters[name];
  if (!value) throw refusal("invalid_request", `\`${name}\` is required.`);
  return value;
}

/** Whatever was thrown, by us or by the library, as OAuth words a failure. */
export function toOAuthFailure(thrown: unknown) {
  const cause = thrown instanceof OAuth2Server.OAuthError ? (thrown.inner ?? thrown) : thrown;
  if (cause instanceof OAuthError || cause instanceof OAuth2Server.OAuthError) {
    const code = cause instanceof OAuthError ? cause.code : cause.name;
    return { status: code === "invalid_client" ? 401 : 400, body: failureBody(code, cause.message), headers: {} };
  }
  const error = toToolgateError(cause).toJSON();
  const code = error.retryable
    ? "temporarily_unavailable"
    : error.fault === "caller"
      ? "invalid_request"
      : "server_error";
  return {
    status: errorKinds[error.code].status,
    body: failureBody(code, error.message),
    headers: failureHeaders(error),
  };
}

// The protocol allows a description only printable ASCII, less two characters.
const failureBody = (error: string, message: string) => ({
  error,
  error_description: message.replace(/[^\x20-\x7e]|["\\]/gu, (character) => (character === '"' ? "'" : "?")),
});

export function sendOAuthFailure(request: IncomingMessage, response: ServerResponse, thrown: unknown): void {
  const { status, body, headers } = toOAuthFailure(thrown);
  const challenge = status === 401 && request.headers.authorization && { "www-authenticate": 'Basic realm="Toolgate"' };
  sendJson(response, status, body, { ...headers, ...challenge });
}
