import { createApiClient } from "@/components/api/create-client";

/** The dashboard's own client, so the compiler checks each sample against its operation. */
export function apiOf(url: string, cookie = "") {
  return createApiClient({
    url: `${url}/api/trpc`,
    fetch: (address, init) => fetch(address, { ...init, headers: { "content-type": "application/json", cookie } }),
  });
}

export type Api = ReturnType<typeof apiOf>;

const cookiesOf = (response: Response) =>
  response.headers
    .getSetCookie()
    .map((cookie) => cookie.split(";")[0])
    .join("; ");

export async function signIn(url: string, email: string, password: string): Promise<Api> {
  const form = await fetch(`${url}/api/auth/csrf`);
  const { csrfToken } = (await form.json()) as { csrfToken: string };
  const signedIn = await fetch(`${url}/api/auth/callback/credentials`, {
    method: "POST",
    headers: { cookie: cookiesOf(form) },
    body: new URLSearchParams({ csrfToken, email, password, json: "true" }),
  });
  return apiOf(url, cookiesOf(signedIn));
}

export interface CallAnswer {
  execution_id: string;
  error?: { code: string; message: string };
}

/** Calls one of the gateway's tools as an agent does. */
export async function callOverMcp(url: string, apiKey: string, name: string, input: object): Promise<CallAnswer> {
  const response = await fetch(`${url}/mcp`, {
    method: "POST",
    headers: {
      authorization: `Bearer ${apiKey}`,
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      "user-agent": "sample-client/1.0",
    },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name, arguments: input },
    }),
  });
  const { result } = (await response.json()) as { result: { content: [{ text: string }] } };
  return JSON.parse(result.content[0].text) as CallAnswer;
}
