import { stringifyJson, type Json, type JsonObject } from "@/server/platform/json";
import { listOf, objectOf, textOf, Unimportable, type ApiDocument, type Warn } from "../api-document";
import type { Serialization, Style } from "../binding";
import { isJsonType } from "../media-type";
import type { SchemaLibrary } from "../schema/schema-library";
import { combine, conjunctsOf } from "../schema/subschemas";
import { schemesOf } from "./read-security";

export type Place = "path" | "query" | "header" | "cookie";

export interface Parameter extends Serialization {
  name: string;
  place: Place;
  required: boolean;
  schema: Json;
  defaultText?: string;
}

const delimited: Style[] = ["spaceDelimited", "pipeDelimited", "tabDelimited"];
/** The first style of each place is its default. */
const stylesByPlace: Record<Place, [Style, ...Style[]]> = {
  path: ["simple", "label", "matrix", ...delimited],
  query: ["form", "deepObject", ...delimited],
  header: ["simple", ...delimited],
  cookie: ["form"],
};

// The body, the responses and the credential decide these.
const derivedHeaders = /^(accept|authorization|content-type|content-length)$/i;
export const transportHeaders =
  /^(host|connection|keep-alive|transfer-encoding|te|trailer|upgrade|expect|accept-encoding|proxy-.*)$/i;

/** The path item's parameters and the operation's, which replace those of the same name and place. */
export function mergeParameters(document: ApiDocument, pathItem: JsonObject, operation: JsonObject): JsonObject[] {
  const all = [...listOf(pathItem.parameters), ...listOf(operation.parameters)];
  const resolved = all.map((parameter) => document.resolve(parameter, "one of its parameters"));
  return [...new Map(resolved.map((parameter) => [identityOf(parameter), parameter])).values()];
}

function identityOf({ in: place, name }: JsonObject): string {
  return stringifyJson([place, place === "header" ? textOf(name)?.toLowerCase() : name]);
}

/** Leaves out the parameters that one of the operation's security schemes describes: the credential fills them. */
export function withoutCredentials(parameters: JsonObject[], document: ApiDocument, operation: JsonObject) {
  const identities = schemesOf(document, operation)
    .filter((scheme) => scheme.type === "apiKey")
    .map(identityOf);
  return parameters.filter((parameter) => !identities.includes(identityOf(parameter)));
}

/** Answers nothing for a header that is not the caller's to set. */
export function readParameter(source: JsonObject, schemas: SchemaLibrary, warn: Warn): Parameter | undefined {
  const name = textOf(source.name);
  if (!name?.isWellFormed()) throw new Unimportable("one of its parameters has no usable name");
  if (!Object.hasOwn(stylesByPlace, textOf(source.in) ?? "")) {
    throw new Unimportable(
      `its parameter \`${name}\` is in ${stringifyJson(source.in ?? null)}, which is no place for a parameter`,
    );
  }
  const place = source.in as Place;
  if (place === "header" && derivedHeaders.test(name)) return undefined;
  if (place === "header" && transportHeaders.test(name)) {
    warn(`the header \`${name}\` belongs to the connection, so it is no argument`);
    return undefined;
  }
  if ((place === "header" || place === "cookie") && !/^[\w!#$%&'*+.^`|~-]+$/.test(name)) {
    throw new Unimportable(`\`${name}\` can't be the name of a ${place}`);
  }

  const [mediaType, media] = Object.entries(objectOf(source.content))[0] ?? [];
  const isJson = mediaType !== undefined && isJsonType(mediaType);
  const schema = annotated(schemas.convert(source.schema ?? objectOf(media).schema, warn), source);
  // APIs give their version header a default, and then refuse a request without it.
  const defaults = place === "header" && !isJson ? conjunctsOf(schema, schemas.lookUp) : [];
  return {
    name,
    place,
    required: place === "path" || source.required === true,
    schema,
    defaultText: defaults.map((part) => textOf(part.default)).find((text) => text && /^[\x20-\x7e]+$/.test(text)),
    ...(isJson ? { style: "json", explode: false } : readSerialization(source, place, name)),
  };
}

export function readSerialization(source: JsonObject, place: Place, name: string): Serialization {
  const styles = stylesByPlace[place];
  const style = source.style === undefined ? styles[0] : styles.find((known) => known === source.style);
  if (!style)
    throw new Unimportable(`\`${name}\` has the style ${stringifyJson(source.style)}, which a ${place} can't have`);
  return { style, explode: typeof source.explode === "boolean" ? source.explode : style === "form" };
}

/** A schema with what its parameter or body says about it. */
export function annotated(schema: Json, owner: JsonObject): Json {
  const description = textOf(owner.description)?.trim();
  return combine(schema, {
    ...(description && { description }),
    ...(owner.deprecated === true && { deprecated: true }),
  });
}
