import { stringifyJson, type JsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { listedName, tokenArgument } from "./aliases";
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

// Callers with no policy or default on a tool share its schema, and so its listed form.
const listedSchemas = new WeakMap<JsonObject, ListedSchema>();

export function strictFormOf(full: JsonObject): ListedSchema {
  let listed = listedSchemas.get(full);
  if (!listed) listedSchemas.set(full, (listed = toListedSchema(full)));
  return listed;
}

/** For a client that reads all of JSON Schema. There is none if the tool needs an alias for the gateway's own argument. */
export function toWholeSchema(full: JsonObject): ListedSchema | undefined {
  const text = stringifyJson(full);
  if (text.includes(`"${tokenArgument}"`)) return undefined;
  // The gateway writes those headers itself, from the arguments as policies leave them.
  const withoutHeaderMarks = (key: string, value: unknown) =>
    key === "x-mcp-header" && typeof value === "string" ? undefined : value;
  const schema = { properties: {}, ...(JSON.parse(text, withoutHeaderMarks) as Schema), type: "object" as const };
  return { schema, choices: [], isAbridged: false };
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
