import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import type { DataPolicy } from "@/server/providers/connectors/connector";
import { asEdits, editDataPolicy, namesMore } from "@/server/providers/connectors/data-policy";
import type { GivenCredential } from "@/server/providers/credential";
import { editSettings, providerOf } from "../../builtins/builtin-source";
import type { CatalogService } from "../../catalog/catalog";
import type { ImportedService } from "../../catalog/import-service";
import { requireNoWayAround } from "../../catalog/service-guards";
import { openLink } from "../../catalog/service-link";
import { requireFreeName } from "../../catalog/service-names";
import { originOf, type ServiceKind } from "../../catalog/service-source";
import { requireMayReach, requirePolicyFits, type SourceInput } from "../../catalog/source-fields";
import { originAt } from "../../connections/addresses";
import { checkPolicy } from "../../connectors/ask-system";
import { isConnector, type ConnectorSource } from "../../connectors/connector-source";
import { adminLinkOf } from "../../connectors/reach-system";
import { jobOf } from "../../definitions/admin-job";
import { readNewSource } from "../../definitions/new-source";
import { importFrom } from "../../networks/import-from";
import { ifAny } from "../export/defaults";
import { authOf, isUnfilled, placeOf, type Place } from "../export/describe-service";
import { serviceDefaults, type DefinitionsEntry, type ServiceEntry } from "../file-schema";
import type { Path } from "../file/faults";
import { askBeforeContact } from "./ask-first";
import { fillAuth, fillPlace, mayCompareSecrets } from "./fill-secrets";
import { fault, followsFromAnother, isSameJson, type Plan } from "./plan";

// Asks a service's upstream for its tools, if the service is new or has moved.

export interface ServiceRequest {
  path: Path;
  entry: ServiceEntry;
  definitions?: DefinitionsEntry & { path: Path };
}

export interface ReadService extends ServiceRequest {
  current?: CatalogService;
  /** As it will be, but for its tools and its credential. */
  service: CatalogService;
  /** Absent if the file has none, or lacks its secret. */
  auth?: GivenCredential;
  /** For a new service, and for one whose document is in the file. */
  imported?: ImportedService;
  /** `imported` is all that its upstream has. */
  isListed?: boolean;
  move?: Awaited<ReturnType<typeof readNewSource>> & { isUnread: boolean };
}

type Settings = "kind" | "enabled" | "connectionRule" | "displayName" | "defaultAccess" | "acceptsChanges";

function outcomeOf(entry: ServiceEntry, kind: ServiceKind, base: Omit<CatalogService, Settings>): CatalogService {
  const usual = serviceDefaults(kind === "builtin");
  return {
    ...{ ...base, kind, enabled: entry.enabled, connectionRule: entry.connection_rule },
    displayName: entry.display_name ?? providerOf(base.link.source)?.displayName ?? entry.name,
    description: entry.description || undefined,
    defaultAccess: entry.default_access ?? usual.default_access,
    acceptsChanges: entry.accept_changes ?? usual.accept_changes,
  };
}

/** Whether nothing is there to ask for its tools. */
function isUnread({ entry, definitions }: ServiceRequest, kind: ServiceKind, place: Place, current?: CatalogService) {
  const isPasted = kind === "openapi" && !place.spec_url;
  const wasPasted = current && !placeOf(current.link.source).spec_url;
  if (isPasted && entry.spec === undefined && !definitions && !wasPasted)
    throw fault("It needs `spec_url`, `spec`, or an entry under `definitions`.");
  return isPasted || isUnfilled(place);
}

const isLockedOut = (error: unknown) =>
  error instanceof ToolgateError && [401, 403].includes(error.details.upstream_status as number);

async function readNew(plan: Plan, request: ServiceRequest): Promise<ReadService> {
  const { entry, definitions, path } = request;
  const { name, kind, spec, access_policy } = entry;
  await requireFreeName(plan.context.rows, name);
  if (!kind) throw fault(`No service is named \`${name}\` yet, so it needs a \`kind\`.`);
  const place = fillPlace(plan, entry, undefined);
  const auth = fillAuth(plan, entry, undefined);
  const input = { ...place, kind, spec, auth, access_policy, allow_private_network: entry.allow_private_network };
  if (!plan.may("services:Manage", path)) throw followsFromAnother;
  requireMayReach(plan.snapshot.author, input);

  const lacksAuth = entry.auth !== undefined && !auth;
  // A connector's tools are known without its system, which would only refuse the connection.
  let isListed = spec !== undefined || !(isUnread(request, kind, place) || (place.isSystem && lacksAuth));
  if (place.isSystem && !isListed && (access_policy?.tables ?? access_policy?.masked_columns))
    plan.warnings.add(`\`${name}\` can't be reached yet, so the names in its access policy were not checked.`);
  askBeforeContact(plan, entry, place, !isListed);
  const imported = await importFrom(plan.context, { ...input, isUnread: !isListed }).catch((error: unknown) => {
    if (!lacksAuth || !definitions || !isLockedOut(error)) throw error;
    isListed = false;
    return importFrom(plan.context, { ...input, isUnread: true });
  });
  requireNoWayAround(plan.facts, imported.source);
  const told = definitions?.security;
  if (lacksAuth || (told && !imported.security))
    imported.security = {
      isRequired: lacksAuth || told?.required === true,
      schemes: (imported.security ?? told)?.schemes ?? [],
    };
  const { awaitsAuthorization = false, security, warnings } = imported;
  const service = { id: newId(), name, revision: 1, warnings, awaitsAuthorization, security, tools: [] };
  return {
    ...{ ...request, auth, imported, isListed: isListed && !awaitsAuthorization },
    service: outcomeOf(entry, kind, { ...service, link: openLink(imported) }),
  };
}

/** To a re-import, what is left out stays as it is. In a file it is the default. */
function editsFor(kind: ServiceKind, place: Place, stored: Place): Partial<SourceInput> {
  if (kind === "stdio") return { ...place, args: place.args ?? [], cwd: place.cwd ?? "", env: place.env ?? {} };
  if (place.isSystem) return { ...place, ca_certificate: place.ca_certificate ?? null };
  if (kind !== "builtin") return place;
  const cleared = Object.fromEntries(Object.keys(stored.settings ?? {}).map((name) => [name, null]));
  return {
    ...place,
    url: place.url === stored.url && place.network_agent === stored.network_agent ? undefined : place.url,
    settings: { ...cleared, ...place.settings },
  };
}

/** For a connector that stays where it is. */
async function withPolicy(
  plan: Plan,
  read: ReadService,
  source: ConnectorSource,
  wanted: DataPolicy,
): Promise<ReadService> {
  const { service, path } = read;
  // The check would tell whoever may only read which tables there are.
  if (namesMore(wanted, source.policy) && !plan.may("services:Manage", path)) throw followsFromAnother;
  const policy = await checkPolicy(await adminLinkOf(plan.context, service), wanted, source.policy);
  return { ...read, service: { ...service, link: { ...service.link, source: { ...source, policy } } } };
}

async function readExisting(plan: Plan, request: ServiceRequest, current: CatalogService): Promise<ReadService> {
  const { entry, path } = request;
  const { kind, link } = current;
  const { source } = link;
  if (entry.kind && entry.kind !== kind)
    throw fault(`\`${entry.name}\` is of the kind "${kind}" here. To make it another, delete it first.`);
  if (!mayCompareSecrets(plan, entry, path, current)) throw followsFromAnother;
  const [stored, place, provider] = [placeOf(source), fillPlace(plan, entry, current), providerOf(source)];
  place.url ??= provider ? new URL(provider.baseUrl).href : stored.url;
  if (source.kind === "builtin")
    place.settings = ifAny(editSettings({ ...source, settings: {} }, entry.settings).settings);
  const origin = originOf({ ...source, ...(place.url && { url: place.url }), networkAgent: place.network_agent });
  const isElsewhere = origin !== originOf(source);
  const auth = fillAuth(plan, entry, isElsewhere ? undefined : authOf(link.credential));
  const isMarkChanged = entry.allow_private_network !== link.allowPrivateNetwork;
  const hasMoved =
    isMarkChanged || (Object.keys(place) as (keyof Place)[]).some((key) => !isSameJson(place[key], stored[key]));
  const read = { ...request, current, auth, service: outcomeOf(entry, kind, current) };
  const policy = isConnector(source) ? editDataPolicy(entry.access_policy) : undefined;
  if (!hasMoved && entry.spec === undefined)
    return policy && isConnector(source) ? withPolicy(plan, read, source, policy) : read;
  if (!plan.may("services:Manage", path)) throw followsFromAnother;

  const isMarkNew = isMarkChanged || isElsewhere || originAt(place.spec_url) !== originAt(stored.spec_url);
  const given = {
    ...editsFor(kind, place, stored),
    local_only: place.network_agent !== undefined,
    access_policy: policy && asEdits(policy),
    allow_private_network: isMarkNew ? entry.allow_private_network : undefined,
    auth: isElsewhere || !isSameJson(auth, authOf(link.credential)) ? auth : undefined,
    isUnread: isUnread(request, kind, place, current),
  };
  if (hasMoved || given.auth) askBeforeContact(plan, entry, place, given.isUnread);
  const move = hasMoved ? await readNewSource(plan.context, jobOf(plan.context), current, given) : undefined;
  if (move) requireNoWayAround(plan.facts, move.listing.source);
  const withSpec = { ...given, kind, spec: entry.spec, isUnread: false };
  const imported = entry.spec === undefined ? undefined : await importFrom(plan.context, withSpec, link);
  const { source: moved, allowPrivateNetwork } = move?.listing ?? link;
  return {
    ...{ ...read, imported, move: move && { ...move, isUnread: given.isUnread } },
    service: { ...read.service, link: { ...link, source: moved, allowPrivateNetwork } },
  };
}

export function readService(plan: Plan, request: ServiceRequest): Promise<ReadService> {
  const { entry } = request;
  const current = plan.snapshot.catalog.services.get(entry.name);
  const kind = current?.kind ?? entry.kind;
  if (kind) requirePolicyFits(kind, entry.access_policy);
  if (entry.allow_private_network && entry.network_agent)
    throw fault("`allow_private_network` is not for a service that a data-plane agent serves.");
  if (entry.allow_private_network && kind === "stdio")
    throw fault('`allow_private_network` is not for the kind "stdio".');
  return current ? readExisting(plan, request, current) : readNew(plan, request);
}
