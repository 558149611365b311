import { z } from "zod";
import { ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { parseInput } from "@/server/platform/parse-input";
import type { Catalog, CatalogService } from "../catalog/catalog";
import { catalogOf, requireService, requireTool } from "../catalog/lookup";
import type { Caller } from "../identity/caller";
import { lineField, orJsonText, serviceNameField, toolNameField } from "../operations/fields";
import { defineOperation, overwrites, type OperationContext } from "../operations/operation";
import { digestOverrides, saveAccessRules, targetIdOf, type RuleEdit } from "./access-rules";
import { targetField, verdictShape } from "./fields";
import { RefusedTargets } from "./refused-targets";
import { requireManageableSubject, requireSubject, topicsOfRules, type FoundSubject } from "./subjects";
import { decideAccess } from "./tool-access";

const enabled = z
  .boolean()
  .nullable()
  .describe(
    "true allows, false denies, null removes the override. Only an owner can lift a denial that binds you too.",
  );
const expected = z
  .boolean()
  .nullable()
  .optional()
  .describe("The override that you last saw. If it has changed since, nothing is saved.");
const managesPermissions = {
  scope: "admin",
  action: "tool-permissions:ManageOthers",
  annotations: overwrites,
} as const;

async function saveRules(context: OperationContext, subjectId: string, edits: RuleEdit[]): Promise<void> {
  // A denial can give nobody more.
  const only = edits.filter((edit) => edit.enabled !== false).map(targetIdOf);
  return context.changeRights(
    { subjectIds: [subjectId], only },
    async (guarded) =>
      saveAccessRules(guarded, await requireManageableSubject(guarded.rows, guarded.author, subjectId), edits),
    await topicsOfRules(context.rows, subjectId),
  );
}

async function saveRule(context: OperationContext, subjectId: string, edit: RuleEdit) {
  await saveRules(context, subjectId, [edit]);
  return decideAccess((await requireSubject(context.rows, context.caller, subjectId)).caller, edit.service, edit.tool);
}

function targetOf(catalog: Catalog, caller: Caller, type: "service" | "tool", name: string) {
  if (type === "service") return { service: requireService(catalog, caller, name) };
  const tool = requireTool(catalog, caller, name);
  return { service: tool.service, tool };
}

export const setUserToolPermission = defineOperation({
  name: "set_user_tool_permission",
  group: "permissions",
  description:
    "Allow or deny one tool for one member, from their next call. It outranks their override for the service. " +
    "For a whole service, use set_user_service_permission.",
  route: "PUT /users/{target_user_id}/tools/{tool_name}",
  input: z.strictObject({ target_user_id: targetField, tool_name: toolNameField, enabled, expected }),
  output: verdictShape,
  ...managesPermissions,
  run: async (context, { target_user_id, tool_name, ...edit }) =>
    saveRule(context, target_user_id, {
      ...targetOf(await catalogOf(context), context.caller, "tool", tool_name),
      ...edit,
    }),
});

export const setUserServicePermission = defineOperation({
  name: "set_user_service_permission",
  group: "permissions",
  description: "Allow or deny all of a service's tools for one member. Their overrides for single tools still hold.",
  route: "PUT /users/{target_user_id}/services/{service_name}",
  input: z.strictObject({ target_user_id: targetField, service_name: serviceNameField, enabled, expected }),
  output: verdictShape,
  ...managesPermissions,
  run: async (context, { target_user_id, service_name, ...edit }) =>
    saveRule(context, target_user_id, {
      ...targetOf(await catalogOf(context), context.caller, "service", service_name),
      ...edit,
    }),
});

const batchEntry = z.strictObject({ type: z.enum(["service", "tool"]), name: toolNameField, enabled, expected });
const { $schema: _dialect, ...batchEntrySchema } = z.toJSONSchema(batchEntry);

/** A refusal as a value. */
async function failureOf(attempt: () => unknown): Promise<ToolgateError | undefined> {
  try {
    await attempt();
    return undefined;
  } catch (error) {
    if (error instanceof ToolgateError) return error;
    throw error;
  }
}

/** Saves all that can be saved, in one commit. Each failed attempt finds every refusal of its kind, so there are few. */
async function saveAllowed(context: OperationContext, subjectId: string, edits: RuleEdit[], catalog: Catalog) {
  const refused = new Map<RuleEdit, ToolgateError>();
  for (let pending = edits; pending.length > 0; pending = edits.filter((edit) => !refused.has(edit))) {
    const failure = await failureOf(() => saveRules(context, subjectId, pending));
    if (!failure) break;
    const blamed = failure instanceof RefusedTargets ? blame(failure, pending, catalog) : [];
    for (const [edit, error] of blamed[0] ? blamed : pending.map((one) => [one, failure] as const))
      refused.set(edit, error);
  }
  return refused;
}

/** A tool that is refused, and that no edit names, was opened by the edit of its service. */
function blame({ byTarget, code }: RefusedTargets, edits: RuleEdit[], catalog: Catalog) {
  const suspects = edits.filter(({ enabled }) => code !== "PERMISSION_DENIED" || enabled !== false);
  const among = (errors: RefusedTargets["byTarget"]) =>
    suspects.flatMap((edit) => {
      const error = errors.get(targetIdOf(edit));
      return error ? [[edit, error] as const] : [];
    });
  const named = among(byTarget);
  if (named.length > 0) return named;
  return among(new Map([...byTarget].map(([id, error]) => [catalog.toolsById.get(id ?? "")?.service.id, error])));
}

export const batchSetUserPermissions = defineOperation({
  name: "batch_set_user_permissions",
  group: "permissions",
  description:
    "Apply up to 500 overrides for one member. Each is answered on its own: one that fails does not stop the rest.",
  route: "POST /users/{target_user_id}/permissions",
  input: z.strictObject({
    target_user_id: targetField,
    // Entries are checked one by one below, so that a malformed one fails alone.
    operations: orJsonText(z.array(z.custom<z.input<typeof batchEntry>>().meta(batchEntrySchema)).min(1).max(500)),
  }),
  output: z.object({
    results: z.array(
      z.object({
        index: z.int(),
        name: z.string().optional(),
        success: z.boolean(),
        error: z.custom<ErrorBody>().optional(),
      }),
    ),
    succeeded: z.int(),
    failed: z.int(),
  }),
  ...managesPermissions,
  async run(context, { target_user_id, operations }) {
    await requireManageableSubject(context.rows, context.caller, target_user_id);
    const catalog = await catalogOf(context);
    const entries: { name?: string; edit?: RuleEdit; error?: ToolgateError }[] = [];
    for (const operation of operations) {
      const entry: (typeof entries)[number] = {};
      entry.error = await failureOf(() => {
        const { type, name, ...edit } = parseInput(batchEntry, operation);
        entry.name = name;
        entry.edit = { ...targetOf(catalog, context.caller, type, name), ...edit };
      });
      entries.push(entry);
    }
    const edits = entries.flatMap(({ edit }) => edit ?? []);
    const refused = await saveAllowed(context, target_user_id, edits, catalog);
    for (const entry of entries) if (entry.edit) entry.error = refused.get(entry.edit);
    const results = entries.map(({ name, error }, index) => ({ index, name, success: !error, error: error?.toJSON() }));
    const failed = results.filter(({ error }) => error).length;
    return { results, succeeded: results.length - failed, failed };
  },
});

/** A denial of one tool was set on purpose, so it stays, and so does the effect of a group's. */
function readsOnlyEdits({ subject, caller }: FoundSubject, service: CatalogService): RuleEdit[] {
  const edits = service.tools.map((tool) => {
    const own = subject.accessRules.get(tool.id);
    const isGroupDenied = caller.groups.some(({ accessRules }) => accessRules.get(tool.id) === false);
    const isAllowed = tool.effect === "read" && (own ?? !isGroupDenied);
    return { service, tool, enabled: own === false ? false : isAllowed || null };
  });
  return [{ service, enabled: false }, ...edits];
}

export const applyAccessPreset = defineOperation({
  name: "apply_access_preset",
  description:
    "Replace a subject's overrides in one service. reads_only allows today's reads and denies the rest, " +
    "tools that come later included, and keeps the denials of single tools; clear removes every override.",
  route: "PUT /users/{target_user_id}/services/{service_name}/preset",
  input: z.strictObject({
    target_user_id: targetField,
    service_name: serviceNameField,
    preset: z.enum(["reads_only", "clear"]),
    expected: lineField(100)
      .optional()
      .describe("The service's overrides_digest from list_user_access. If it has changed since, nothing is saved."),
  }),
  output: z.object({ allowed_tool_count: z.int(), tool_count: z.int() }),
  ...managesPermissions,
  async run(context, { target_user_id, service_name, preset, expected: seen }) {
    const { caller, rows } = context;
    const service = requireService(await catalogOf(context), caller, service_name);
    if (preset === "reads_only" && target_user_id === caller.organization.id) {
      throw invalidArgument(
        "preset",
        "can't be reads_only for the organization, which can only deny. Deny the writes instead",
      );
    }
    await context.changeRights(
      { subjectIds: [target_user_id], only: [service.id] },
      async (guarded) => {
        const found = await requireManageableSubject(guarded.rows, guarded.author, target_user_id);
        if (seen !== undefined && seen !== digestOverrides(found.subject, service)) {
          const message = `Someone else changed the overrides in \`${service.name}\` meanwhile. Nothing was saved.`;
          throw new ToolgateError("CONFLICT", message);
        }
        const cleared = [undefined, ...service.tools].map((tool) => ({ service, tool, enabled: null }));
        await saveAccessRules(guarded, found, preset === "clear" ? cleared : readsOnlyEdits(found, service));
      },
      await topicsOfRules(rows, target_user_id),
    );
    const { caller: subject } = await requireSubject(rows, caller, target_user_id);
    return {
      allowed_tool_count: service.tools.filter((tool) => decideAccess(subject, service, tool).allowed).length,
      tool_count: service.tools.length,
    };
  },
});
