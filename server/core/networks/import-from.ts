import { unescape } from "node:querystring";
import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { quoted } from "@/server/platform/text";
import { kindOfAddress, unwrapAddress } from "@/server/providers/connectors/address";
import { dataPolicyFields } from "@/server/providers/connectors/data-policy";
import { connectorKindNames, isConnectorKind } from "@/server/providers/connectors/kinds";
import { inAddress, invalidReference, isReference, mentionsReference } from "@/server/providers/references/reference";
import { requireAction } from "../access/actions";
import { importProgress } from "../catalog/import-progress";
import type { ImportedService } from "../catalog/import-service";
import { accessAt, type ServiceAccess } from "../catalog/service-link";
import type { ServiceSource } from "../catalog/service-source";
import { toStdioSource } from "../catalog/stdio-source";
import { connectionReport, tableRows } from "../connectors/ask-system";
import { keptAddress } from "../connectors/connector-source";
import type { OperationContext } from "../operations/operation";
import { listingHead, readListing } from "./agent-link";
import type { Home } from "./home";
import { importDirectly, importResolved, partsFor, placeAt, type ImportInput } from "./import-resolved";
import { requireMayStoreReferences } from "./may-store";
import { holdsReference } from "./resolver";

/** The name of the agent that is to serve it. What the input leaves out stays. */
async function chooseAgent({ rows }: OperationContext, input: ImportInput, current?: ServiceAccess) {
  const { local_only: isLocal, network_agent: named } = input;
  if (isLocal === false && named) throw invalidArgument("network_agent", "is only for a service that is local_only");
  if (!isLocal && !named) return isLocal === false ? undefined : current?.source.networkAgent;
  const names = (await rows.networkAgent.findMany({ orderBy: { name: "asc" } })).map(({ name }) => name);
  const chosen = named ?? current?.source.networkAgent ?? (names.length === 1 ? names[0] : undefined);
  if (chosen && names.includes(chosen)) return chosen;
  if (names.length === 0)
    throw invalidArgument("local_only", "needs a data-plane agent. Add one with create_network_agent, or at /networks");
  throw invalidArgument("network_agent", `must be ${quoted(names, " or ")}`);
}

/** A reference anywhere else in an address would go out as it is written. */
function withTidyAddress(input: ImportInput): ImportInput {
  if (mentionsReference(input.spec_url ?? "")) throw invalidArgument("spec_url", "can't hold a secret reference");
  // A connector decodes its password, so an escaped reference is one too.
  if (!mentionsReference(unescape(input.url ?? ""))) return input;
  const url = unwrapAddress(input.url ?? "");
  const kind = input.kind ?? kindOfAddress(url);
  if (!kind && isReference(url)) throw invalidArgument("kind", "is required, since the address is a secret reference");
  if (!kind || !isConnectorKind(kind))
    throw invalidArgument("url", "can hold a secret reference only for a connector. Give the reference in `auth`");
  const kept = keptAddress(kind, url);
  const blank = inAddress(kept, () => "secret");
  if (mentionsReference(unescape(blank)))
    throw invalidArgument("url", `${invalidReference}, as the whole address or as its password`);
  return { ...input, kind, url: kept };
}

/** The service as if it stayed where it is. Nothing that may be secret follows it into another network. */
function carriedOver(input: ImportInput, current: ServiceAccess, agent: string | undefined): ServiceAccess {
  const { networkAgent, ...source } = current.source;
  if (networkAgent === agent) return { ...current, source, home: undefined };
  if (source.kind === "stdio" ? !input.command : !input.url)
    throw invalidArgument(source.kind === "stdio" ? "command" : "url", "must be given again for another network");
  const bare = { stdio: { args: [], env: {} }, openapi: { document: undefined } }[source.kind as string];
  return { source: { ...source, ...bare }, allowPrivateNetwork: false };
}

const webAddress = z.url({ protocol: /^https?$/ });

const importHead = listingHead.extend({
  source: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("stdio") }),
    z.object({ kind: z.literal("mcp"), url: webAddress }),
    z.object({
      kind: z.literal("builtin"),
      url: webAddress,
      provider: z.string(),
      settings: z.record(z.string(), z.string()),
    }),
    z.object({
      ...{ kind: z.literal("http"), url: webAddress },
      policy: z.object({ methods: z.array(z.string()), path_prefixes: z.array(z.string()) }),
    }),
    z.object({
      ...{ kind: z.literal("openapi"), url: webAddress, isUrlGiven: z.boolean() },
      document: z.object({ url: webAddress, allowPrivateNetwork: z.boolean().transform(() => false) }).optional(),
    }),
    z.object({
      ...{ kind: z.enum(connectorKindNames), url: z.string(), caCertificate: z.string().optional() },
      policy: z.object(dataPolicyFields).partial(),
    }),
  ]),
  awaitsAuthorization: z.boolean().optional(),
  system: connectionReport.optional(),
  tables: tableRows.optional(),
});

async function importThrough(home: Home, agent: string, input: ImportInput, current?: ServiceAccess) {
  const { spec, report, ...sent } = input;
  const onProgress = (progress: unknown) => report?.(importProgress.safeParse(progress).data ?? { stage: "unknown" });
  const task = {
    ...({ name: "import", input: sent, hasSpec: spec !== undefined } as const),
    current: current && { source: current.source, credential: current.credential },
  };
  const body = typeof spec === "string" ? Buffer.from(spec) : spec;
  const { source, ...listing } = await readListing(importHead, await home.ask(agent, { task, body, onProgress }));
  const before = current?.source;
  const isAsAsked =
    (input.kind
      ? source.kind === input.kind
      : source.kind !== "builtin" && (source.kind === "stdio") === !!input.command) &&
    (source.kind !== "builtin" || (before?.kind === "builtin" && before.provider === source.provider));
  if (!isAsAsked) throw new ToolgateError("UPSTREAM_ERROR", "The data-plane agent imported another kind of service.");
  // An agent has no say in what a program's command is.
  if (source.kind !== "stdio") return { ...listing, source: source as ServiceSource };
  return { ...listing, source: toStdioSource(input, before?.kind === "stdio" ? before : undefined) };
}

/** Reads a service's tools from the gateway or through its data-plane agent, with its references resolved there. */
export async function importFrom(
  context: OperationContext,
  given: ImportInput,
  stored?: ServiceAccess,
): Promise<ImportedService> {
  const { core, caller } = context;
  const input = withTidyAddress(given);
  requireMayStoreReferences(caller, { url: input.url, env: input.env, credential: input.auth });
  const agent = await chooseAgent(context, input, stored);
  const isMoved = stored && stored.source.networkAgent !== agent;
  if (isMoved && (input.kind === "builtin" || (input.kind === "stdio" && !agent))) requireAction(caller, "operator");
  const current = stored && carriedOver(input, stored, agent);
  const home = await core.networks.homeOf(caller.organization.id);
  if (!agent && !holdsReference(partsFor(input, current))) return { ...(await importDirectly(input, current)), home };

  const imported = agent
    ? await importThrough(home, agent, input, current)
    : (await importResolved(home.resolver, input, current)).listing;
  const source = { ...imported.source, networkAgent: agent };
  if (source.kind === "stdio") return { ...imported, source, allowPrivateNetwork: false, home };
  // Its token endpoint may be private too, since only the agent asks it.
  const asked = agent ? { ...input, allow_private_network: true } : input;
  const { credential, allowPrivateNetwork } = accessAt(placeAt(imported.source, source.url), asked, current);
  return { ...imported, source, credential, allowPrivateNetwork: allowPrivateNetwork && !agent, home };
}
