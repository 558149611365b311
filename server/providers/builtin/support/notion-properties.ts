import { z } from "zod";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { ExactNumber, isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { toText } from "../../openapi/call/argument-text";
import { at, keep, listAt, pick, textAt, type Shape } from "../shape";
import { instant } from "./inputs";
import { compact, unlessEmpty } from "./results";

// Notion wraps each value of a page in its type. Tools take and give plain values instead.

const maxPieces = 100;
// Notion takes 2,000 UTF-16 units in a piece. A piece never ends inside a character.
const piece = /[^]{1,2000}(?![\udc00-\udfff])/g;

export function toRichText(text: string, argument: string): Json[] {
  const pieces = toText(text, argument).match(piece) ?? [];
  if (pieces.length > maxPieces) throw invalidArgument(argument, "is over Notion's limit of 200,000 characters");
  return pieces.map((content) => ({ text: { content } }));
}

export const plainText = (richText: Json | undefined) =>
  listAt(richText, "")
    .map((part) => textAt(part, "plain_text") ?? "")
    .join("");

const propertiesOf = (holder: Json) => {
  const properties = at(holder, "properties");
  return isJsonObject(properties) ? Object.entries(properties) : [];
};

const typeOf = (property: Json) => textAt(property, "type") ?? "";
const isTitle = ([, property]: [string, Json]) => typeOf(property) === "title";
const contentOf = (property: Json) => (isJsonObject(property) ? (property[typeOf(property)] ?? null) : null);

const person = keep("id", "name");
const each = (shape: Shape): Shape => ["", shape];

/** A type that is not here is plain already. */
const readers: Partial<Record<string, Shape>> = {
  title: plainText,
  rich_text: plainText,
  select: "name",
  status: "name",
  multi_select: each("name"),
  relation: each("id"),
  people: each(person),
  created_by: person,
  last_edited_by: person,
  files: each({ name: "name", url: (file) => at(contentOf(file), "url") }),
  date: (date) => (at(date, "end") ? pick(date, keep("start", "end")) : at(date, "start")),
  unique_id: (id) =>
    [at(id, "prefix"), at(id, "number")].flatMap((part) => (part ? [toText(part, "id")] : [])).join("-"),
  formula: plainValue,
  rollup: plainValue,
  array: each(plainValue),
};

export function plainValue(property: Json): Json {
  const content = contentOf(property);
  return content === null ? null : pick(content, readers[typeOf(property)] ?? "");
}

/** An item of a property that is read page by page holds one part of its text, or one person or relation. */
export function plainItem(item: Json): Json {
  const isText = ["title", "rich_text"].includes(typeOf(item));
  return isText ? plainText([contentOf(item)]) : plainValue(item);
}

/** A data source has a title of its own. A page's is one of its properties. */
export const titleOf = (holder: Json) =>
  plainText(at(holder, "title") ?? at(propertiesOf(holder).find(isTitle)?.[1], "title"));

export const plainProperties = (page: Json): JsonObject =>
  Object.fromEntries(propertiesOf(page).flatMap((entry) => (isTitle(entry) ? [] : [[entry[0], plainValue(entry[1])]])));

const maxReferences = 25;

/** A page comes with only the first 25 relations, people or mentions of each property. */
export function incompleteProperties(page: Json): string[] | undefined {
  const isReference = (part: Json) => at(part, "mention") ?? at(part, "object") === "user";
  const cut = propertiesOf(page).filter(
    ([, property]) =>
      at(property, "has_more") === true || listAt(contentOf(property), "").filter(isReference).length >= maxReferences,
  );
  return unlessEmpty(cut.map(([name]) => name));
}

/** Each property of a data source, with the choices that it has. */
export const describeProperties = (source: Json): JsonObject =>
  Object.fromEntries(
    propertiesOf(source).map(([name, property]) => {
      const settings = contentOf(property);
      const about = { options: at(settings, "options[].name"), data_source_id: at(settings, "data_source_id") };
      return [name, compact({ type: typeOf(property), ...about })];
    }),
  );

// Sent as it was given, since Notion keeps a date and a time apart.
const moment = z.string().refine((text) => instant.safeParse(text).success);
const listOf = (key: string) =>
  z
    .array(z.string().transform((value) => ({ [key]: value })))
    .max(100)
    .nullable()
    .transform((items) => items ?? []);
const choice = {
  takes: "an option's name, or null",
  schema: z
    .string()
    .transform((name) => ({ name }))
    .nullable(),
};
const line = { takes: "text, or null", schema: z.string().min(1).nullable() };

const writers: Partial<Record<string, { takes: string; schema: z.ZodType<Json> }>> = {
  rich_text: { takes: "text, or null", schema: z.string().nullable() },
  number: { takes: "a number, or null", schema: z.union([z.number(), z.instanceof(ExactNumber)]).nullable() },
  checkbox: { takes: "true or false", schema: z.boolean() },
  url: line,
  email: line,
  phone_number: line,
  select: choice,
  status: choice,
  multi_select: { takes: "a list of up to 100 options' names", schema: listOf("name") },
  people: { takes: "a list of up to 100 user ids", schema: listOf("id") },
  relation: { takes: "a list of up to 100 page ids", schema: listOf("id") },
  date: {
    takes: "an ISO 8601 date or a time with its zone, an object with start and end, or null",
    schema: z
      .union([moment.transform((start) => ({ start })), z.strictObject({ start: moment, end: moment })])
      .nullable(),
  },
};

/** A property by its exact name, so that a rule on it can't be dodged by another spelling. */
export function findProperty(holder: Json, name: string, argument: string): Json {
  const known = new Map(propertiesOf(holder));
  const property = known.get(name);
  if (property) return property;
  throw invalidArgument(argument, `is no property there. It has ${[...known.keys()].join(", ")}`);
}

/** Plain values as Notion takes them. `holder` is the page or data source that tells their types. */
export function toProperties(
  holder: Json,
  title: string | undefined,
  values: Record<string, unknown> = {},
): JsonObject {
  const entries = Object.entries(values).map(([name, value]): [string, Json] => {
    const argument = `properties.${name}`;
    const type = typeOf(findProperty(holder, name, argument));
    if (type === "title") throw invalidArgument(argument, "is the title: give it as `title`");
    const writer = writers[type];
    if (!writer) throw invalidArgument(argument, `is of the type ${type}, which can't be set here`);
    const { success, data } = writer.schema.safeParse(value);
    if (!success) throw invalidArgument(argument, `is of the type ${type}, so it must be ${writer.takes}`);
    return [name, { [type]: type === "rich_text" ? toRichText(textAt(data, "") ?? "", argument) : data }];
  });
  const titleName = propertiesOf(holder).find(isTitle)?.[0] ?? "title";
  if (title !== undefined) entries.push([titleName, { title: toRichText(title, "title") }]);
  return Object.fromEntries(entries);
}
