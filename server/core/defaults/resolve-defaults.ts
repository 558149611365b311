import type { Json } from "@/server/platform/json";
import type { CatalogTool } from "../catalog/catalog";
import type { Caller } from "../identity/caller";
import { effectivePolicies } from "../policies/effective-policies";
import { declarationOf, findOverridingPolicy, whyMisfit } from "./fit";
import type { SavedDefaults } from "./layers";

/** What one caller's defaults come to on one tool. */
export interface Resolved {
  values: Map<string, Json>;
  /** Why a default is not used, by its name. One of a less specific layer may stand in for it. */
  misfits: Map<string, string>;
  overridden: Map<string, string>;
}

// Callers, tools and loaded defaults are replaced, never changed.
const resolvedByCaller = new WeakMap<Caller, WeakMap<CatalogTool, { saved: SavedDefaults; resolved: Resolved }>>();

/** Nothing, if no layer concerns the tool. */
export function resolveDefaults(saved: SavedDefaults, caller: Caller, tool: CatalogTool): Resolved | undefined {
  const { id, service } = tool;
  const { organization, self } = saved;
  const layers = [self.get(id), self.get(service.id), organization.get(id), organization.get(service.id)];
  if (!layers.some(Boolean)) return undefined;
  let byTool = resolvedByCaller.get(caller);
  if (!byTool) resolvedByCaller.set(caller, (byTool = new WeakMap()));
  const known = byTool.get(tool);
  if (known?.saved === saved) return known.resolved;

  const policies = effectivePolicies(caller, id);
  const resolved: Resolved = { values: new Map(), misfits: new Map(), overridden: new Map() };
  for (const [name, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    const field = resolved.values.has(name) ? undefined : declarationOf(tool, name);
    if (!field) continue;
    const policy = findOverridingPolicy(policies, name);
    const misfit = policy ? undefined : whyMisfit(tool, field, value);
    if (policy) resolved.overridden.set(name, `an admin's \`${policy.type}\` policy decides it`);
    else if (misfit) resolved.misfits.set(name, misfit);
    else resolved.values.set(name, value);
  }
  byTool.set(tool, { saved, resolved });
  return resolved;
}
