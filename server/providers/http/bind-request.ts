import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import type { BodyFormat, OperationBinding, ParameterBinding } from "../openapi/binding";
import { unsendable } from "../openapi/call/argument-text";
import { encodeLiteral } from "../openapi/import/path-template";
import { essenceOf, isJsonType, isMediaType } from "../openapi/media-type";
import { effectOfMethod } from "./access-policy";
import type { PlainRequest } from "./request-tool";

export interface BoundRequest {
  binding: OperationBinding;
  args: JsonObject;
}

export const queryStyleOf = (value: Json | undefined) => (isJsonObject(value) ? "deepObject" : "form");

/** A request as an operation with its arguments, so that it is encoded just as a described one is. */
export function bindRequest({ method, path, query = {}, body, headers = {} }: PlainRequest): BoundRequest {
  const args: JsonObject = {};
  const bind = (place: string, name: string, value: Json, style: ParameterBinding["style"]): ParameterBinding => {
    const argument = `${place}.${name}`;
    args[argument] = value;
    return { name, argument, style, explode: true, required: false };
  };

  const names = Object.keys(headers).map((name) => name.toLowerCase());
  const oddName = names.find((name) => !/^[\w!#$%&'*+.^`|~-]+$/.test(name));
  if (oddName !== undefined) throw unsendable(`headers.${oddName}`, "is no HTTP header name");
  if (new Set(names).size < names.length) throw unsendable("headers", "names one header twice");
  const hasBody = body !== undefined && body !== null;
  if (hasBody && effectOfMethod(method) === "read") throw unsendable("body", `can't go with ${method}`);
  if (hasBody) args.body = body;
  const mediaType = Object.values(headers)[names.indexOf("content-type")];

  const binding: OperationBinding = {
    method,
    path: path
      .split("/")
      .slice(1)
      .map((segment) => [encodeLiteral(segment)]),
    query: Object.entries(query).map(([name, value]) => bind("query", name, value, queryStyleOf(value))),
    headers: Object.entries(headers).map(([name, value]) => bind("headers", name, value, "simple")),
    cookies: [],
    accept: "application/json, */*;q=0.8",
    body: hasBody ? { format: formatOf(body, mediaType), required: true } : undefined,
  };
  return { binding, args };
}

/** A string is the finished body. Some clients can send JSON in no other way. */
function formatOf(body: Json, mediaType: Json = "application/json"): BodyFormat {
  if (typeof mediaType !== "string" || !isMediaType(mediaType))
    throw unsendable("headers", "has a Content-Type that is no media type");
  if (typeof body === "string") return { kind: "text", mediaType };
  if (isJsonType(mediaType)) return { kind: "json", mediaType };
  if (essenceOf(mediaType) === "application/x-www-form-urlencoded") return { kind: "form", mediaType, fields: [] };
  if (essenceOf(mediaType) === "multipart/form-data") return { kind: "multipart", mediaType, fields: [] };
  throw unsendable("body", `must be a string, to be sent as ${mediaType}`);
}
