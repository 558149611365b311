import type { Filter } from "scim2-parse-filter";
import { z } from "zod";
import { parseInput } from "@/server/platform/parse-input";
import { matches, parseFilter, withoutCoreSchema } from "./filter";
import { attributeOf, findKey, isAttributes, scimError, without, type Attributes } from "./protocol";

// RFC 7644, 3.5.2. A path reaches only a resource's own properties, whatever names it holds.

interface Step {
  name: string;
  filter?: Filter;
}

export interface PatchOperation {
  op: "add" | "replace" | "remove";
  path: [Step, ...Step[]];
  value?: unknown;
}

const patchBody = z.object({
  Operations: z
    .array(
      z.object({
        op: z
          .string()
          .toLowerCase()
          .pipe(z.enum(["add", "replace", "remove"])),
        path: z.string().max(2000).nullish(),
        value: z.unknown().optional(),
      }),
    )
    .min(1)
    .max(1000),
});

/** An operation with no path becomes one for each attribute of its value. */
export function readPatch(body: Attributes): PatchOperation[] {
  const { Operations } = parseInput(patchBody, { Operations: attributeOf(body, "Operations") });
  return Operations.flatMap(({ op, path, value }) => {
    if (op !== "remove" && value === undefined)
      throw scimError("invalidValue", `An operation to ${op} needs a \`value\`.`);
    if (path) return { op, path: parsePath(path), value };
    if (op === "remove" || !isAttributes(value))
      throw scimError("noTarget", "An operation needs a `path`, or else an object of attributes to add or replace.");
    return Object.entries(value).map(([key, inner]) => ({ op, path: parsePath(key), value: inner }));
  });
}

function parsePath(text: string): PatchOperation["path"] {
  if (/^urn:[\w:.-]+:(User|Group)$/.test(text)) return [{ name: text }];
  const parts = /^(?:(urn:[\w:.-]+):)?([a-z][\w-]*)(?:\[(.+)\])?(?:\.([a-z$][\w-]*))?$/i.exec(withoutCoreSchema(text));
  if (!parts) throw scimError("invalidPath", `\`${text}\` is no attribute path.`);
  const [, extension, name = "", filter, inner] = parts;
  const steps: PatchOperation["path"] = [{ name, filter: filter ? parseFilter(filter) : undefined }];
  if (inner) steps.push({ name: inner });
  return extension ? [{ name: extension }, ...steps] : steps;
}

export const asList = (value: unknown): unknown[] => (value == null ? [] : [value].flat());

export function applyPatch(resource: Attributes, operation: PatchOperation): Attributes {
  return patchAt(resource, operation.path, operation) as Attributes;
}

/** Answers what `current` becomes; nothing, if it is removed. */
function patchAt(current: unknown, steps: Step[], operation: PatchOperation): unknown {
  const [step, ...rest] = steps;
  if (!step) return patchValue(current, operation);
  if (Array.isArray(current)) return current.map((item) => patchAt(item, steps, operation));
  if (!isAttributes(current) && operation.op === "remove") return current;
  const holder = isAttributes(current) ? current : {};
  const inner = attributeOf(holder, step.name);
  const patched = step.filter
    ? patchMatching(asList(inner), step.filter, rest, operation)
    : patchAt(inner, rest, operation);
  return patched == null
    ? without(holder, [step.name])
    : { ...holder, [findKey(holder, step.name) ?? step.name]: patched };
}

function patchMatching(items: unknown[], filter: Filter, rest: Step[], operation: PatchOperation): unknown[] {
  if (operation.op === "remove" || items.some((item) => matches(item, filter)))
    return items.flatMap((item) => (matches(item, filter) ? asList(patchAt(item, rest, operation)) : [item]));
  // Entra sets `emails[type eq "work"].value` whether or not there is such an element.
  if (filter.op !== "eq") throw scimError("noTarget", "No element matches the path's filter.");
  return [...items, patchAt({ [filter.attrPath]: filter.compValue }, rest, operation)];
}

function patchValue(current: unknown, { op, value }: PatchOperation): unknown {
  if (Array.isArray(current) && op !== "replace" && value != null) {
    const identityOf = (item: unknown) => JSON.stringify(attributeOf(item, "value") ?? item);
    const named = new Set(asList(value).map(identityOf));
    const others = asList(current).filter((item) => !named.has(identityOf(item)));
    return op === "add" ? [...others, ...asList(value)] : others;
  }
  if (op === "remove") return undefined;
  return isAttributes(current) && isAttributes(value) ? { ...without(current, Object.keys(value)), ...value } : value;
}
