import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { limits } from "@/server/platform/limits";
import type { Guarded } from "../access/escalation-guard";
import { settingsField } from "../builtins/builtin-source";
import type { CatalogService } from "../catalog/catalog";
import { progressIdField } from "../catalog/import-progress";
import { importService } from "../catalog/import-service";
import { justDeleted, managesServices, namedService } from "../catalog/service-operations";
import { requireNoWayAround, requireUnbound } from "../catalog/service-guards";
import { addressOf, canRefresh, nextRefreshAt, originOf } from "../catalog/service-source";
import { requireMayReach, sourceFields } from "../catalog/source-fields";
import { replaceCredential, sealSource } from "../connections/sealed-access";
import type { Caller } from "../identity/caller";
import { defineOperation, overwrites, type OperationContext } from "../operations/operation";
import { runJob } from "./admin-job";
import { refreshService as refresh } from "./refresh-service";
import { syncService } from "./sync-service";

const outcome = z.object({
  name: z.string(),
  pending_count: z.int().describe("Changes that wait for review_tool_changes."),
  accepted_count: z.int().describe("Changes that the service accepted by itself."),
  warnings: z.array(z.string()),
});

async function outcomeOf({ rows }: OperationContext, { id, name }: CatalogService, accepted_count: number) {
  const row = await rows.service.findUnique({ where: { id }, select: { warnings: true } });
  if (!row) throw justDeleted(name);
  const pending_count = await rows.toolChange.count({ where: { serviceId: id, dismissed: false } });
  return { name, pending_count, accepted_count, warnings: JSON.parse(row.warnings) as string[] };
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
      return outcomeOf(context, service, await refresh(job, service.id));
    }),
});

export const reimportService = defineOperation({
  name: "reimport_service",
  description:
    "Give a service a new address or document, and read its tools from there. What you leave out stays, but for the " +
    "credential and allow_private_network: at another origin they must be given again. Changed tools wait for review.",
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
        const { keyring } = context.core;
        const input = { ...given, kind: service.kind, report };
        requireMayReach(context.caller, input);
        const requireMayMove = (author: Caller) => requireUnbound({ author }, service, "Changing where its tools lead");
        // Before the import too, which would fetch any address of the API with its credential.
        requireMayMove(context.caller);
        const imported = await importService(input, service.link);
        const { source, credential, allowPrivateNetwork } = imported;
        const credential_cleared = service.connection !== undefined && !credential;
        report({ stage: "storing" });
        const accepted = await syncService(job, service, imported, async (changing) => {
          const guarded = changing as Guarded;
          requireMayMove(guarded.author);
          requireNoWayAround(guarded, source);
          const { refreshMinutes } = await guarded.rows.service.findUniqueOrThrow({ where: { id: service.id } });
          await guarded.rows.service.update({
            where: { id: service.id },
            data: {
              sealedSource: sealSource(keyring, service.id, source),
              allowPrivateNetwork,
              linkRevision: { increment: 1 },
              refreshDueAt: canRefresh(source) ? nextRefreshAt(refreshMinutes) : null,
            },
          });
          await replaceCredential(guarded, keyring, service, credential, originOf(source));
          guarded.record({
            type: "service",
            targetId: service.id,
            before: {
              name,
              url: addressOf(service.link.source),
              allow_private_network: service.link.allowPrivateNetwork,
            },
            after: {
              ...{ name, url: addressOf(source), allow_private_network: allowPrivateNetwork },
              credential: given.auth ? "replaced" : credential_cleared ? "removed" : undefined,
            },
          });
        });
        return { ...(await outcomeOf(context, service, accepted)), credential_cleared };
      }),
    ),
});
