import { once } from "node:events";
import { createServer, type IncomingHttpHeaders } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { parseJson, stringifyJson, type JsonObject } from "@/server/platform/json";
import { compileArgumentCheck } from "@/server/platform/json-schema/validator";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { OutboundClient } from "@/server/platform/outbound/outbound-client";
import { placeCredential, type Credential } from "../../credential";
import type { ToolDefinition } from "../../provider";
import { openApiUpstream } from "../openapi-upstream";

interface Received {
  method?: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: Buffer;
}

interface CallOptions {
  /** The path and query of the base URL. */
  base?: string;
  credential?: Credential;
  reply?: { status?: number; headers?: Record<string, string>; body?: string | Buffer };
}

/** A real upstream on the loopback address, and a way to call it as the pipeline does. */
export async function startRecordingServer() {
  const requests: Received[] = [];
  let reply: CallOptions["reply"];
  const server = createServer((request, response) => {
    void buffer(request).then((body) => {
      requests.push({ method: request.method, url: request.url ?? "", headers: request.headers, body });
      response.writeHead(reply?.status ?? 200, reply?.headers).end(reply?.body);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const http = new OutboundClient({ origin, allowPrivateNetwork: true });

  async function call(tool: ToolDefinition, args: object, options: CallOptions = {}) {
    const stored = parseJson(stringifyJson(tool)) as unknown as ToolDefinition;
    compileArgumentCheck(stored.inputSchema)(args as JsonObject);
    reply = options.reply;
    const target = {
      url: new URL(origin + (options.base ?? "")),
      http,
      credential: placeCredential(options.credential),
    };
    const { result } = await openApiUpstream(target).call(stored, args as JsonObject, deadlineIn(5));
    return { ...(requests.at(-1) as Received), result };
  }

  async function close() {
    await http.close();
    await once(server.close(), "close");
  }
  return { origin, http, requests, call, close };
}

/** Reads a body with the runtime's own form parser. */
export function formOf({ body, headers }: Received): Promise<FormData> {
  return new Response(new Uint8Array(body), { headers: { "content-type": headers["content-type"] ?? "" } }).formData();
}
