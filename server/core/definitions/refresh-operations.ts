import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { limits } from "@/server/platform/limits";
import type { Guarded } from "../access/escalation-guard";
import { settingsField } from "../builtins/builtin-source";
import type { CatalogService } from "../catalog/catalog";
import { progressIdField } from "../catalog/import-progress";
import { justDeleted, managesServices, namedService } from "../catalog/service-operations";
import { canRefresh } from "../catalog/service-source";
import { sourceFields } from "../catalog/source-fields";
import { followMetadata } from "../connections/discover-app";
import { revokeInBackground, type Ended } from "../connections/end-connections";
import { defineOperation, overwrites, type OperationContext } from "../operations/operation";
import { runJob } from "./admin-job";
import { readNewSource } from "./new-source";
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
        const { listing, warnings, credential_cleared, write } = await readNewSource(context, job, service, {
          ...given,
          report,
        });
        let ended: Ended[] = [];
        report({ stage: "storing" });
        const accepted = await syncService(job, service, listing, async (changing) => {
          ended = await write(changing as Guarded);
        });
        revokeInBackground(context.core, ended);
        return { ...(await outcomeOf(context, service, accepted, { ended, warnings })), credential_cleared };
      }),
    ),
});
