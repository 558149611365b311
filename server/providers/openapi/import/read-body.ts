import type { Json, JsonObject } from "@/server/platform/json";
import { objectOf, textOf, Unimportable, type Warn } from "../api-document";
import type { BodyFormat, FieldBinding } from "../binding";
import { essenceOf, isJsonType, isMediaType, isTextType } from "../media-type";
import { base64Schema, describesBytes, withFilesAsBase64 } from "../schema/file-schema";
import { describesObject } from "../schema/flatten-body";
import type { SchemaLibrary } from "../schema/schema-library";
import { conjunctsOf } from "../schema/subschemas";
import { annotated, readSerialization } from "./read-parameters";

export interface Body {
  format: BodyFormat;
  schema: Json;
  required: boolean;
}

const formType = "application/x-www-form-urlencoded";
const multipartType = "multipart/form-data";
const isAnyType = (type: string) => type === "*/*" || type === "application/*";

/** Best first: the types whose content can be checked against the schema. */
const preferences: ((essence: string) => boolean)[] = [
  (type) => type === "application/json",
  // Where both kinds of patch share one schema, it is that of the object and not of a list of changes.
  (type) => isJsonType(type) && !type.includes("json-patch") && !type.includes("*"),
  isJsonType,
  (type) => type === formType,
  (type) => type === multipartType,
  isAnyType,
  (type) => isTextType(type) && /^(text|application)\//.test(type),
  (type) => !type.startsWith("multipart/"),
];

/** Picks the media type to send. Answers nothing if there is no body that can be sent. */
export function readBody(requestBody: JsonObject, schemas: SchemaLibrary, warn: Warn): Body | undefined {
  const content = objectOf(requestBody.content);
  const required = requestBody.required === true;
  const offered = Object.keys(content);
  if (offered.length === 0) return undefined;

  const usable = offered.filter(isMediaType);
  const mediaType = preferences.flatMap((prefers) => usable.filter((type) => prefers(essenceOf(type))))[0];
  if (mediaType === undefined) {
    const problem = `a body of the type ${offered.join(" or ")} can't be sent`;
    if (required) throw new Unimportable(problem);
    warn(`${problem}, so the tool takes none`);
    return undefined;
  }
  const media = objectOf(content[mediaType]);
  const { format, schema } = readMedia(mediaType, media, usable, schemas, warn);
  return { format, schema: annotated(schema, requestBody), required };
}

function readMedia(mediaType: string, media: JsonObject, offered: string[], schemas: SchemaLibrary, warn: Warn) {
  const essence = essenceOf(mediaType);
  const schema = schemas.convert(media.schema, warn);
  const parts = conjunctsOf(schema, schemas.lookUp);
  const bytes = parts.find(describesBytes);
  const isObject = describesObject(schema, schemas.lookUp);
  const isStructured = isObject || parts.some((part) => part.type === "array");
  const result = (format: BodyFormat, schema: Json) => ({ format, schema });

  if (isJsonType(essence) || (isAnyType(essence) && !bytes)) {
    return result({ kind: "json", mediaType: essence.includes("*") ? "application/json" : mediaType }, schema);
  }
  if (essence === multipartType || (essence === formType && !parts.some((part) => part.type === "string"))) {
    if (!isObject && parts.some((part) => part.type)) throw new Unimportable(`its ${essence} body is not an object`);
    const fields = isObject ? schema : { ...objectOf(schema), type: "object" };
    return readForm(mediaType, fields, objectOf(media.encoding), schemas);
  }

  if (isStructured) {
    warn(
      `a body of the type ${essence} can't be built from its schema, so the caller gives it ready-made and unchecked`,
    );
  }
  if (isTextType(essence) && !bytes) {
    const text = isStructured || !parts.some((part) => part.type);
    const format: BodyFormat = { kind: "text", mediaType: textMediaType(mediaType) };
    return result(
      format,
      text ? { ...(!isStructured && objectOf(schema)), type: "string", contentMediaType: essence } : schema,
    );
  }
  const mediaTypes = [mediaType, ...offered.filter((type) => type !== mediaType && !type.startsWith("multipart/"))];
  const choice = mediaTypes.length > 1 || essence.includes("*");
  const usage = choice
    ? `The bytes as base64, of the type ${mediaTypes.join(" or ")}. Name theirs, unless it is the first: data:<media type>;base64,...`
    : `The ${essence} bytes as base64.`;
  return result({ kind: "binary", mediaTypes }, base64Schema(bytes ?? {}, usage));
}

/** Text is always sent as UTF-8, which `text/*` doesn't assume. */
function textMediaType(declared: string): string {
  const type = declared.replace(/^text\/\*/, "text/plain").replace(/;\s*charset=[^;]*/i, "");
  return type.startsWith("text/") || type !== declared ? `${type}; charset=utf-8` : type;
}

function readForm(mediaType: string, declared: Json, encodings: JsonObject, schemas: SchemaLibrary) {
  const kind = essenceOf(mediaType) === formType ? "form" : "multipart";
  const mediaTypeOf = (name: string) =>
    textOf(objectOf(encodings[name]).contentType)
      ?.split(",")
      .map((type) => type.trim())
      .find(isMediaType);
  const { schema, fileFields } =
    kind === "multipart"
      ? withFilesAsBase64(declared, mediaTypeOf, schemas.lookUp)
      : { schema: declared, fileFields: new Set<string>() };

  const fields = [...new Set([...Object.keys(encodings), ...fileFields])].map((name): FieldBinding => {
    const encoding = objectOf(encodings[name]);
    const partType = mediaTypeOf(name)?.includes("*") ? undefined : mediaTypeOf(name);
    if (fileFields.has(name)) return { name, mediaType: partType, isFile: true };
    const isStyled = "style" in encoding || "explode" in encoding;
    return isStyled
      ? { name, serialization: readSerialization(encoding, "query", name) }
      : { name, mediaType: partType };
  });
  return { format: { kind, mediaType, fields } satisfies BodyFormat, schema };
}
