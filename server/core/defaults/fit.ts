import { LRUCache } from "lru-cache";
import { digest } from "@/server/platform/crypto/tokens";
import { stringifyJson, type Json } from "@/server/platform/json";
import type { CatalogTool } from "../catalog/catalog";
import { overlaps, parsePath } from "../policies/field-path";
import type { PolicyRule } from "../policies/parameter-policy";
import { SchemaField } from "../policies/schema-field";

/** What a tool declares of an argument. Most tools of a large service are ruled out before their schema is parsed. */
export function declarationOf(tool: CatalogTool, name: string): SchemaField | undefined {
  if (!tool.stored.inputSchema.includes(JSON.stringify(name))) return undefined;
  return new SchemaField(tool.inputSchema).child(name);
}

// A check compiles a validator, and a service's tools mostly declare an argument alike.
const misfits = new LRUCache<string, string>({ max: 5000 });

/** Why the tool's schema refuses this value, if it does: "it must be integer". */
export function whyMisfit(tool: CatalogTool, field: SchemaField, value: Json): string | undefined {
  const declared = stringifyJson(field.parts);
  const key = digest(stringifyJson([declared.includes('"$ref"') ? tool.stored.inputSchema : "", declared, value]));
  let reason = misfits.get(key);
  if (reason === undefined) misfits.set(key, (reason = field.findRefused([value])?.reason ?? ""));
  return reason || undefined;
}

/**
 * The policy that a saved default gives way to. An admin's default would be beaten by it, and a demand that the caller
 * state the value would be dodged. A value forced inside the argument still lets the rest of it be filled.
 */
export function findOverridingPolicy(policies: readonly PolicyRule[], name: string): PolicyRule | undefined {
  return policies.find(({ type, field }) => {
    const path = parsePath(field);
    if (!overlaps(path, [name])) return false;
    return type === "default_value" || type === "required_override" || (type === "forced_value" && path.length === 1);
  });
}
