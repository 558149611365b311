import { ToolgateError } from "@/server/platform/errors";
import type { HeldCredential } from "@/server/providers/credential";
import { httpUpstream } from "@/server/providers/http/http-upstream";
import { mcpUpstream } from "@/server/providers/mcp/mcp-upstream";
import { openApiUpstream } from "@/server/providers/openapi/openapi-upstream";
import type { Upstream, UpstreamEvents, UpstreamTarget } from "@/server/providers/provider";
import { mentionsReference } from "@/server/providers/references/reference";
import { builtinUpstreamOf } from "../builtins/builtin-source";
import { secretsOf, targetOf } from "../connections/addresses";
import { toHeld } from "../connections/credential-forms";
import { isConnector, linkToConnector, type ConnectorSource } from "../connectors/connector-source";
import type { Home } from "../networks/home";
import { holdsReference, partsOf } from "../networks/resolver";
import { originOf, type ServiceSource } from "./service-source";
import type { SourceInput } from "./source-fields";
import { linkToProgram, type StdioSource } from "./stdio-source";

/** How one service is reached. */
export interface ServiceAccess {
  source: ServiceSource;
  credential?: HeldCredential;
  allowPrivateNetwork: boolean;
  /** Its organization's references and data-plane agents. */
  home?: Home;
}

/** It outlives changes to the service's tools, with its sockets and session. It connects on first use. */
export interface ServiceLink extends ServiceAccess {
  upstream: Upstream;
  /** What must never come back in a result or a record. Read it after a call, which may have resolved a reference. */
  secrets: string[];
  /** The credential's headers, which each request reads anew: a renewed token is put here. */
  headers?: Record<string, string>;
}

/** Makes the calls of a link that can't be opened with what is stored. */
export interface Carrier extends Required<Pick<Upstream, "call" | "listTools" | "close">> {
  /** Those that it has come to know. */
  readonly secrets: string[];
}

/** Whether a data-plane agent or a secret store stands between the gateway and the service. */
export const isIndirect = (access: ServiceAccess) => !!access.source.networkAgent || holdsReference(partsOf(access));

const noHome = () =>
  Promise.reject(new ToolgateError("CONFLICT", "This service can't be called yet.", { sent: false }));

export function openLink(access: ServiceAccess, events?: UpstreamEvents): ServiceLink {
  const { source, credential, allowPrivateNetwork, home } = access;
  if (!isIndirect(access)) return { ...openDirectLink(access, events), home };
  // It never connects, and only judges arguments.
  const { upstream: judge, secrets } = openDirectLink(access);
  const stored = secrets.filter((secret) => !mentionsReference(secret));
  const carrier = home?.carrierFor(access, events);
  return {
    ...{ source, credential, allowPrivateNetwork, home },
    upstream: {
      ...judge,
      call: carrier?.call ?? noHome,
      listTools: judge.listTools && (() => carrier?.listTools() ?? noHome()),
      close: async () => carrier?.close(),
    },
    get secrets() {
      return carrier?.secrets.length ? carrier.secrets : stored;
    },
  };
}

/** From this process, and with `access` as it is. */
export function openDirectLink(access: ServiceAccess, events?: UpstreamEvents): ServiceLink {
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

function upstreamOf(
  source: Exclude<ServiceSource, StdioSource | ConnectorSource>,
  target: UpstreamTarget,
  events?: UpstreamEvents,
) {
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
export function accessAt(
  place: string | ConnectorSource,
  input: Pick<SourceInput, "auth" | "allow_private_network">,
  current?: ServiceAccess,
): Omit<ServiceAccess, "source"> {
  const [url, origin] = typeof place === "string" ? [place, new URL(place).origin] : [place.url, originOf(place)];
  const kept = current && originOf(current.source) === origin ? current : undefined;
  const allowPrivateNetwork = input.allow_private_network ?? kept?.allowPrivateNetwork ?? false;
  const isVouched = input.allow_private_network === true;
  const given = input.auth && toHeld(input.auth, { url, allowPrivateNetwork, isVouched }, kept?.credential);
  return { credential: given ?? kept?.credential, allowPrivateNetwork };
}
