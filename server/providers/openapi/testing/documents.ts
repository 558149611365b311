import { stringifyJson } from "@/server/platform/json";
import { readOpenApi, type ImportedApi } from "../import/read-openapi";

export const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
export const text = { type: "string" };
export const bytes = { type: "string", format: "binary" };

export function object(properties: object, rest: object = {}) {
  return { type: "object", properties, ...rest };
}

export function parameter(place: string, name: string, rest: object = {}) {
  return { in: place, name, schema: {}, ...rest };
}

export function body(schema: object, mediaType = "application/json", encoding?: object) {
  return { required: true, content: { [mediaType]: { schema, encoding } } };
}

export function documentOf(paths: object, rest: object = {}): string {
  return stringifyJson({ openapi: "3.0.3", servers: [{ url: "https://kitchen.example" }], paths, ...rest });
}

export function importPaths(paths: object, rest?: object): ImportedApi {
  return readOpenApi({ text: documentOf(paths, rest) });
}

/** The tool of a document with one `POST` operation. */
export function toolOf(operation: object, { path = "/things", ...rest }: Record<string, unknown> = {}) {
  const { tools, warnings } = importPaths({ [String(path)]: { post: operation } }, rest);
  if (!tools[0]) throw new Error(warnings.join("\n"));
  return tools[0];
}
