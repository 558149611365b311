import { hash, randomBytes } from "node:crypto";
import { signIn, toReply, trpcClient } from "./clients";
import { onPostgres } from "./storage";

// An OAuth client and the person who lets it in, without a browser: consent goes through the page's own operation.

type Fields = Record<string, string | undefined>;

const formOf = (fields: Fields) =>
  new URLSearchParams(Object.entries(fields).filter((field): field is [string, string] => field[1] !== undefined));

export const postForm = (url: string, fields: Fields, headers?: Record<string, string>) =>
  toReply(fetch(url, { method: "POST", body: formOf(fields), headers }));

export const postJson = (url: string, body: unknown) =>
  toReply(fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) }));

export const sqlTime = (ms: number) => (onPostgres ? `'${new Date(ms).toISOString()}'` : ms);

/** A time for SQL that ages a row. */
export const longAgo = sqlTime(Date.parse("2020-01-01"));

export const testRedirect = "http://localhost:4100/signed-in";

export const registerClient = (url: string, metadata: object = {}) =>
  postJson(`${url}/oauth/register`, { client_name: "Test app", redirect_uris: [testRedirect], ...metadata });

export interface AuthorizationOptions {
  /** Its registration's metadata. Not used if `params` has a `client_id`. */
  client?: { redirect_uris?: string[]; [field: string]: unknown };
  /** Those of the authorization request. Undefined leaves one out. */
  params?: Fields;
}

/** Registers a client, and answers the address that it would open in a browser. */
export async function startAuthorization(url: string, { client, params }: AuthorizationOptions = {}) {
  const registered = params?.client_id ? undefined : await registerClient(url, client);
  if (registered && registered.status !== 201) throw new Error(registered.text);
  const code_verifier = randomBytes(32).toString("base64url");
  const sent = {
    response_type: "code",
    client_id: registered?.body.client_id as string,
    redirect_uri: client?.redirect_uris?.[0] ?? testRedirect,
    state: randomBytes(8).toString("hex"),
    code_challenge: hash("sha256", code_verifier, "base64url"),
    code_challenge_method: "S256",
    resource: `${url}/mcp`,
    ...params,
  };
  const { client_id, redirect_uri, state } = sent;
  const client_secret = registered?.body.client_secret as string | undefined;
  const post = (path: string, fields: Fields) => postForm(url + path, { client_id, client_secret, ...fields });
  return {
    ...{ client_id, client_secret, state },
    authorizeUrl: `${url}/oauth/authorize?${formOf(sent).toString()}`,
    exchange: (code: string, more?: Fields) =>
      post("/oauth/token", { grant_type: "authorization_code", code, code_verifier, redirect_uri, ...more }),
    refresh: (refresh_token: string, more?: Fields) =>
      post("/oauth/token", { grant_type: "refresh_token", refresh_token, ...more }),
    revoke: (token: string, more?: Fields) => post("/oauth/revoke", { token, ...more }),
  };
}

/** What the consent page is given for that address. */
export async function consentRequestOf(authorizeUrl: string | URL): Promise<string> {
  const reply = await fetch(authorizeUrl, { redirect: "manual" });
  const location = reply.headers.get("location");
  const request = URL.parse(location ?? "")?.searchParams.get("request");
  if (!request) throw new Error(location ?? (await reply.text()));
  return request;
}

async function decide(url: string, input: object, cookie?: string) {
  const dashboard = trpcClient(url, cookie ?? (await signIn(url)));
  const decided = await dashboard.mutate("decide_authorization", { approve: true, ...input });
  if (decided.error) throw new Error(decided.error.message);
  return decided;
}

/** Approves, by default as the operator, and answers where the browser would go next. */
export async function consentTo(authorizeUrl: string | URL, consent: object = {}, cookie?: string): Promise<URL> {
  const request = await consentRequestOf(authorizeUrl);
  return new URL((await decide(new URL(authorizeUrl).origin, { request, ...consent }, cookie)).redirect_url);
}

/** The whole flow. Answers the token response, and the client's means to refresh and revoke. */
export async function authorize(
  url: string,
  { cookie, consent, ...options }: AuthorizationOptions & { cookie?: string; consent?: object } = {},
) {
  const flow = await startAuthorization(url, options);
  const code = (await consentTo(flow.authorizeUrl, consent, cookie)).searchParams.get("code") as string;
  const reply = await flow.exchange(code);
  if (reply.status !== 200) throw new Error(reply.text);
  const tokens = reply.body as { access_token: string; refresh_token: string; scope: string; expires_in: number };
  return { ...flow, ...tokens, code };
}

export async function startDeviceFlow(url: string, body: object = { client_name: "Test device" }) {
  const reply = await postJson(`${url}/api/v1/auth/device/code`, body);
  if (reply.status !== 200) throw new Error(reply.text);
  const started = reply.body as { device_code: string; user_code: string; verification_uri_complete: string };
  return { ...started, poll: () => postJson(`${url}/api/v1/auth/device/token`, { device_code: started.device_code }) };
}

export async function approveDevice(url: string, user_code: string, consent: object = {}, cookie?: string) {
  await decide(url, { user_code, ...consent }, cookie);
}
