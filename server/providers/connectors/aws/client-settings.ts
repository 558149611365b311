import { Readable } from "node:stream";
import qs from "qs";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import type { Deadline } from "@/server/platform/outbound/exchange";
import type { OutboundClient } from "@/server/platform/outbound/outbound-client";
import { ToolgateError } from "@/server/platform/errors";
import type { Site } from "../connector";

/** A request as the SDK hands it over, signed. */
interface SignedRequest {
  method: string;
  hostname: string;
  path: string;
  query?: Record<string, string | string[] | null>;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

/** The second argument of `client.send`, which the SDK passes on to the handler below. */
export const until = (deadline: Deadline): object => ({ deadline });

const regionInHost = /[.-]([a-z]{2,4}(?:-[a-z]+)+-\d+)\.(?:vpce\.)?(?:amazonaws\.com(?:\.cn)?|api\.aws)$/;
// There a call's bucket would be read as the start of its key.
const bucketsOwnHost = /\.s3([.-](dualstack\.)?[a-z\d-]+)?\.amazonaws\.com$/;

export function readEndpoint(address: string) {
  const url = new URL(address);
  const stray = [...url.searchParams.keys()].find((name) => name !== "region" && name !== "session_token");
  if (stray !== undefined) throw invalidArgument("url", "takes no options but `region` and `session_token`");
  if (url.pathname !== "/" || bucketsOwnHost.test(url.hostname))
    throw invalidArgument(
      "url",
      "must be the service's endpoint with no path or bucket. Each call names its bucket, table or function",
    );
  // What AWS's global endpoints and most compatible servers sign with.
  const region =
    url.searchParams.get("region")?.trim().toLowerCase() ?? regionInHost.exec(url.hostname)?.[1] ?? "us-east-1";
  if (!/^[a-z\d-]{1,63}$/.test(region)) throw invalidArgument("url", "must have a region such as eu-west-1");
  // A token is base64, and is pasted with its plus signs unescaped.
  return { url, region, sessionToken: url.searchParams.get("session_token")?.replaceAll(" ", "+") };
}

function requestHandler(http: OutboundClient, endpoint: URL) {
  return {
    async handle({ method, hostname, path, query, headers, body }: SignedRequest, options: object = {}) {
      const search = qs.stringify(query, { arrayFormat: "repeat", addQueryPrefix: true });
      const url = new URL(endpoint.origin + path + search);
      if (url.pathname !== path || hostname !== endpoint.hostname)
        throw new ToolgateError("INVALID_ARGUMENTS", "That name would lead the request somewhere else.", {
          sent: false,
        });
      const reply = await http.send({
        ...{ url, method, body, followRedirects: false },
        headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
        deadline: (options as { deadline: Deadline }).deadline,
      });
      return { response: { statusCode: reply.status, headers: reply.headers, body: Readable.from([reply.body]) } };
    },
  };
}

/** Whatever is left unset, the SDK looks for in the gateway's own environment, home folder and metadata service. */
export function clientSettings(site: Site) {
  const { url, region, sessionToken } = readEndpoint(site.address);
  const { credential } = site;
  const [accessKeyId, secretAccessKey] =
    credential?.type === "basic"
      ? [credential.username, credential.password.trim()]
      : [url.username, url.password].map(decodeURIComponent);
  if (!accessKeyId || !secretAccessKey) {
    const message = "AWS needs an access key: its id as the user name, and its secret as the password.";
    throw new ToolgateError("AUTH_REQUIRED", message, { sent: false });
  }
  return {
    region,
    endpoint: url.origin,
    credentials: { accessKeyId, secretAccessKey, sessionToken },
    requestHandler: requestHandler(site.http(url.origin), url),
    // A write is never sent twice without its caller.
    maxAttempts: 1,
    retryMode: "standard",
    defaultsMode: "standard" as const,
    useFipsEndpoint: false,
    useDualstackEndpoint: false,
    authSchemePreference: ["sigv4"],
    userAgentAppId: "toolgate",
  };
}
