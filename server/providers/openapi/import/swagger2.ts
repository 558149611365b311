import type { Json, JsonObject } from "@/server/platform/json";
import { objectOf, textOf, textsOf, Unimportable } from "../api-document";
import { essenceOf } from "../media-type";

const delimitedStyles: Record<string, string> = { ssv: "spaceDelimited", pipes: "pipeDelimited", tsv: "tabDelimited" };
const formType = "application/x-www-form-urlencoded";
const multipartType = "multipart/form-data";

/** An OpenAPI 2.0 operation's parameters, as the parameters and request body of 3.0. */
export function upgradeInputs(declared: JsonObject[], consumes: Json | undefined) {
  const mediaTypes = textsOf(consumes);
  const body = declared.find((parameter) => parameter.in === "body");
  const fields = declared.filter((parameter) => parameter.in === "formData");
  if (body && fields.length > 0) throw new Unimportable("it has both a body parameter and form fields");
  return {
    parameters: declared.filter(({ in: place }) => place !== "body" && place !== "formData").map(upgradeParameter),
    requestBody: body ? upgradeBody(body, mediaTypes) : fields.length > 0 ? upgradeForm(fields, mediaTypes) : undefined,
  };
}

/** In 2.0 a parameter is its own schema. */
function upgradeParameter(parameter: JsonObject): JsonObject {
  const { required: _required, ...schema } = parameter;
  return { ...parameter, ...styleOf(parameter), schema: parameter.schema ?? schema };
}

function styleOf({ collectionFormat }: JsonObject): JsonObject {
  const style = delimitedStyles[textOf(collectionFormat) ?? ""];
  return { ...(style && { style }), explode: collectionFormat === "multi" };
}

function nameOf(field: JsonObject): string {
  const name = textOf(field.name);
  if (!name) throw new Unimportable("one of its form fields has no name");
  return name;
}

function upgradeBody(body: JsonObject, mediaTypes: string[]): JsonObject {
  const offered = mediaTypes.length > 0 ? mediaTypes : ["*/*"];
  return { ...body, content: Object.fromEntries(offered.map((type) => [type, { schema: body.schema ?? {} }])) };
}

function upgradeForm(fields: JsonObject[], mediaTypes: string[]): JsonObject {
  const offered = mediaTypes.map(essenceOf);
  const hasFile = fields.some((field) => field.type === "file" || objectOf(field.items).type === "file");
  const isMultipart = hasFile || (offered.includes(multipartType) && !offered.includes(formType));
  const byName = (some: JsonObject[], read: (field: JsonObject) => Json) =>
    Object.fromEntries(some.map((field) => [nameOf(field), read(field)]));

  const required = fields.filter((field) => field.required === true).map(nameOf);
  const properties = byName(fields, (field) => objectOf(upgradeParameter(field).schema));
  const lists = fields.filter((field) => field.type === "array");
  const media = { schema: { type: "object", properties, required }, encoding: byName(lists, styleOf) };
  return { required: required.length > 0, content: { [isMultipart ? multipartType : formType]: media } };
}
