import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { stringifyJson, type JsonObject } from "@/server/platform/json";
import { findRefusal, requireAction } from "../access/actions";
import { accessDenied, decideAccess, keyCovers } from "../access/tool-access";
import type { CatalogService, CatalogTool } from "../catalog/catalog";
import { catalogOf, mayUse, requireService, requireTool, requireVisibleService } from "../catalog/lookup";
import type { Caller } from "../identity/caller";
import { jsonObjectField, listedOnlyWith, orJsonText, serviceNameField, toolNameField } from "../operations/fields";
import { defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import { voidConsentTo } from "../workflows/schedules/void-consent";
import { checkDefaults } from "./check-defaults";
import { parseValues, recordedLayer, savedDefaultsOf } from "./layers";
import { resolveDefaults } from "./resolve-defaults";

const defaultsLimits = { namesInLayer: 50, layerCharacters: 4000, layersOfSubject: 200 } as const;

/** Whoever may set parameter policies can steer other members' arguments already. */
const organizationAction = "tool-permissions:ManageOthers";

const scopes = ["organization", "self"] as const;
type LayerScope = (typeof scopes)[number];

const target = z.strictObject({
  service: serviceNameField.min(1),
  tool_name: toolNameField.optional().describe("For this tool only."),
});
const layer = target.extend({
  scope: z
    .enum(scopes)
    .default("self")
    .describe("Whose defaults.")
    .register(listedOnlyWith, { action: organizationAction }),
});

export const defaultsView = z.object({
  service: z.string(),
  tool_name: z.string().optional(),
  layers: z
    .array(z.object({ scope: z.enum(scopes), tool_name: z.string().nullable(), defaults: jsonObjectField }))
    .describe("A later one beats an earlier one. A tool_name of null is the whole service."),
  effective: jsonObjectField.describe("What your calls to that tool get or, with none named, the service-wide ones."),
  warnings: z.array(z.string()),
});

interface Target {
  service: CatalogService;
  tool?: CatalogTool;
}

const managesOrganization = (caller: Caller) => !findRefusal(caller, { scope: "admin", action: organizationAction });
const isWithinKey = ({ key }: Caller, { service, tool }: Target) => !key || keyCovers(key, service.name, tool?.name);

async function findTarget(context: OperationContext, input: z.output<typeof target>): Promise<Target> {
  const { caller } = context;
  const catalog = await catalogOf(context);
  const isUnlimited = managesOrganization(caller) && !caller.key?.allowedServices && !caller.key?.allowedTools;
  const service = (isUnlimited ? requireService : requireVisibleService)(catalog, caller, input.service);
  if (input.tool_name === undefined) return { service };
  const tool = requireTool(catalog, caller, input.tool_name);
  if (tool.service.id !== service.id) throw invalidArgument("tool_name", `is not a tool of \`${service.name}\``);
  if (!isWithinKey(caller, { service, tool })) throw accessDenied(tool.name, { allowed: false, rule: "key" });
  return { service, tool };
}

export async function readDefaults(
  context: OperationContext,
  { service, tool }: Target,
  warnings: string[] = [],
): Promise<z.output<typeof defaultsView>> {
  const { caller } = context;
  const saved = await savedDefaultsOf(context);
  const isManager = managesOrganization(caller);
  const layers = scopes.flatMap((scope) => {
    const isShown = (one: CatalogTool) =>
      scope === "self" || isManager ? isWithinKey(caller, { service, tool: one }) : mayUse(caller, one);
    const tools = tool ? [tool] : service.tools.filter(({ id }) => saved?.[scope].has(id));
    return [undefined, ...tools.filter(isShown)].map((one) => ({
      scope,
      tool_name: one?.name ?? null,
      defaults: saved?.[scope].get((one ?? service).id) ?? {},
    }));
  });
  const view = { service: service.name, tool_name: tool?.name, layers, warnings };
  if (!tool) return { ...view, effective: { ...saved?.organization.get(service.id), ...saved?.self.get(service.id) } };

  const resolved = saved && mayUse(caller, tool) ? resolveDefaults(saved, caller, tool) : undefined;
  const unused = [...(resolved?.misfits ?? []), ...(resolved?.overridden ?? [])]
    .filter(([name]) => !warnings.some((warning) => warning.startsWith(`\`${name}\` `)))
    .map(([name, reason]) => `\`${name}\` on \`${tool.name}\`: it is not used, since ${reason}.`);
  return { ...view, effective: Object.fromEntries(resolved?.values ?? []), warnings: [...warnings, ...unused] };
}

/** A member's defaults fill the calls of all their keys, so a key may write only those of tools that it can call. */
function requireMayWrite(caller: Caller, scope: LayerScope, found: Target): void {
  if (scope === "organization") requireAction(caller, organizationAction);
  if (isWithinKey(caller, found)) return;
  const message = "This key is limited to some tools, and a default for the whole service fills others too.";
  throw new ToolgateError("PERMISSION_DENIED", `${message} Give a tool_name.`, { rule: "key" });
}

function requireWithinLimits(values: JsonObject): void {
  const { namesInLayer, layerCharacters } = defaultsLimits;
  if (Object.keys(values).length <= namesInLayer && stringifyJson(values).length <= layerCharacters) return;
  const limit = `A layer holds at most ${namesInLayer} defaults, in ${layerCharacters} characters of JSON.`;
  throw new ToolgateError("TOO_LARGE", `${limit} Remove some with null, or send long values with each call.`);
}

function editLayer(
  context: OperationContext,
  scope: LayerScope,
  found: Target,
  edit: (before: JsonObject) => JsonObject,
): Promise<void> {
  const { service, tool } = found;
  const { organization, member } = context.caller;
  const where = { subjectId: (scope === "self" ? member : organization).id, targetId: (tool ?? service).id };
  return context.change(["defaults"], async ({ rows, record, author }) => {
    requireMayWrite(author, scope, found);
    const row = await rows.parameterDefaults.findFirst({ where });
    const before = parseValues(row?.values ?? "{}");
    const after = edit(before);
    const values = stringifyJson(after);
    if (values === (row?.values ?? "{}")) return;
    requireWithinLimits(after);
    await rows.parameterDefaults.deleteMany({ where });
    if (values !== "{}") {
      const { layersOfSubject } = defaultsLimits;
      if ((await rows.parameterDefaults.count({ where: { subjectId: where.subjectId } })) >= layersOfSubject) {
        const message = `At most ${layersOfSubject} services and tools can have defaults. Remove some first.`;
        throw new ToolgateError("TOO_LARGE", message);
      }
      if ((await rows.service.count({ where: { id: service.id } })) === 0)
        throw new ToolgateError("NOT_FOUND", `The service \`${service.name}\` was just deleted.`);
      const data = { ...where, organizationId: organization.id, serviceId: service.id, values };
      await rows.parameterDefaults.create({ data });
    }
    record({
      type: "parameter_defaults",
      subjectId: where.subjectId,
      targetId: service.id,
      before: recordedLayer(service.name, tool?.name, before),
      after: recordedLayer(service.name, tool?.name, after),
    });
    const filled = (tool ? [tool] : service.tools).map(({ name }) => name);
    await voidConsentTo({ rows, record }, filled, scope === "self" ? member.id : undefined);
  });
}

const setParameterDefaults = defineOperation({
  name: "set_parameter_defaults",
  group: "core",
  description:
    "Save arguments that a service's calls always need, such as a team id, to fill calls that omit them. " +
    "It merges; null removes one; {} only reads. Not for one-off values or secrets.",
  route: "PATCH /services/{service}/parameter-defaults",
  input: layer.extend({ defaults: orJsonText(jsonObjectField) }),
  output: defaultsView,
  scope: "tasks:create",
  action: null,
  annotations: overwrites,
  async run(context, { scope, defaults, ...named }) {
    const { caller } = context;
    const found = await findTarget(context, named);
    const { service, tool } = found;
    if (Object.keys(defaults).length === 0) return readDefaults(context, found);
    requireMayWrite(caller, scope, found);
    requireWithinLimits(defaults);

    const added = Object.entries(defaults).filter(([, value]) => value !== null);
    if (tool && scope === "self" && added.length > 0 && !mayUse(caller, tool))
      throw accessDenied(tool.name, decideAccess(caller, service, tool));
    const tools = tool ? [tool] : service.tools.filter((one) => scope === "organization" || mayUse(caller, one));
    const warnings = await checkDefaults(caller, tools, added);
    await editLayer(context, scope, found, (before) => {
      const absent = Object.keys(defaults).filter((name) => defaults[name] === null && !Object.hasOwn(before, name));
      warnings.push(...absent.map((name) => `\`${name}\` was not in that layer, so nothing was removed.`));
      return Object.fromEntries(Object.entries({ ...before, ...defaults }).filter(([, value]) => value !== null));
    });
    return readDefaults(context, found, warnings);
  },
});

const getParameterDefaults = defineOperation({
  name: "get_parameter_defaults",
  description: "Read your own and the organization's saved defaults for a service, and what they come to.",
  route: "GET /services/{service}/parameter-defaults",
  input: target,
  output: defaultsView,
  scope: "integrations:read",
  action: null,
  annotations: reads,
  run: async (context, input) => readDefaults(context, await findTarget(context, input)),
});

const deleteParameterDefaults = defineOperation({
  name: "delete_parameter_defaults",
  description: "Remove one whole layer of saved defaults. To remove one default, save it as null.",
  route: "DELETE /services/{service}/parameter-defaults",
  input: layer,
  output: defaultsView,
  scope: "tasks:create",
  action: null,
  annotations: overwrites,
  async run(context, { scope, ...named }) {
    const found = await findTarget(context, named);
    await editLayer(context, scope, found, () => ({}));
    return readDefaults(context, found);
  },
});

export const defaultsOperations = [setParameterDefaults, getParameterDefaults, deleteParameterDefaults] as const;
