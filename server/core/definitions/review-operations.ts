import { z } from "zod";
import { digest } from "@/server/platform/crypto/tokens";
import type { ToolChange } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { parseJson, type Json, type JsonObject } from "@/server/platform/json";
import type { CatalogService, CatalogTool } from "../catalog/catalog";
import { declaredFields, describeDeclared } from "../catalog/declarations";
import { catalogOf, requireService } from "../catalog/lookup";
import { managesServices, namedService, readsServices } from "../catalog/service-operations";
import { inChunks, type StoredDefinition } from "../catalog/stored-definition";
import {
  idField,
  jsonObjectField,
  lineField,
  pageFields,
  pageSummary,
  summarizePage,
  toolNameField,
} from "../operations/fields";
import { defineOperation, overwrites } from "../operations/operation";
import { acceptChanges, outdatedReview } from "./accept-changes";
import { runJob } from "./admin-job";
import { loadRisks } from "./change-risks";
import { changedParts, changeKinds, definitionParts, type ChangeKind } from "./compare-tools";
import { loadChanges } from "./pending-changes";
import { requireMayAccept } from "./review-guard";
import { publishing } from "./sync-service";

const definition = z.object({
  description: z.string(),
  effect: z.string(),
  deprecated: z.boolean(),
  inputSchema: jsonObjectField,
  binding: z.custom<Json>().describe("How the call is made: the upstream's name, or its method and path."),
  ...declaredFields,
});

function describeDefinition(stored: StoredDefinition) {
  const { description, effect, deprecated } = stored;
  const inputSchema = parseJson(stored.inputSchema, Infinity) as JsonObject;
  const binding = parseJson(stored.binding, Infinity);
  return { description, effect, deprecated, inputSchema, binding, ...describeDeclared(stored) };
}

const versionOf = (changes: { id: string }[]) =>
  digest(
    changes
      .map(({ id }) => id)
      .sort()
      .join(),
  ).slice(0, 16);

/** Those that a newcomer can continue. One that is back with changes is still missing, but continues itself. */
async function goneTools(rows: ScopedClient, { id: serviceId, tools }: CatalogService): Promise<CatalogTool[]> {
  const where = { serviceId, kind: "changed", tool: { missingSince: { not: null } } };
  const backIds = new Set(
    (await rows.toolChange.findMany({ where, select: { toolId: true } })).map((one) => one.toolId),
  );
  return tools.filter(({ id, isMissing }) => isMissing && !backIds.has(id));
}

/** The missing tool that a newcomer most resembles, if one stands out. */
function likelyFormerSelf(missing: CatalogTool[], change: ToolChange): string | undefined {
  const likeness = ({ stored }: CatalogTool) =>
    (["description", "inputSchema", "binding"] as const).filter((part) => stored[part] === change[part]).length;
  const [best, second] = missing.toSorted((a, b) => likeness(b) - likeness(a));
  return best && likeness(best) > (second ? likeness(second) : 0) ? best.name : undefined;
}

export const listToolChanges = defineOperation({
  name: "list_tool_changes",
  description: "List what a service's upstream has added, changed or removed since its tools were approved.",
  route: "GET /services/{service}/changes",
  input: namedService.extend({
    dismissed: z.boolean().default(false).describe("List the dismissed ones, which can still be accepted."),
    ...pageFields(20, 100),
  }),
  output: z.object({
    changes: z.array(
      z.object({
        change_id: z.string(),
        kind: z.enum(changeKinds),
        tool_name: z.string().nullable().describe("Null for a tool that is not added yet."),
        source_name: z.string(),
        changed_parts: z.array(z.enum(definitionParts)),
        before: definition.nullable(),
        after: definition.nullable(),
        lost_fields: z.array(z.string()).describe("Guarded by a policy, and gone. Whom it binds can't call the tool."),
        likely_renames: z.string().optional().describe("The missing tool that this one resembles."),
        found_at: z.string(),
      }),
    ),
    missing_tools: z.array(z.string()).describe("Those that an added tool can continue."),
    version: z.string().describe("Stands for all of these changes in review_tool_changes."),
    ...pageSummary,
  }),
  ...readsServices,
  async run(context, input) {
    const { rows, caller } = context;
    const service = requireService(await catalogOf(context), caller, input.service);
    const where = { serviceId: service.id, dismissed: input.dismissed };
    const all = await rows.toolChange.findMany({
      where,
      select: { id: true },
      orderBy: [{ kind: "desc" }, { id: "asc" }],
    });
    const ids = all.slice(input.offset, input.offset + input.limit).map(({ id }) => id);
    const found = await rows.toolChange.findMany({
      where: { id: { in: ids } },
      include: { tool: true },
      orderBy: [{ kind: "desc" }, { id: "asc" }],
    });
    const risks = await loadRisks(rows, service);
    const missing = await goneTools(rows, service);
    const changes = found.map(({ tool, ...change }) => {
      const isEdit = tool !== null && change.kind === "changed";
      return {
        change_id: change.id,
        kind: change.kind as ChangeKind,
        tool_name: tool?.name ?? null,
        source_name: change.sourceName,
        changed_parts: isEdit ? changedParts(tool, change) : [],
        before: tool && describeDefinition(tool),
        after: change.kind === "removed" ? null : describeDefinition(change),
        lost_fields: isEdit ? risks.lostFields(tool.id, change) : [],
        likely_renames: change.kind === "added" ? likelyFormerSelf(missing, change) : undefined,
        found_at: change.createdAt.toISOString(),
      };
    });
    const missing_tools = missing.map(({ name }) => name);
    return { changes, missing_tools, version: versionOf(all), ...summarizePage(all.length, input) };
  },
});

const reviewInput = namedService.extend({
  decision: z.enum(["accept", "dismiss"]).describe("A dismissed change stays out until the upstream changes it again."),
  change_ids: z.array(idField).min(1).max(1000).optional(),
  version: lineField(100).optional().describe("From list_tool_changes, in place of change_ids: all in that list."),
  renames: z
    .array(z.strictObject({ change_id: idField, tool_name: toolNameField }))
    .max(1000)
    .default([])
    .describe("Added tools that continue a missing one, and so keep its name, rules and settings."),
});
type Review = z.output<typeof reviewInput>;

function chosenChanges(all: ToolChange[], { change_ids, version }: Review): ToolChange[] {
  if ((change_ids === undefined) === (version === undefined))
    throw invalidArgument("change_ids", "or else `version` is needed, and not both");
  if (version !== undefined) {
    const lists = [false, true].map((isDismissed) => all.filter(({ dismissed }) => dismissed === isDismissed));
    const seen = lists.find((list) => versionOf(list) === version);
    if (!seen) throw outdatedReview();
    return seen;
  }
  const ids = new Set(change_ids);
  const chosen = all.filter(({ id }) => ids.has(id));
  if (chosen.length < ids.size)
    throw new ToolgateError("NOT_FOUND", "A change is no longer pending as you saw it. List them again.");
  return chosen;
}

/** By the change's id, the missing tool's. */
function renamesOf(gone: CatalogTool[], chosen: ToolChange[], { renames, decision }: Review): Map<string, string> {
  const additions = new Set(chosen.filter(({ kind }) => kind === "added" && decision === "accept").map(({ id }) => id));
  const missing = new Map(gone.map(({ name, id }) => [name, id]));
  return new Map(
    renames.map(({ change_id, tool_name }, index) => {
      const toolId = missing.get(tool_name);
      if (!additions.delete(change_id))
        throw invalidArgument(`renames[${index}].change_id`, "must be an added tool that you accept, named once");
      if (!toolId || !missing.delete(tool_name))
        throw invalidArgument(`renames[${index}].tool_name`, "must be a missing tool of this service, named once");
      return [change_id, toolId];
    }),
  );
}

export const reviewToolChanges = defineOperation({
  name: "review_tool_changes",
  description: "Accept or dismiss pending changes. It approves exactly the definitions that list_tool_changes showed.",
  route: "POST /services/{service}/changes/review",
  input: reviewInput,
  output: z.object({ reviewed_count: z.int(), pending_count: z.int() }),
  ...managesServices,
  annotations: overwrites,
  run: (context, input) =>
    runJob(context, input.service, async (job, service) => {
      const { rows, caller } = context;
      const waiting = await loadChanges(rows, service.id);
      const chosen = chosenChanges(waiting, input);
      const renames = renamesOf(await goneTools(rows, service), chosen, input);
      if (input.decision === "accept") {
        requireMayAccept(caller, service, { waiting, chosen, renames });
        await publishing(job, service.id, () => acceptChanges(job.step, service, chosen, renames));
      } else {
        for await (const chunk of inChunks(chosen)) {
          await job.step(async ({ rows, record }) => {
            await rows.toolChange.updateMany({
              where: { id: { in: chunk.map(({ id }) => id) } },
              data: { dismissed: true },
            });
            const after = { service: service.name, dismissed: chunk.map(({ sourceName }) => sourceName) };
            record({ type: "tool", targetId: service.id, after });
          });
        }
      }
      const pending_count = await rows.toolChange.count({ where: { serviceId: service.id, dismissed: false } });
      return { reviewed_count: chosen.length, pending_count };
    }),
});
