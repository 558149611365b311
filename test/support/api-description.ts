import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { Ajv2020 } from "ajv/dist/2020";
import { load } from "js-yaml";
import { parse as parseForm } from "qs";
import type { SeenRequest } from "./local-server";

/**
 * Checks requests against a provider's own OpenAPI or Swagger description, if TOOLGATE_TEST_DESCRIPTIONS names a folder
 * that has one (`gmail.json`, `google-drive.yaml.gz`). Stricter than the description: an undeclared name is a fault.
 */
export function loadDescription(provider: string) {
  const folder = process.env.TOOLGATE_TEST_DESCRIPTIONS;
  const file = folder && readdirSync(folder).find((name) => name.startsWith(`${provider.replaceAll("_", "-")}.`));
  if (!file) return undefined;
  const bytes = readFileSync(join(folder, file));
  const text = (file.endsWith(".gz") ? gunzipSync(bytes) : bytes).toString();
  const document: any = file.includes(".json") ? JSON.parse(text) : load(text);
  return (request: SeenRequest) => findFaults(document, request);
}

const resolve = (document, node) =>
  node?.$ref
    ? resolve(
        document,
        node.$ref
          .split("/")
          .slice(1)
          .reduce((at, key) => at[key], document),
      )
    : node;

function findOperation(document, method: string, pathname: string) {
  const base = (document.basePath ?? new URL(document.servers[0].url).pathname).replace(/\/$/, "");
  const matches = Object.entries<any>(document.paths).flatMap(([template, item]) => {
    // GitHub marks the placeholders whose values may hold slashes.
    const declared = [...(item.parameters ?? []), ...(item[method]?.parameters ?? [])].map((one) =>
      resolve(document, one),
    );
    const pattern = (base + template)
      .replace(/[.?]/g, "\\$&")
      .replace(/\{([^}]+)\}/g, (_, name) =>
        declared.some((one) => one.name === name && one["x-multi-segment"]) ? ".+" : "[^/]+",
      );
    return item[method] && new RegExp(`^${pattern}$`).test(pathname) ? [{ ...item[method], template, declared }] : [];
  });
  const literalLength = ({ template }) => template.replace(/\{[^}]+\}/g, "").length;
  return matches.sort((a, b) => literalLength(b) - literalLength(a))[0];
}

/** An OpenAPI schema as JSON Schema in which no object takes a member that it doesn't declare. */
function toStrictSchema(document, root) {
  const $defs = {};
  const closed = (schema) => ({ allOf: [convert(schema)], unevaluatedProperties: false });
  function convert(schema) {
    if (typeof schema !== "object") return schema;
    if (schema.$ref) {
      const name = schema.$ref.replace(/\W/g, "_");
      if (!(name in $defs)) Object.assign(($defs[name] = {}), convert(resolve(document, schema)));
      return { $ref: `#/$defs/${name}` };
    }
    const { nullable, properties, items, oneOf, anyOf = oneOf, allOf, additionalProperties, type, required } = schema;
    const isFreeForm = !properties && !anyOf && !allOf;
    const kept = ["enum", "const", "minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems"];
    const converted = {
      ...Object.fromEntries(kept.filter((key) => key in schema).map((key) => [key, schema[key]])),
      type: type === "file" ? "string" : type,
      required: Array.isArray(required) ? required : undefined,
      properties:
        properties && Object.fromEntries(Object.entries(properties).map(([name, one]) => [name, closed(one)])),
      items: items && closed(items),
      anyOf: anyOf?.map(convert),
      allOf: allOf?.map(convert),
      additionalProperties: additionalProperties ? convert(additionalProperties) : isFreeForm || undefined,
    };
    return nullable ? { anyOf: [{ const: null }, converted] } : converted;
  }
  return { ...closed(root), $defs };
}

function check(document, place: string, schema, value, isText: boolean): string[] {
  // All of them, or a fault that a test excuses would hide the rest.
  const ajv = new Ajv2020({ strict: false, validateSchema: false, allErrors: true, coerceTypes: isText && "array" });
  const validate = ajv.compile(toStrictSchema(document, schema));
  if (validate(value)) return [];
  const faults = validate.errors!.map(
    (one) => `${place}${one.instancePath} ${one.message} ${JSON.stringify(one.params)}`,
  );
  return [...new Set(faults)];
}

function schemaOfParameters(declared, place: string) {
  // Slack's description lists the token as a parameter. It travels in the Authorization header.
  const own = declared.filter((one) => one.in === place && one.name !== "token");
  const properties = Object.fromEntries(own.map((one) => [one.name, one.schema ?? one]));
  return { type: "object", properties, required: own.filter((one) => one.required).map((one) => one.name) };
}

export async function findFaults(document, { method, url, headers, body, bytes }: SeenRequest): Promise<string[]> {
  const { pathname, search } = new URL(url, "http://stand-in");
  const operation = findOperation(document, method.toLowerCase(), pathname);
  if (!operation) return ["no such operation"];
  const form = (text: string) => parseForm(text, { depth: 10, ignoreQueryPrefix: true });
  const faults = check(document, "query", schemaOfParameters(operation.declared, "query"), form(search), true);

  const requestBody = resolve(document, operation.requestBody);
  const fields = schemaOfParameters(operation.declared, "formData");
  if (bytes.length === 0) return requestBody?.required || fields.required[0] ? [...faults, "no body"] : faults;
  const mediaType = headers["content-type"]!.split(";")[0];
  const content = requestBody?.content ?? {};
  // Google's descriptions list an operation's JSON body only under the media types that it takes as an upload.
  const asUpload = mediaType === "application/json" && (content["message/cpim"] ?? content["application/octet-stream"]);
  const schema = document.swagger
    ? operation.consumes?.includes(mediaType) && fields
    : (content[mediaType] ?? asUpload)?.schema;
  if (!schema) return [...faults, `takes no ${mediaType}`];
  if (mediaType === "application/json") return [...faults, ...check(document, "body", schema, JSON.parse(body), false)];
  if (mediaType !== "multipart/form-data") return [...faults, ...check(document, "body", schema, form(body), true)];
  const parts = await new Response(bytes, { headers: { "content-type": headers["content-type"]! } }).formData();
  const pairs = [...parts].map(([name, value]) => [name, typeof value === "string" ? value : "a file"]);
  return [...faults, ...check(document, "body", schema, form(new URLSearchParams(pairs).toString()), true)];
}
