import { isJsonObject, stringifyJson, type JsonObject } from "@/server/platform/json";
import { objectOf, textsOf, type ApiDocument } from "../api-document";
import { essenceOf, isJsonType, isMediaType } from "../media-type";

/** By status, from the lowest. */
function successesOf(operation: JsonObject, document: ApiDocument): JsonObject[] {
  const responses = objectOf(operation.responses);
  const successes = Object.entries(responses).filter(([status]) => status.startsWith("2"));
  return (successes.length > 0 ? successes.map(([, response]) => response) : [responses.default])
    .map(objectOf)
    .map((response) => (typeof response.$ref === "string" ? objectOf(document.find(response.$ref)) : response));
}

const bestJson = (offered: string[]) =>
  offered.find((type) => essenceOf(type) === "application/json") ?? offered.find(isJsonType);

/** Asks for JSON where a success can be JSON, and otherwise for whatever it can be. */
export function acceptOf(operation: JsonObject, document: ApiDocument): string | undefined {
  const described = successesOf(operation, document).flatMap((response) => Object.keys(objectOf(response.content)));
  const offered = [...new Set([...described, ...textsOf(operation.produces ?? document.root.produces)])].filter(
    isMediaType,
  );
  const json = bestJson(offered);
  return json?.includes("*") ? "application/json" : (json ?? (offered.join(", ") || undefined));
}

/** The schema of a success in JSON, or a choice between those of several. */
export function successSchemaOf(operation: JsonObject, document: ApiDocument): JsonObject | undefined {
  const produced = textsOf(operation.produces ?? document.root.produces);
  const isAny = (type: string) => essenceOf(type) === "*/*";
  const schemas = successesOf(operation, document).map(({ content, schema }) => {
    if (document.version === "2.0") {
      const mayBeJson = produced.length === 0 || produced.some((type) => isJsonType(type) || isAny(type));
      return mayBeJson && objectOf(schema).type !== "file" ? schema : undefined;
    }
    const offered = Object.keys(objectOf(content));
    const type = bestJson(offered) ?? offered.find(isAny);
    return type && objectOf(objectOf(content)[type]).schema;
  });
  const distinct = [...new Map(schemas.filter(isJsonObject).map((one) => [stringifyJson(one), one])).values()];
  return distinct.length > 1 ? { anyOf: distinct } : distinct[0];
}
