import FindMyWay, { type HTTPMethod } from "find-my-way";
import { operations } from "@/server/core/operations/all-operations";
import type { Operation } from "@/server/core/operations/operation";
import { ToolgateError } from "@/server/platform/errors";
import { jsonSchemaOf, type ObjectSchema } from "@/server/platform/json-schemas";
import { methodNotAllowed } from "../http/messages";
import { restPrefix } from "../http/paths";

export const documentPath = `${restPrefix}/openapi.json`;

export interface Route {
  operation: Operation;
  method: HTTPMethod;
  /** With `{name}` for each parameter. */
  path: string;
  /** The rest of the input is a JSON body, and not the query. */
  hasBody: boolean;
  readonly inputSchema: ObjectSchema;
}

export const routes: Route[] = operations.flatMap((operation) => {
  if (!operation.route) return [];
  const [method, path] = operation.route.split(" ") as [HTTPMethod, string];
  const hasBody = method !== "GET" && method !== "DELETE" && !operation.takesFile;
  let schema: ObjectSchema | undefined;
  return {
    operation,
    method,
    path,
    hasBody,
    // On first use, since making them all is a tenth of a start.
    get inputSchema() {
      return (schema ??= jsonSchemaOf(operation.input, "input"));
    },
  };
});

export interface RouteMatch {
  route: Route;
  pathParameters: Record<string, string | undefined>;
}

const matcher = FindMyWay({ ignoreTrailingSlash: true, maxParamLength: 2048 });
for (const route of routes) {
  for (const path of [route.path, route.operation.aliasPath ?? []].flat())
    matcher.on(route.method, restPrefix + path.replace(/\{(\w+)\}/g, ":$1"), () => undefined, route);
}

function findRoute(method: string, path: string): RouteMatch | undefined {
  const match = matcher.find(method as HTTPMethod, path);
  return match ? { route: match.store as Route, pathParameters: match.params } : undefined;
}

export function requireRoute(request: { method?: string }, path: string): RouteMatch {
  const match = findRoute(request.method ?? "", path);
  if (match) return match;
  const allowed = ["GET", "POST", "PUT", "PATCH", "DELETE"].filter((method) => findRoute(method, path));
  if (allowed.length > 0) throw methodNotAllowed(request, allowed);
  throw new ToolgateError("NOT_FOUND", `There is no route ${path}. ${documentPath} lists them.`);
}
