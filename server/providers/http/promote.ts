import { unescape } from "node:querystring";
import { z } from "zod";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { ExactNumber, isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import type { OperationBinding, ParameterBinding } from "../openapi/binding";
import { buildHeaders } from "../openapi/call/build-headers";
import { joinPairs, toPairs } from "../openapi/call/styles";
import { PathTemplate } from "../openapi/import/path-template";
import type { Parameter } from "../openapi/import/read-parameters";
import { layOutArguments } from "../openapi/schema/input-schema";
import type { ToolDefinition } from "../provider";
import { effectOfMethod } from "./access-policy";
import { bindRequest, queryStyleOf } from "./bind-request";
import { findAmbiguity } from "./request-path";
import type { PlainRequest } from "./request-tool";

export const chosenArgument = z.strictObject({
  in: z.enum(["path", "query", "body"]),
  name: z.string().trim().min(1).max(200),
  type: z.enum(["string", "integer", "number", "boolean", "array", "object"]).optional(),
  description: z.string().trim().min(1).max(1000).optional(),
  required: z.boolean().default(true),
});
type Chosen = z.output<typeof chosenArgument>;

export interface Promotion {
  request: PlainRequest;
  /** The request's path with `{placeholders}`. */
  template: string;
  chosen: Chosen[];
}

const placeholder = /\{[^{}/]+\}/g;

/** A request as an operation. What is not chosen as an argument is sent on every call as it is here. */
export function promote({ request, template, chosen }: Promotion) {
  const examples = matchTemplate(template, request.path);
  const { binding: whole, args } = bindRequest({ ...request, path: "/" });
  const [inPath, inQuery, inBody] = [choose(chosen, "path"), choose(chosen, "query"), choose(chosen, "body")];
  const stray = [...inPath.keys()].find((name) => !examples.has(name));
  if (stray) throw invalidArgument("arguments", `names \`${stray}\`, but the path has no {${stray}}`);

  const declared = [
    ...[...examples].map(([name, example]): Parameter => {
      const schema = schemaOf(inPath.get(name) ?? { name }, example);
      return { name, place: "path", required: true, schema, style: "simple", explode: false };
    }),
    ...[...inQuery.values()].map((one): Parameter => {
      const schema = schemaOf(one, fieldOf(request.query, one.name));
      const style = queryStyleOf(schema.type === "object" ? {} : undefined);
      return { name: one.name, place: "query", required: one.required, schema, style, explode: true };
    }),
  ];
  const body = splitBody(request.body, [...inBody.values()]);
  const { inputSchema, parameters, isBodyFlat } = layOutArguments(declared, body.argument, () => ({}));
  const bound = (wanted: string): ParameterBinding[] =>
    parameters.filter(({ place }) => place === wanted).map(({ place: _place, schema: _schema, ...binding }) => binding);
  const fixedPairs = whole.query
    .filter(({ name }) => !inQuery.has(name))
    .flatMap((parameter) => toPairs(parameter, args[parameter.argument] ?? null, encodeURIComponent));

  const binding: OperationBinding = {
    method: request.method,
    path: new PathTemplate(template).bind(bound("path")),
    fixedQuery: joinPairs(fixedPairs) || undefined,
    query: bound("query"),
    fixedHeaders: buildHeaders(whole, args, {}).headers,
    headers: [],
    cookies: [],
    body: whole.body && {
      ...whole.body,
      fixed: body.fixed,
      besideArguments: isBodyFlat ? parameters.map(({ argument }) => argument) : undefined,
    },
  };
  return { effect: effectOfMethod(request.method), inputSchema, binding } satisfies Partial<ToolDefinition>;
}

function choose(chosen: Chosen[], place: Chosen["in"]): Map<string, Chosen> {
  const found = chosen.filter((one) => one.in === place);
  const byName = new Map(found.map((one) => [one.name, one]));
  if (byName.size < found.length) throw invalidArgument("arguments", `names a ${place} field twice`);
  return byName;
}

/** Each placeholder's value in `path`. A segment of digits alone is taken for a number. */
function matchTemplate(template: string, path: string): Map<string, Json> {
  const bare = template.replace(placeholder, "x");
  const problem = /[{}]/.test(bare) ? "has a brace that is no part of a {placeholder}" : findAmbiguity(bare);
  if (problem) throw invalidArgument("path_template", problem);
  const [wanted, given] = [template.split("/"), path.split("/").map((segment) => unescape(segment))];
  const examples = new Map<string, Json>();
  const fits = (segment: string, index: number) => {
    const [text, names] = [given[index] ?? "", segment.match(placeholder) ?? []];
    const isNumber = names[0] === segment && /^(0|[1-9]\d*)$/.test(text);
    for (const name of names) examples.set(name.slice(1, -1), isNumber ? 0 : "");
    const literals = segment.split(placeholder).map((literal) => unescape(literal));
    if (names.length === 0) return text === literals[0];
    return text.startsWith(literals[0] ?? "") && text.endsWith(literals.at(-1) ?? "");
  };
  if (wanted.length !== given.length || !wanted.every(fits))
    throw invalidArgument("path_template", `must be the call's path, \`${path}\`, with {placeholders} for parts of it`);
  return examples;
}

function splitBody(body: Json | undefined, chosen: Chosen[]) {
  if (!isJsonObject(body)) {
    if (chosen.length > 0) throw invalidArgument("arguments", "names a body field, but the call's body is no object");
    const hasBody = body !== undefined && body !== null;
    return { argument: hasBody ? { required: true, schema: schemaOf({ name: "body" }, body) } : undefined };
  }
  const schema = {
    type: "object",
    properties: Object.fromEntries(chosen.map((one) => [one.name, schemaOf(one, fieldOf(body, one.name))])),
    required: chosen.filter(({ required }) => required).map(({ name }) => name),
    additionalProperties: false,
  };
  return {
    argument: chosen.length > 0 ? { required: true, schema } : undefined,
    fixed: Object.fromEntries(Object.entries(body).filter(([name]) => !Object.hasOwn(schema.properties, name))),
  };
}

const fieldOf = (object: JsonObject = {}, name: string) => (Object.hasOwn(object, name) ? object[name] : undefined);

/** The example itself stays out of the schema: whoever sees the tool may not be allowed to see that call. */
function schemaOf(chosen: Partial<Chosen> & { name: string }, example: Json | undefined): JsonObject {
  const { name, type = typeOf(example), description } = chosen;
  if (!type) throw invalidArgument("arguments", `needs a \`type\` for \`${name}\`, since the call has no value for it`);
  return { type, ...(type === "array" && { items: {} }), ...(description && { description }) };
}

function typeOf(value: Json | undefined): string | undefined {
  if (value === undefined || value === null) return undefined;
  return Array.isArray(value) ? "array" : value instanceof ExactNumber ? "number" : typeof value;
}
