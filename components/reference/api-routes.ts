import { SchemaShape } from "@/components/tools/schema-shape";
import { shellWord } from "@/components/ui/shell-word";
import type { OpenApiDocument, RouteDescription } from "@/server/interfaces/rest/openapi-document";
import type { Json, JsonObject } from "@/server/platform/json";

export type ApiRoute = RouteDescription & { method: string; path: string };

/** By section, in the document's order. */
export function routesOf({ tags, paths }: OpenApiDocument): ApiRoute[] {
  const all = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, route]) => ({ ...route, method: method.toUpperCase(), path })),
  );
  return tags.flatMap(({ name }) => all.filter((route) => route.tags.includes(name)));
}

export function shapesOf({ parameters, requestBody, responses }: ApiRoute) {
  const shapeOf = (schema: object) => new SchemaShape(schema as JsonObject);
  const inPlace = (place: string) => {
    const own = parameters.filter((parameter) => parameter.in === place);
    const properties = Object.fromEntries(own.map(({ name, schema }) => [name, schema]));
    return shapeOf({ properties, required: own.filter(({ required }) => required).map(({ name }) => name) });
  };
  return {
    Path: inPlace("path"),
    Query: inPlace("query"),
    Body: shapeOf(requestBody?.content["application/json"]?.schema ?? {}),
    Answer: shapeOf(responses[200].content["application/json"]?.schema ?? {}),
  };
}

/** Text to fill in is the field's name in capitals. */
function sampleOf(name: string, shape: SchemaShape): Json {
  if (shape.choices[0] !== undefined) return shape.choices[0];
  if (shape.items) return [sampleOf(name, shape.items)];
  if (shape.alternatives[0]) return sampleOf(name, shape.alternatives[0]);
  const type = shape.keyword("type");
  if (type === "object") return requiredSamples(shape);
  if (type === "boolean") return true;
  return type === "integer" || type === "number" ? 1 : name.toUpperCase();
}

function requiredSamples({ properties }: SchemaShape): JsonObject {
  const required = properties.filter(({ isRequired }) => isRequired);
  return Object.fromEntries(required.map(({ name, shape }) => [name, sampleOf(name, shape)]));
}

export function curlCommand(baseUrl: string, route: ApiRoute): string {
  const { Query, Body } = shapesOf(route);
  const path = route.path.replace(/\{(\w+)\}/g, (_, name: string) => name.toUpperCase());
  const query = new URLSearchParams(requiredSamples(Query) as Record<string, string>).toString();
  const address = shellWord(baseUrl + path + (query && `?${query}`));
  const [bodyType] = Object.keys(route.requestBody?.content ?? {});
  const body =
    bodyType === "application/json"
      ? `-d ${shellWord(JSON.stringify(requiredSamples(Body)))}`
      : `-H "Content-Type: ${bodyType}" --data-binary @FILE`;
  return [
    `curl ${route.method === "GET" ? "" : `-X ${route.method} `}${address}`,
    ...(route.security ? [] : ['-H "X-API-Key: $TOOLGATE_KEY"']),
    ...(bodyType ? [body] : []),
    ...(route.responses[200].content["application/json"] ? [] : ["--remote-name --remote-header-name"]),
  ].join(" \\\n  ");
}
