import { parseJson, type JsonObject } from "@/server/platform/json";
import type { Changing } from "../audit/change";
import type { OperationContext } from "../operations/operation";

/** One member's or organization's defaults, by the id of a service or of a tool. */
type Layers = ReadonlyMap<string, JsonObject>;

/** All that can fill one member's calls. */
export interface SavedDefaults {
  organization: Layers;
  self: Layers;
}

export const parseValues = (text: string) => parseJson(text, Infinity) as JsonObject;

async function loadLayers(rows: OperationContext["rows"], subjectId: string): Promise<Layers> {
  const found = await rows.parameterDefaults.findMany({ where: { subjectId } });
  return new Map(found.map(({ targetId, values }) => [targetId, parseValues(values)]));
}

/** Nothing, for a member who has none in an organization that has none. */
export function savedDefaultsOf({
  core: { tenants },
  caller: { organization, member },
}: Pick<OperationContext, "core" | "caller">): Promise<SavedDefaults | undefined> {
  const { id } = organization;
  return tenants.cached(id, "defaults", member.id, async (rows) => {
    const [shared, self] = await Promise.all([
      tenants.cached(id, "defaults", id, () => loadLayers(rows, id)),
      loadLayers(rows, member.id),
    ]);
    return shared.size + self.size > 0 ? { organization: shared, self } : undefined;
  });
}

/** As the history shows a layer. */
export const recordedLayer = (service: string, toolName: string | undefined, defaults: JsonObject) =>
  Object.keys(defaults).length > 0 ? { service, tool_name: toolName ?? null, defaults } : undefined;

/** For a member who is being removed. */
export async function deleteDefaultsOf({ rows, record }: Changing, subjectId: string): Promise<void> {
  const where = { subjectId };
  const layers = await rows.parameterDefaults.findMany({ where, include: { service: { select: { name: true } } } });
  if (layers.length === 0) return;
  const tools = await rows.tool.findMany({
    where: { id: { in: layers.map(({ targetId }) => targetId) } },
    select: { id: true, name: true },
  });
  for (const { service, serviceId, targetId, values } of layers) {
    const before = recordedLayer(service.name, tools.find(({ id }) => id === targetId)?.name, parseValues(values));
    record({ type: "parameter_defaults", subjectId, targetId: serviceId, before });
  }
  await rows.parameterDefaults.deleteMany({ where });
}
