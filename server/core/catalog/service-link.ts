import type { HeldCredential } from "@/server/providers/credential";
import { httpUpstream } from "@/server/providers/http/http-upstream";
import { mcpUpstream } from "@/server/providers/mcp/mcp-upstream";
import { openApiUpstream } from "@/server/providers/openapi/openapi-upstream";
import type { Upstream, UpstreamEvents, UpstreamTarget } from "@/server/providers/provider";
import { builtinUpstreamOf } from "../builtins/builtin-source";
import { secretsOf, targetOf } from "../connections/addresses";
import { toHeld } from "../connections/credential-forms";
import { isConnector, linkToConnector, type ConnectorSource } from "../connectors/connector-source";
import { originOf, type ServiceSource } from "./service-source";
import type { SourceInput } from "./source-fields";
import { linkToProgram, type StdioSource } from "./stdio-source";

/** How one service is reached. */
export interface ServiceAccess {
  source: ServiceSource;
  credential?: HeldCredential;
  allowPrivateNetwork: boolean;
}

/** It outlives changes to the service's tools, with its sockets and session. It connects on first use. */
export interface ServiceLink extends ServiceAccess {
  upstream: Upstream;
  /** What must never come back in a result or a record. */
  secrets: string[];
  /** The credential's headers, which each request reads anew: a renewed token is put here. */
  headers?: Record<string, string>;
}

export function openLink(access: ServiceAccess, events?: UpstreamEvents): ServiceLink {
  const { source, credential, allowPrivateNetwork } = access;
  if (source.kind === "stdio") return { source, allowPrivateNetwork, ...linkToProgram(source, events) };
  if (isConnector(source)) return { ...access, ...linkToConnector(source, allowPrivateNetwork, credential) };
  const target = targetOf(new URL(source.url), allowPrivateNetwork, credential);
  const upstream = upstreamOf(source, target, events);
  return {
    source,
    credential,
    allowPrivateNetwork,
    upstream,
    secrets: secretsOf(target),
    headers: target.credential.headers,
  };
}

function upstreamOf(source: Exclude<ServiceSource, StdioSource | ConnectorSource>, target: UpstreamTarget, events?: UpstreamEvents) {
  switch (source.kind) {
    case "mcp":
      return mcpUpstream(target, events);
    case "http":
      return httpUpstream(target, source.policy);
    case "openapi":
      return openApiUpstream(target);
    case "builtin":
      return builtinUpstreamOf(source, target);
  }
}

/** What was given, or else what the service has now: that holds only at the origin that it was given for. */
export function accessAt(place: string | ConnectorSource, input: SourceInput, current?: ServiceAccess): Omit<ServiceAccess, "source"> {
  const [url, origin] = typeof place === "string" ? [place, new URL(place).origin] : [place.url, originOf(place)];
  const kept = current && originOf(current.source) === origin ? current : undefined;
  const allowPrivateNetwork = input.allow_private_network ?? kept?.allowPrivateNetwork ?? false;
  const isVouched = input.allow_private_network === true;
  const given = input.auth && toHeld(input.auth, { url, allowPrivateNetwork, isVouched }, kept?.credential);
  return { credential: given ?? kept?.credential, allowPrivateNetwork };
}
