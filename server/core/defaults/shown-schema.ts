import type { Json, JsonObject } from "@/server/platform/json";
import type { CatalogTool } from "../catalog/catalog";
import type { OperationContext } from "../operations/operation";
import { schemaFor } from "../policies/guarded-tool";
import { withDefaults } from "../policies/reflect-schema";
import { savedDefaultsOf } from "./layers";
import { resolveDefaults } from "./resolve-defaults";

const shownSchemas = new WeakMap<Map<string, Json>, JsonObject>();

/** Gives a tool's input schema as this caller is shown it: with their policies and their defaults written in. */
export async function schemaShower(context: Pick<OperationContext, "core" | "caller">) {
  const { caller } = context;
  const saved = await savedDefaultsOf(context);
  return (tool: CatalogTool): JsonObject => {
    const schema = schemaFor(caller, tool);
    const values = saved && resolveDefaults(saved, caller, tool)?.values;
    if (!values?.size) return schema;
    let shown = shownSchemas.get(values);
    if (!shown) shownSchemas.set(values, (shown = withDefaults(schema, values)));
    return shown;
  };
}
