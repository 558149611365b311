import { unescape } from "node:querystring";
import { isHopHeader } from "@/server/platform/hop-headers";
import { isJsonObject, type Json } from "@/server/platform/json";
import { shorten } from "@/server/platform/text";
import { readPayload } from "../payload";
import type { UpstreamTarget } from "../provider";
import { looseName, namesIn } from "../signed-url";
import { refusal } from "./access-policy";

// The parts of a request that servers and proxies let stand in for its method, its address or its sender.

const overridingHeader =
  /^(host|authorization|cookie|forwarded|destination|content-(length|encoding)|accept-encoding|x-(forwarded|original|rewrite|envoy|middleware)-.*|x-(real-ip|host|http-host-override|override-url)|(.*-)?method(-override)?)$/;
const overridingField = /^([_.]method|\$httpmethod|x-(http-)?method(-override)?)$/;
// As a form's field, or as the name of a multipart body's part.
const overridingText = /(^|[&;]|name=["']?)[\s+]*[_.]method\b/i;

/** CGI and its heirs read `-` and `_` alike. */
const looseHeader = (name: string) => name.trim().toLowerCase().replaceAll("_", "-");
const keysOf = (value: Json | undefined) => (isJsonObject(value) ? Object.keys(value) : []);

function refuse(part: string, name: string | undefined): void {
  if (name === undefined) return;
  const problem = "it could stand in for the request's method, address or credential. Leave it out.";
  throw refusal(`The ${part} \`${shorten(name, 100)}\` is not yours to set: ${problem}`, { name: shorten(name, 100) });
}

export function requireNoOverride(
  { url, credential }: Pick<UpstreamTarget, "url" | "credential">,
  { headers, query, body }: { headers?: Json; query?: Json; body?: Json },
): void {
  const ownHeaders = Object.keys(credential.headers).map(looseHeader);
  const isOwnHeader = (name: string) => overridingHeader.test(name) || isHopHeader(name) || ownHeaders.includes(name);
  const header = keysOf(headers).find((name) => isOwnHeader(looseHeader(name)));
  refuse("header", header);

  const ownNames = [...namesIn(credential.query), ...namesIn(url.search)];
  const isOverride = (name: string) => overridingField.test(looseName(name));
  const parameter = keysOf(query).find((name) => isOverride(name) || ownNames.includes(looseName(name)));
  refuse("query parameter", parameter);

  const isText = typeof body === "string";
  const field = keysOf(isText ? readPayload(body) : body).find(isOverride);
  refuse("body field", field ?? (isText && overridingText.test(unescape(body)) ? "_method" : undefined));
}
