import FindMyWay, { type HTTPMethod } from "find-my-way";
import { operations } from "@/server/core/operations/all-operations";
import type { Operation } from "@/server/core/operations/operation";
import { jsonSchemaOf, type ObjectSchema } from "@/server/platform/json-schemas";

export const restPrefix = "/api/v1";

export interface Route {
  operation: Operation;
  method: HTTPMethod;
  /** With `{name}` for each parameter. */
  path: string;
  /** Where the rest of the input goes. */
  hasBody: boolean;
  inputSchema: ObjectSchema;
}

export const routes: Route[] = operations.flatMap((operation) => {
  if (!operation.route) return [];
  const [method, path] = operation.route.split(" ") as [HTTPMethod, string];
  const hasBody = method !== "GET" && method !== "DELETE";
  return { operation, method, path, hasBody, inputSchema: jsonSchemaOf(operation.input, "input") };
});

const matcher = FindMyWay({ ignoreTrailingSlash: true, maxParamLength: 2048 });
for (const route of routes) {
  matcher.on(route.method, restPrefix + route.path.replace(/\{(\w+)\}/g, ":$1"), () => undefined, route);
}

export function findRoute(method: string, path: string) {
  const match = matcher.find(method as HTTPMethod, path);
  return match ? { route: match.store as Route, pathParameters: match.params } : undefined;
}

export function methodsAt(path: string): string[] {
  return ["GET", "POST", "PUT", "PATCH", "DELETE"].filter((method) => findRoute(method, path));
}
