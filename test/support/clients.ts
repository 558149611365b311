import { Client, StreamableHTTPClientTransport, type ElicitResult } from "@modelcontextprotocol/client";
import { operator } from "./gateway";

export interface Reply {
  status: number;
  headers: Headers;
  text: string;
  body: any;
}

export async function toReply(replying: Promise<Response>): Promise<Reply> {
  const response = await replying;
  const text = await response.text();
  const json = response.headers.get("content-type")?.includes("event-stream") ? /^data: (.+)$/m.exec(text)?.[1] : text;
  return { status: response.status, headers: response.headers, text, body: json ? JSON.parse(json) : undefined };
}

/** Calls `"POST /agents"` and the like. A string body is sent as it is. */
export function restClient(url: string, apiKey = operator.apiKey) {
  return (route: string, body?: unknown) => {
    const [method, path] = route.split(" ");
    const headers = { authorization: `Bearer ${apiKey}`, "content-type": "application/json" };
    return toReply(
      fetch(`${url}/api/v1${path}`, { method, headers, body: typeof body === "string" ? body : JSON.stringify(body) }),
    );
  };
}

export type RestClient = ReturnType<typeof restClient>;

interface McpOptions {
  revision?: string;
  query?: string;
  /** With it, the client declares elicitation. */
  askUser?: (message: string) => ElicitResult["action"] | Promise<ElicitResult["action"]>;
}

/** The official client. `call` answers the JSON of the result's first block. */
export async function connectMcp(
  url: string,
  apiKey: string,
  { revision = "2025", query = "", askUser }: McpOptions = {},
) {
  const client = new Client(
    { name: "test-client", version: "1.0.0" },
    {
      ...(revision !== "2025" && { versionNegotiation: { mode: "auto" } }),
      capabilities: askUser && { elicitation: {} },
    },
  );
  if (askUser)
    client.setRequestHandler("elicitation/create", async ({ params }) => ({ action: await askUser(params.message) }));
  const requestInit = { headers: { authorization: `Bearer ${apiKey}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp${query}`), { requestInit }));
  const call = async (name: string, args: Record<string, unknown> = {}) => {
    const { content } = await client.callTool({ name, arguments: args });
    return JSON.parse((content[0] as { text: string }).text);
  };
  return { client, call };
}

/** One MCP message, sent by hand. */
export function postMcp(
  url: string,
  apiKey: string,
  message: unknown,
  headers: Record<string, string> = {},
  query = "",
) {
  return toReply(
    fetch(`${url}/mcp${query}`, {
      method: "POST",
      headers: {
        "x-api-key": apiKey,
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        ...headers,
      },
      body: typeof message === "string" ? message : JSON.stringify(message),
    }),
  );
}

const cookiesOf = (response: Response) => response.headers.getSetCookie().map((cookie) => cookie.split(";")[0]);

/** Signs in as the form does. Rejects with the refusal, or answers the `Cookie` header of the session. */
export async function signIn(
  url: string,
  { email, password }: { email: string; password: string } = operator,
): Promise<string> {
  const start = await fetch(`${url}/api/auth/csrf`);
  const { csrfToken } = (await start.json()) as { csrfToken: string };
  const reply = await fetch(`${url}/api/auth/callback/credentials`, {
    method: "POST",
    headers: { cookie: cookiesOf(start).join("; ") },
    body: new URLSearchParams({ csrfToken, email, password, json: "true" }),
  });
  const refusal = new URL(((await reply.json()) as { url: string }).url, url).searchParams.get("error");
  if (refusal) throw new Error(refusal);
  return cookiesOf(reply).join("; ");
}

/** Calls procedures as the dashboard does. Both answer the operation's body, or `{ error }`. */
export function trpcClient(url: string, cookie = "") {
  const send = async (path: string, init: RequestInit = {}) => {
    const { body } = await toReply(
      fetch(`${url}/api/trpc/${path}`, { ...init, headers: { cookie, "content-type": "application/json" } }),
    );
    return body.result ? JSON.parse(body.result.data) : { error: JSON.parse(body.error).data.error };
  };
  const encode = (input: unknown) => JSON.stringify(JSON.stringify(input));
  return {
    query: (name: string, input: unknown = {}) => send(`${name}?input=${encodeURIComponent(encode(input))}`),
    mutate: (name: string, input: unknown = {}) => send(name, { method: "POST", body: encode(input) }),
  };
}
