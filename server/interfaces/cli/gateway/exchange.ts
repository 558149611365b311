import type { IncomingMessage, OutgoingHttpHeaders } from "node:http";
import type { RequestOptions } from "node:https";
import type { Socket } from "node:net";
import { messageOf } from "@/server/platform/errors";
import { limits } from "@/server/platform/limits";
import { isLoopbackHost } from "@/server/platform/loopback-host";
import { Failure } from "../failure";

// On `node:http`, since `fetch` takes longer to load than a whole call does. No redirect is followed.

type Request = Omit<RequestOptions, "headers"> & { headers: OutgoingHttpHeaders };
type Body = string | Uint8Array | undefined;

const connectTimeoutMs = 10_000;
// The gateway ends any call before this.
const defaultSilenceSeconds = limits.maxTimeoutSeconds + limits.processStartSeconds + 60;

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
  const hasProxy = ["https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY"].some((name) => process.env[name]);
  const tunnel = hasProxy && !isLoopbackHost(origin.hostname) ? await tunnelTo(origin) : undefined;
  if (!tunnel) return sendOnce(origin, request, body);
  const headers = { ...request.headers, host: origin.host };
  return sendOnce(origin, { ...request, headers, createConnection: () => tunnel }, body);
}

async function tunnelTo(origin: URL): Promise<Socket | undefined> {
  const { destinationOf, processProxySettings, proxyFor } = await import("@/server/platform/outbound/proxy-settings");
  const { connectThrough } = await import("@/server/platform/outbound/tunnel");
  try {
    const destination = destinationOf(origin);
    const proxy = proxyFor(processProxySettings(), destination);
    return proxy && (await connectThrough(proxy, destination));
  } catch (error) {
    throw new NotConnected(messageOf(error).replace(/\.$/, ""));
  }
}

/** How long the gateway may say nothing. Zero is no limit. */
export function silenceSeconds(): number {
  const given = process.env.TOOLGATE_TIMEOUT_SECONDS?.trim();
  if (!given) return defaultSilenceSeconds;
  if (/^\d{1,6}$/.test(given)) return Number(given);
  throw new Failure(
    "INVALID_ARGUMENTS",
    "TOOLGATE_TIMEOUT_SECONDS must be a whole number of seconds, or 0 for no limit.",
  );
}

function sendOnce(origin: URL, options: Request, body: Body): Promise<IncomingMessage> {
  const isSecure = origin.protocol === "https:";
  // An import would make Node load all that these modules can offer, `fetch`'s library included.
  const { request } = process.getBuiltinModule(isSecure ? "node:https" : "node:http");
  return new Promise((resolve, reject) => {
    let answer: IncomingMessage | undefined;
    const sent = request(origin, options, (response) => resolve((answer = response)));
    if (options.timeout) {
      const cause = `no answer for ${options.timeout / 1000} s; TOOLGATE_TIMEOUT_SECONDS sets that limit`;
      // A reader that has paused, as a pager does, is no silence of the gateway's.
      sent.on("timeout", () => answer?.readableLength || (answer ?? sent).destroy(new Error(cause)));
    }
    let isConnected = false;
    sent.on("socket", (socket) => {
      isConnected = sent.reusedSocket || options.createConnection !== undefined;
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
