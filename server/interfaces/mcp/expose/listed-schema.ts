import type { JsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { listedName } from "./aliases";
import { anything, isAnything, type Outline } from "./outline";
import { readOutline } from "./read-outline";

type Schema = Record<string, unknown>;

export interface ListedSchema {
  schema: { type: "object"; properties: Record<string, Schema> };
  /** The root's choices, in words. */
  choices: string[];
  /** Deep or recursive parts are listed by their type alone. */
  isAbridged: boolean;
}

const depthsToTry = [10, 5, 3, 2];

/** A schema as the strictest client takes it. It accepts whatever the full one does, under aliases. */
export function toListedSchema(full: JsonObject): ListedSchema {
  for (const depth of depthsToTry) {
    const { isExhausted, ...listed } = listTo(full, depth);
    if (!isExhausted && JSON.stringify(listed.schema).length <= limits.listedSchemaCharacters) return listed;
  }
  return listTo(full, 1);
}

function listTo(full: JsonObject, depth: number) {
  const { outline, ...reading } = readOutline(full, depth);
  const { properties, required, additionalProperties } = outline;
  const root = write({ ...anything, properties, required, additionalProperties });
  return { ...reading, schema: { type: "object" as const, properties: {}, ...root } };
}

function write({
  type,
  notes,
  keywords,
  properties,
  required,
  additionalProperties: extras,
  ...outline
}: Outline): Schema {
  // Some clients refuse an array with no `items`, and a required name with no property.
  const items = outline.items ?? (type?.includes("array") ? anything : undefined);
  const members = new Map(properties);
  for (const name of required ?? [])
    if (!members.has(name)) members.set(name, extras === false ? anything : (extras ?? anything));
  const schema = {
    type: type?.length === 1 ? type[0] : type,
    description: notes.join(" ").trim() || undefined,
    enum: outline.enum,
    ...keywords,
    properties: members.size > 0 ? Object.fromEntries([...members].map(writeProperty)) : undefined,
    required: required?.length ? [...new Set(required)].map(listedName) : undefined,
    additionalProperties: extras && (isAnything(extras) ? undefined : write(extras)),
    items: items && write(items),
    anyOf: outline.anyOf?.map(write),
  };
  return Object.fromEntries(Object.entries(schema).filter(([, value]) => value !== undefined));
}

function writeProperty([name, outline]: [string, Outline]): [string, Schema] {
  const alias = listedName(name);
  return [
    alias,
    write(alias === name ? outline : { ...outline, notes: [`Stands for \`${name}\`.`, ...outline.notes] }),
  ];
}
