import { deadlineIn } from "@/server/platform/outbound/exchange";
import { OutboundClient } from "@/server/platform/outbound/outbound-client";

export const oauthTimeoutSeconds = 15;

interface FetchOptions {
  method: string;
  headers: Record<string, string>;
  body?: unknown;
}

/** A `fetch` for the OAuth libraries. Its requests may go to any origin, but only that of `home` may be private. */
export function guardedFetch(home: string, allowPrivateNetwork: boolean) {
  const client = new OutboundClient({ origin: new URL(home).origin, allowPrivateNetwork });
  return async (url: string, { method, headers, body }: FetchOptions): Promise<Response> => {
    const reply = await client.send({
      url: new URL(url),
      method,
      headers,
      body: typeof body === "string" || body instanceof URLSearchParams ? body.toString() : undefined,
      deadline: deadlineIn(oauthTimeoutSeconds),
      // The client secret and the person's tokens travel in these requests.
      followRedirects: false,
      // A stream of events is no answer here, and may never end.
      readEvents: () => true,
    });
    return new Response(reply.body.length > 0 ? new Uint8Array(reply.body) : null, {
      status: Math.min(reply.status, 599),
      headers: Object.entries(reply.headers).map(([name, value]): [string, string] => [name, String(value)]),
    });
  };
}
