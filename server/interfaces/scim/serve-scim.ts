import type { IncomingMessage, ServerResponse } from "node:http";
import { unescape } from "node:querystring";
import type { Core } from "@/server/core/core";
import { groups } from "@/server/core/scim/groups";
import { readListQuery, readProjection } from "@/server/core/scim/listing";
import { readPatch } from "@/server/core/scim/patch";
import { isAttributes, messageSchema, scimError, scimPrefix, type Attributes } from "@/server/core/scim/protocol";
import type { ResourceType, ScimContext } from "@/server/core/scim/resource-type";
import { authenticateScim } from "@/server/core/scim/token";
import { users } from "@/server/core/scim/users";
import { errorKinds, ToolgateError } from "@/server/platform/errors";
import { stringifyJson } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { toToolgateError } from "@/server/platform/unexpected-error";
import { bearerOf, readWithSender } from "../http/identify";
import { failureHeaders, methodNotAllowed, parseBody, sendJson } from "../http/messages";
import { addressOf } from "../http/sender";
import { afterWrongKey } from "../http/throttles";
import { resourceTypes, schemas, serviceProviderConfig } from "./discovery";

interface ScimRequest {
  method?: string;
  body: Buffer;
}

interface Reply {
  status: number;
  body?: unknown;
  location?: string;
}

const scimJson = { "content-type": "application/scim+json" };

export async function serveScim(
  core: Core,
  request: IncomingMessage,
  response: ServerResponse,
  path: string,
  query: string,
): Promise<void> {
  try {
    const operation = `scim_${request.method?.toLowerCase() ?? ""}`;
    const { sender: context, body: sent } = await readWithSender(
      request,
      () => authenticateScim(core, bearerOf(request) ?? "", operation, addressOf(request)),
      () => limits.requestBytes,
    );
    const received = { method: request.method, body: sent };
    const { status, body, location } = await route(context, received, path, new URLSearchParams(query));
    if (body === undefined) response.writeHead(status).end();
    else sendJson(response, status, body, { ...scimJson, ...(location && { location }) });
  } catch (thrown) {
    const failure = toToolgateError(thrown);
    const error =
      failure.code === "UNAUTHENTICATED" ? afterWrongKey(request, bearerOf(request) ?? "", failure) : failure;
    const { status } = errorKinds[error.code];
    const scimType = error.details.scim_type ?? (status === 400 ? "invalidValue" : undefined);
    const body = { schemas: [messageSchema("Error")], status: String(status), scimType, detail: error.message };
    sendJson(response, status, body, { ...scimJson, ...failureHeaders(error.toJSON()) });
  }
}

function listReply(page: unknown[], totalResults = page.length, offset = 0): Reply {
  const paging = { totalResults, startIndex: offset + 1, itemsPerPage: page.length };
  return { status: 200, body: { schemas: [messageSchema("ListResponse")], ...paging, Resources: page } };
}

function route(
  context: ScimContext,
  request: ScimRequest,
  path: string,
  query: URLSearchParams,
): Reply | Promise<Reply> {
  const notFound = new ToolgateError("NOT_FOUND", `There is nothing at ${path}. See ${scimPrefix}/ResourceTypes.`);
  const [endpoint, id, ...extra] = path
    .slice(scimPrefix.length)
    .split("/")
    .filter(Boolean)
    .map((part) => unescape(part));
  if (extra.length > 0 || (id && !/^[\w:.-]+$/.test(id))) throw notFound;
  if (endpoint === "Users" || endpoint === "Groups") {
    const type = endpoint === "Users" ? users : groups;
    return id ? serveOne(context, type, id, request, query) : serveMany(context, type, endpoint, request, query);
  }
  if (endpoint !== "ServiceProviderConfig" && endpoint !== "ResourceTypes" && endpoint !== "Schemas") throw notFound;
  if (request.method !== "GET") throw methodNotAllowed(request, ["GET"]);
  if (endpoint === "ServiceProviderConfig") return { status: 200, body: serviceProviderConfig(context.baseUrl) };
  const all = (endpoint === "Schemas" ? schemas : resourceTypes)(context.baseUrl);
  if (!id) return listReply(all);
  const body = all.find((one) => one.id === id);
  if (!body) throw notFound;
  return { status: 200, body };
}

function readObject(request: ScimRequest): Attributes {
  const body = parseBody(request.body, 0);
  if (!isAttributes(body)) throw scimError("invalidSyntax", "The request's body must be a JSON object.");
  // SCIM has no numbers worth keeping exact, and the rest of it works on plain values.
  return JSON.parse(stringifyJson(body)) as Attributes;
}

async function serveMany(
  context: ScimContext,
  type: ResourceType,
  endpoint: string,
  request: ScimRequest,
  query: URLSearchParams,
): Promise<Reply> {
  const { wants, project } = readProjection(query);
  if (request.method === "GET") {
    const listQuery = readListQuery(query);
    const { page, total } = await type.list(context, listQuery, wants);
    return listReply(page.map(project), total, listQuery.offset);
  }
  if (request.method !== "POST") throw methodNotAllowed(request, ["GET", "POST"]);
  const id = await type.create(context, readObject(request));
  return {
    status: 201,
    body: project(await type.read(context, id, wants)),
    location: `${context.baseUrl}/${endpoint}/${id}`,
  };
}

async function serveOne(
  context: ScimContext,
  type: ResourceType,
  id: string,
  request: ScimRequest,
  query: URLSearchParams,
): Promise<Reply> {
  switch (request.method) {
    case "GET":
      break;
    case "PUT":
      await type.replace(context, id, readObject(request));
      break;
    case "PATCH":
      await type.patch(context, id, readPatch(readObject(request)));
      // A group may be large, and is patched once for each person.
      if (type === groups && !query.has("attributes")) return { status: 204 };
      break;
    case "DELETE":
      await type.remove(context, id);
      return { status: 204 };
    default:
      throw methodNotAllowed(request, ["GET", "PUT", "PATCH", "DELETE"]);
  }
  const { wants, project } = readProjection(query);
  return { status: 200, body: project(await type.read(context, id, wants)) };
}
