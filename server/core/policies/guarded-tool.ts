import type { JsonObject } from "@/server/platform/json";
import { isConnectorKind } from "@/server/providers/connectors/kinds";
import type { CatalogTool } from "../catalog/catalog";
import type { Caller } from "../identity/caller";
import { effectivePolicies } from "./effective-policies";
import { compileEnforcer, type Enforced, type Enforcer } from "./enforce";
import { reflectSchema } from "./reflect-schema";

interface Compiled {
  enforce?: Enforcer;
  schema?: JsonObject;
}

// Callers and tools are replaced, never changed, so nothing here can go stale. A tool is known by its parsed schema,
// so that what is compiled for it goes when that does.
const compiledByCaller = new WeakMap<Caller, WeakMap<JsonObject, Compiled>>();

function compiledFor(caller: Caller, { inputSchema }: CatalogTool): Compiled {
  let byTool = compiledByCaller.get(caller);
  if (!byTool) compiledByCaller.set(caller, (byTool = new WeakMap()));
  let compiled = byTool.get(inputSchema);
  if (!compiled) byTool.set(inputSchema, (compiled = {}));
  return compiled;
}

/** The arguments that this caller's call goes on with. Throws a `PolicyViolation`. */
export function applyPolicies(caller: Caller, tool: CatalogTool, args: JsonObject): Enforced {
  const compiled = compiledFor(caller, tool);
  const sendsDefaults = tool.service.kind === "builtin" || isConnectorKind(tool.service.kind);
  compiled.enforce ??= compileEnforcer(tool.inputSchema, effectivePolicies(caller, tool.id), sendsDefaults);
  return compiled.enforce(args);
}

/** The tool's input schema with this caller's policies written in. */
export function schemaFor(caller: Caller, tool: CatalogTool): JsonObject {
  return (compiledFor(caller, tool).schema ??= reflectSchema(tool.inputSchema, effectivePolicies(caller, tool.id)));
}
