import type { JsonObject } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import type { OperationBinding } from "../openapi/binding";
import { operationCaller } from "../openapi/openapi-upstream";
import type { Upstream, UpstreamTarget } from "../provider";
import { effectOfMethod, findPathProblem, refusal, requireMethod, requirePath } from "./access-policy";
import type { AccessPolicy } from "./access-policy";
import { bindRequest } from "./bind-request";
import { requireNoOverride } from "./overrides";
import { tidyPath } from "./request-path";
import { isRequestTool, type PlainRequest } from "./request-tool";

// What isn't fit to judge here is for the tool's schema to refuse.
const isPath = (path: unknown): path is string =>
  typeof path === "string" && path.length <= limits.requestPathCharacters;

function tidyRequest(args: JsonObject): JsonObject {
  const { method, path } = args;
  return {
    ...args,
    ...(typeof method === "string" && { method: method.trim().toUpperCase() }),
    ...(isPath(path) && { path: tidyPath(path) }),
  };
}

/** An API with no description: one generic tool within `policy`, and the named tools that admins made from its calls. */
export function httpUpstream(target: UpstreamTarget, policy: AccessPolicy): Upstream {
  const callOperation = operationCaller(target);
  const basePath = target.url.pathname.replace(/\/+$/, "");

  function checkRedirect({ origin, pathname }: URL): void {
    const isInside = origin === target.url.origin && `${pathname}/`.startsWith(`${basePath}/`);
    const problem = isInside ? findPathProblem(policy, pathname.slice(basePath.length) || "/") : "is outside its API";
    if (!problem) return;
    const location = origin + pathname;
    throw refusal(`The service redirected to ${location}, which ${problem}. It was not followed.`, { location });
  }

  return {
    tidy: (tool, args) => (isRequestTool(tool) ? tidyRequest(args) : args),

    admit(tool, args) {
      if (!isRequestTool(tool)) {
        requireNoOverride(target, { body: args.body });
        return undefined;
      }
      const { method, path } = args;
      if (typeof method === "string") requireMethod(policy, method);
      if (isPath(path)) requirePath(policy, path);
      requireNoOverride(target, args);
      return typeof method === "string" ? effectOfMethod(method) : undefined;
    },

    async call(tool, args, deadline) {
      if (!isRequestTool(tool)) return callOperation(tool.binding as OperationBinding, args, deadline);
      const bound = bindRequest(args as unknown as PlainRequest);
      return callOperation(bound.binding, bound.args, deadline, checkRedirect);
    },
  };
}
