import { invalidArgument } from "@/server/platform/invalid-arguments";
import type { JsonObject } from "@/server/platform/json";
import { nearestNames, quoted } from "@/server/platform/text";
import type { CatalogTool } from "../catalog/catalog";
import type { JsonKind } from "./denylist";
import { eachItem, parsePath, writePath, type FieldPath, type Step } from "./field-path";
import { policyTypes, type PolicyType } from "./parameter-policy";
import { SchemaField } from "./schema-field";

export interface ToolField {
  name: string;
  path: FieldPath;
  field: SchemaField;
}

const maxListedFields = 500;
const maxListedDepth = 6;

/** A tool's fields, shallow ones first. A schema can be recursive, so `isComplete` says whether these are all. */
export function listFields(schema: JsonObject): { fields: ToolField[]; isComplete: boolean } {
  const found: ToolField[] = [{ name: "", path: [], field: new SchemaField(schema) }];
  let isComplete = true;
  for (const parent of found) {
    const steps: Step[] = [...parent.field.names];
    if (parent.field.keyword("items")) steps.push(eachItem);
    for (const step of steps) {
      const path: FieldPath = [...parent.path, step];
      const field = parent.field.child(step);
      if (path.length > maxListedDepth || found.length > maxListedFields) isComplete = false;
      else if (field) found.push({ name: writePath(path), path, field });
    }
  }
  return { fields: found.slice(1), isComplete };
}

/** An argument whose own name has a dot or brackets, such as `filter.name`, is found by that name too. */
export function findField(schema: JsonObject, name: string): ToolField | undefined {
  const root = new SchemaField(schema);
  for (const path of [[name], parsePath(name)]) {
    const field = typeof path[0] === "string" ? root.at(path) : undefined;
    if (field) return { name: writePath(path), path, field };
  }
  return undefined;
}

export function requireField(tool: CatalogTool, name: string): ToolField {
  const found = findField(tool.inputSchema, name);
  if (found) return found;
  const nearest = nearestNames(
    name,
    listFields(tool.inputSchema).fields.map((field) => field.name),
    3,
  );
  const advice = nearest.length > 0 ? `Try ${quoted(nearest, " or ")}` : "Call get_tool_schema for its fields";
  throw invalidArgument("field_name", `must be a field of \`${tool.name}\`, which has no \`${name}\`. ${advice}`);
}

export function fittingTypes({ path, field }: ToolField): PolicyType[] {
  const is = (kind: JsonKind) => field.kinds.includes(kind);
  const holds = (kind: JsonKind) => field.element.kinds.includes(kind);
  const canBeOmitted = path.at(-1) !== eachItem;
  const holdsScalars = holds("string") || holds("number") || holds("boolean");
  const fits: Record<PolicyType, boolean> = {
    default_value: canBeOmitted,
    forced_value: canBeOmitted,
    forced_append: canBeOmitted && (is("array") || is("string")),
    required_override: canBeOmitted,
    allowlist: holdsScalars,
    denylist: holdsScalars,
    domain_allowlist: holds("string"),
    pattern: holds("string"),
    range: is("number"),
    max_length: is("string"),
    max_items: is("array"),
  };
  return policyTypes.filter((type) => fits[type]);
}
