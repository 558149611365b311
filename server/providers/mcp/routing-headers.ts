import { isJsonObject, stringifyJson, type Json, type JsonObject } from "@/server/platform/json";

// The current revision repeats parts of a call in headers, so that a router need not read the body.

export interface HeaderArgument {
  path: string[];
  header: string;
}

/** The arguments that a schema marks with `x-mcp-header`. Throws if a mark is not a header name. */
export function findHeaderArguments(schema: Json | undefined, path: string[] = []): HeaderArgument[] {
  if (!isJsonObject(schema)) return [];
  const properties = isJsonObject(schema.properties) ? Object.entries(schema.properties) : [];
  const nested = properties.flatMap(([name, property]) => findHeaderArguments(property, [...path, name]));
  const mark = schema["x-mcp-header"];
  if (mark === undefined) return nested;
  if (typeof mark !== "string" || !/^[\w!#$%&'*+.^`|~-]+$/.test(mark)) {
    throw new Error(`x-mcp-header on \`${path.join(".")}\` is not a header name`);
  }
  return [{ path, header: `mcp-param-${mark.toLowerCase()}` }, ...nested];
}

export function routingHeaders(name: string, marked: HeaderArgument[], args: JsonObject): Record<string, string> {
  const headers: Record<string, string> = { "mcp-name": encodeHeaderValue(name) };
  for (const { path, header } of marked) {
    const value = path.reduce<Json | undefined>(
      (parent, key) => (isJsonObject(parent) ? parent[key] : undefined),
      args,
    );
    if (value === undefined || value === null) continue;
    headers[header] = encodeHeaderValue(typeof value === "string" ? value : stringifyJson(value));
  }
  return headers;
}

export function encodeHeaderValue(value: string): string {
  const isPlain = /^[\x20-\x7e]+$/.test(value) && value === value.trim() && !value.startsWith("=?base64?");
  return isPlain ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;
}

export interface McpBinding {
  name: string;
  headerArguments: HeaderArgument[];
}
