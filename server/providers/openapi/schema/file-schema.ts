import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { objectOf, textOf, textsOf } from "../api-document";
import { isTextType } from "../media-type";
import { inPlaceClosure } from "./flatten-body";
import { combine, isInPlace, mapSubschemas } from "./subschemas";

type LookUp = (ref: string) => Json;

/** 2.0 and 3.0 say `format: binary`; 3.1 gives a media type and no encoding. */
export function describesBytes(schema: JsonObject): boolean {
  const mediaType = textOf(schema.contentMediaType);
  return schema.format === "binary" || (mediaType !== undefined && !schema.contentEncoding && !isTextType(mediaType));
}

/** What a caller gives for bytes. `usage` tells them how. */
export function base64Schema(bytes: JsonObject, usage: string): JsonObject {
  const description = [textOf(bytes.description), usage].filter(Boolean).join("\n\n");
  const type = textsOf(bytes.type).includes("null") ? ["string", "null"] : "string";
  const schema: JsonObject = { type, contentEncoding: "base64", description };
  // The document counts bytes, and four characters carry three.
  if ("minLength" in bytes) schema.minLength = Math.ceil((Number(bytes.minLength) * 4) / 3);
  if ("maxLength" in bytes) schema.maxLength = Math.ceil(Number(bytes.maxLength) / 3) * 4;
  return schema;
}

const fileUsage = "The file as base64. To name it and its type: data:image/png;name=photo.png;base64,...";

/** A multipart body's schema with its files as base64, and the names of those fields. */
export function withFilesAsBase64(body: Json, mediaTypeOf: (field: string) => string | undefined, lookUp: LookUp) {
  const fileFields = new Set<string>();

  const rewriteField = (name: string, field: Json): Json => {
    const mediaType = mediaTypeOf(name);
    // In 3.1 a file may also be a field with no type, whose encoding names a media type.
    const isFile = (schema: JsonObject) =>
      describesBytes(schema) ||
      (mediaType !== undefined && !isTextType(mediaType) && Object.keys(schema).every((key) => key === "description"));
    const levels = inPlaceClosure(field, lookUp).flatMap((part) => [part, ...inPlaceClosure(part.items, lookUp)]);
    if (!levels.some(isFile)) return field;
    fileFields.add(name);
    const rewriteFile = (schema: JsonObject) => (isFile(schema) ? base64Schema(schema, fileUsage) : schema);
    return rewriteInPlace(field, lookUp, (schema) =>
      schema.items ? { ...schema, items: rewriteInPlace(schema.items, lookUp, rewriteFile) } : rewriteFile(schema),
    );
  };

  const schema = rewriteInPlace(body, lookUp, (part) => {
    const fields = Object.entries(objectOf(part.properties)).map(([name, field]) => [name, rewriteField(name, field)]);
    return fields.length > 0 ? { ...part, properties: Object.fromEntries(fields) as JsonObject } : part;
  });
  return { schema, fileFields };
}

/** Named schemas are copied, since a JSON body elsewhere may share them. */
function rewriteInPlace(schema: Json, lookUp: LookUp, rewrite: (level: JsonObject) => JsonObject): Json {
  if (!isJsonObject(schema)) return schema;
  const { $ref: ref, ...siblings } = schema;
  if (typeof ref === "string") return rewriteInPlace(combine(lookUp(ref), siblings), lookUp, rewrite);
  return rewrite(mapSubschemas(schema, (each, key) => (isInPlace(key) ? rewriteInPlace(each, lookUp, rewrite) : each)));
}
