import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import { messageOf } from "@/server/platform/errors";

// On `node:http`, since `fetch` takes longer to load than a whole call does. No redirect is followed.

type Request = Omit<RequestOptions, "headers"> & { headers: OutgoingHttpHeaders };
type Body = string | Uint8Array | undefined;

const connectTimeoutMs = 10_000;

/** Nothing was sent. */
export class NotConnected extends Error {}

export async function exchange(origin: URL, request: Request, body: Body): Promise<IncomingMessage> {
  if (origin.protocol === "http:" && origin.hostname === "localhost") {
    // Where a gateway listens by default. To look the name up, and test it for being IPv6, is an eighth of a call.
    const byNumber = { hostname: "127.0.0.1", servername: "", headers: { ...request.headers, host: origin.host } };
    try {
      return await sendOnce(origin, { ...request, ...byNumber }, body);
    } catch (error) {
      if (!(error instanceof NotConnected)) throw error;
    }
  }
  return sendOnce(origin, request, body);
}

function sendOnce(origin: URL, options: Request, body: Body): Promise<IncomingMessage> {
  const isSecure = origin.protocol === "https:";
  // An import would make Node load all that these modules can offer, `fetch`'s library included.
  const { request } = process.getBuiltinModule(isSecure ? "node:https" : "node:http");
  return new Promise((resolve, reject) => {
    const sent = request(origin, options, resolve);
    let isConnected = false;
    sent.on("socket", (socket) => {
      isConnected = sent.reusedSocket;
      if (isConnected) return;
      const timer = setTimeout(() => sent.destroy(new Error("no answer in time")), connectTimeoutMs).unref();
      socket.once(isSecure ? "secureConnect" : "connect", () => {
        isConnected = true;
        clearTimeout(timer);
      });
    });
    sent.on("error", (error) => reject(isConnected ? error : new NotConnected(messageOf(error))));
    sent.end(body);
  });
}
