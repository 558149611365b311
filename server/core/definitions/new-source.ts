import type { Guarded } from "../access/escalation-guard";
import { requireOwnAddress } from "../builtins/builtin-source";
import type { CatalogService } from "../catalog/catalog";
import { catalogOf } from "../catalog/lookup";
import { requireNoWayAround, requireUnbound } from "../catalog/service-guards";
import {
  addressOf,
  canRefresh,
  describeSource,
  nextRefreshAt,
  originOf,
  type ServiceSource,
} from "../catalog/service-source";
import { requireAddressFits, requireMayReach, type SourceInput } from "../catalog/source-fields";
import { ignoredByRule } from "../connections/auth-errors";
import { replaceServiceAuth } from "../connections/connection-rows";
import { rediscover, storeDiscovered } from "../connections/discover-app";
import { endConnections, type Ended } from "../connections/end-connections";
import { credentialForImport } from "../connections/listing-connections";
import { writeApp } from "../connections/oauth-app";
import { requireReachableService } from "../connections/reach";
import { sealSource } from "../connections/sealed-access";
import { isConnector } from "../connectors/connector-source";
import type { Caller } from "../identity/caller";
import { importFrom } from "../networks/import-from";
import type { OperationContext } from "../operations/operation";
import type { Job } from "./sync-service";

const settingsIn = (source: ServiceSource) =>
  isConnector(source) ? describeSource(source) : { settings: source.kind === "builtin" ? source.settings : undefined };

/** Its address is shown as before, so the history would else show no change. */
const hasNewSecret = (before: ServiceSource, after: ServiceSource) =>
  isConnector(before) && isConnector(after) && before.url !== after.url && addressOf(before) === addressOf(after);

/**
 * Reads a service's tools from a new address or document, and stores nothing. `write` moves the service there, and
 * answers the connections that this ends.
 */
export async function readNewSource(
  context: OperationContext,
  job: Job,
  service: CatalogService,
  given: Omit<SourceInput, "kind">,
) {
  const { core, caller } = context;
  const { keyring } = core;
  const { name } = service;
  requireOwnAddress(service.link.source);
  const input = { ...given, kind: service.kind };
  const isLocal = !!(given.network_agent ?? service.link.source.networkAgent);
  requireMayReach(context.caller, { ...input, local_only: given.local_only ?? isLocal });
  requireAddressFits(input);
  const requireMayMove = (author: Caller) => requireUnbound({ author }, service, "Changing where its tools lead");
  // Before the import too, which would fetch any address of the API with its credential.
  requireMayMove(context.caller);
  // It is read with one of the service's connections, and may end them.
  requireReachableService(await catalogOf(context), caller, name);
  if (given.auth && service.connectionRule === "personal") throw ignoredByRule(service);
  const { found, isMoved, warnings } = await rediscover(job, service, given);
  const held = isMoved || given.auth ? undefined : await credentialForImport(job, service, caller.member.id);
  const imported = await importFrom(context, input, { ...service.link, ...(held && { credential: held.credential }) });
  const { source, credential, allowPrivateNetwork } = imported;
  const isElsewhere = originOf(source) !== originOf(service.link.source);
  const credential_cleared = service.connection !== undefined && isElsewhere && !given.auth;
  const security = imported.security ?? (isElsewhere ? undefined : service.security);
  const isSignedOut = service.kind === "mcp" && !credential && security?.isRequired;
  if (isSignedOut) warnings.push("It was read without a connection, so no tool that it had is taken away.");
  const listing = {
    ...imported,
    isSignedIn: !!credential,
    isPartial: isSignedOut || (!isElsewhere && held?.isPersonal),
  };

  async function write(guarded: Guarded): Promise<Ended[]> {
    let ended: Ended[] = [];
    requireMayMove(guarded.author);
    requireNoWayAround(guarded, source);
    const { refreshMinutes } = await guarded.rows.service.findUniqueOrThrow({ where: { id: service.id } });
    await guarded.rows.service.update({
      where: { id: service.id },
      data: {
        sealedSource: sealSource(keyring, service.id, source),
        allowPrivateNetwork,
        security: security ? JSON.stringify(security) : null,
        linkRevision: { increment: 1 },
        refreshDueAt: canRefresh(source) ? nextRefreshAt(refreshMinutes) : null,
      },
    });
    const app = source.networkAgent ? undefined : (found ?? imported.app);
    if (isElsewhere) {
      // The service's `auth` keeps its id, and who may use it, if it is given again.
      ended = await endConnections(guarded, core, service, given.auth ? { isServiceAuth: false } : "all");
      await writeApp(guarded.rows, keyring, { organizationId: job.organizationId, serviceId: service.id }, app);
    } else if (app) ended = await storeDiscovered(guarded, job, service, app);
    if (given.auth) await replaceServiceAuth(guarded, keyring, { id: service.id, source }, credential);
    guarded.record({
      type: "service",
      targetId: service.id,
      before: {
        name,
        url: addressOf(service.link.source),
        allow_private_network: service.link.allowPrivateNetwork,
        network_agent: service.link.source.networkAgent,
        ...settingsIn(service.link.source),
      },
      after: {
        ...{
          name,
          url: addressOf(source),
          allow_private_network: allowPrivateNetwork,
          network_agent: source.networkAgent,
          ...settingsIn(source),
        },
        credential:
          given.auth || hasNewSecret(service.link.source, source)
            ? "replaced"
            : credential_cleared
              ? "removed"
              : undefined,
      },
    });
    return ended;
  }
  return { listing, warnings, credential_cleared, write };
}
