import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { limits } from "@/server/platform/limits";
import type { Guarded } from "../access/escalation-guard";
import { settingsField } from "../builtins/builtin-source";
import type { CatalogService } from "../catalog/catalog";
import { progressIdField } from "../catalog/import-progress";
import { importService } from "../catalog/import-service";
import { catalogOf } from "../catalog/lookup";
import { justDeleted, managesServices, namedService } from "../catalog/service-operations";
import { requireNoWayAround, requireUnbound } from "../catalog/service-guards";
import { addressOf, canRefresh, nextRefreshAt, originOf, type ServiceSource } from "../catalog/service-source";
import { requireMayReach, sourceFields } from "../catalog/source-fields";
import { ignoredByRule } from "../connections/auth-errors";
import { replaceServiceAuth } from "../connections/connection-rows";
import { followMetadata, rediscover, storeDiscovered } from "../connections/discover-app";
import { endConnections, revokeInBackground, type Ended } from "../connections/end-connections";
import { credentialForImport } from "../connections/listing-connections";
import { writeApp } from "../connections/oauth-app";
import { requireReachableService } from "../connections/reach";
import { sealSource } from "../connections/sealed-access";
import type { Caller } from "../identity/caller";
import { defineOperation, overwrites, type OperationContext } from "../operations/operation";
import { runJob } from "./admin-job";
import { refreshService as refresh } from "./refresh-service";
import { syncService } from "./sync-service";

const outcome = z.object({
  name: z.string(),
  pending_count: z.int().describe("Changes that wait for review_tool_changes."),
  accepted_count: z.int().describe("Changes that the service accepted by itself."),
  cleared_connection_count: z
    .int()
    .describe("Connections that ended, since they were for another origin or token endpoint."),
  warnings: z.array(z.string()),
});

async function outcomeOf(
  { rows }: OperationContext,
  { id, name }: CatalogService,
  accepted_count: number,
  { ended, warnings }: { ended: Ended[]; warnings: string[] },
) {
  const row = await rows.service.findUnique({ where: { id }, select: { warnings: true } });
  if (!row) throw justDeleted(name);
  const pending_count = await rows.toolChange.count({ where: { serviceId: id, dismissed: false } });
  return {
    name,
    pending_count,
    accepted_count,
    cleared_connection_count: ended.length,
    warnings: [...warnings, ...(JSON.parse(row.warnings) as string[])],
  };
}

export const refreshService = defineOperation({
  name: "refresh_service",
  description: "Read a service's tools again. What has changed waits for review; a failure changes nothing.",
  route: "POST /services/{service}/refresh",
  input: namedService,
  output: outcome,
  ...managesServices,
  annotations: { ...overwrites, destructiveHint: false, openWorldHint: true },
  run: (context, input) =>
    runJob(context, input.service, async (job, service) => {
      if (!canRefresh(service.link.source))
        throw new ToolgateError(
          "CONFLICT",
          `\`${service.name}\` has no address to read its tools from. Use reimport_service.`,
        );
      if (!service.enabled) throw new ToolgateError("CONFLICT", `\`${service.name}\` is disabled. Enable it first.`);
      const { ended, warnings } = await followMetadata(job, service);
      const accepted = await refresh(job, service.id).catch((error: unknown) => {
        // With its sign-ins gone it can't be read, but the answer must say that they are gone.
        if (ended.length === 0) throw error;
        return 0;
      });
      return outcomeOf(context, service, accepted, { ended, warnings });
    }),
});

const settingsIn = (source: ServiceSource) => (source.kind === "builtin" ? source.settings : undefined);

export const reimportService = defineOperation({
  name: "reimport_service",
  description:
    "Give a service a new address or document, and read its tools from there. What you leave out stays, but for the " +
    "connections and allow_private_network: another origin ends them. Changed tools wait for review.",
  route: "PUT /services/{service}/source",
  input: namedService.extend({
    ...sourceFields,
    settings: settingsField.optional(),
    progress_id: progressIdField.optional(),
  }),
  output: outcome.extend({ credential_cleared: z.boolean() }),
  ...managesServices,
  annotations: { ...overwrites, openWorldHint: true },
  maxRequestBytes: limits.importRequestBytes,
  run: (context, { service: name, progress_id, ...given }) =>
    context.core.imports.track(context.caller, progress_id, (report) =>
      runJob(context, name, async (job, service) => {
        const { core, caller } = context;
        const { keyring } = core;
        const input = { ...given, kind: service.kind, report };
        requireMayReach(context.caller, input);
        const requireMayMove = (author: Caller) => requireUnbound({ author }, service, "Changing where its tools lead");
        // Before the import too, which would fetch any address of the API with its credential.
        requireMayMove(context.caller);
        // It is read with one of the service's connections, and may end them.
        requireReachableService(await catalogOf(context), caller, name);
        if (given.auth && service.connectionRule === "personal") throw ignoredByRule(service);
        const { found, isMoved, warnings } = await rediscover(job, service, given);
        const held = isMoved || given.auth ? undefined : await credentialForImport(job, service, caller.member.id);
        const imported = await importService(input, { ...service.link, ...(held && { credential: held.credential }) });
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
        let ended: Ended[] = [];
        report({ stage: "storing" });
        const accepted = await syncService(job, service, listing, async (changing) => {
          const guarded = changing as Guarded;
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
          const app = found ?? imported.app;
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
              settings: settingsIn(service.link.source),
            },
            after: {
              ...{
                name,
                url: addressOf(source),
                allow_private_network: allowPrivateNetwork,
                settings: settingsIn(source),
              },
              credential: given.auth ? "replaced" : credential_cleared ? "removed" : undefined,
            },
          });
        });
        revokeInBackground(core, ended);
        return { ...(await outcomeOf(context, service, accepted, { ended, warnings })), credential_cleared };
      }),
    ),
});
