import type { JsonObject } from "@/server/platform/json";
import type { Deadline } from "@/server/platform/outbound/exchange";
import { isDoneSeeOther } from "@/server/platform/outbound/outbound-client";
import { diagnose } from "../http-failure";
import { maxInlineBytes } from "../payload";
import type { ToolOutput, Upstream, UpstreamTarget } from "../provider";
import { failureOfAnySize } from "../unread-failure";
import { sendForCall } from "../x402/tender";
import type { OperationBinding } from "./binding";
import { buildHeaders } from "./call/build-headers";
import { buildPath } from "./call/build-path";
import { queryBuilder } from "./call/build-query";
import { encodeBody } from "./call/encode-body";
import { readHeaders, readReply } from "./call/read-reply";

/** Calls the tools that `importOpenApi` made. `target.url` is the API's base URL. */
export function openApiUpstream(target: UpstreamTarget): Upstream {
  const callOperation = operationCaller(target);
  return { call: (tool, args, deadline) => callOperation(tool.binding as OperationBinding, args, deadline) };
}

export function operationCaller(target: UpstreamTarget) {
  const buildQuery = queryBuilder(target);
  const serviceBase = baseOf(target.url);

  return async (
    binding: OperationBinding,
    args: JsonObject,
    deadline: Deadline,
    checkRedirect?: (url: URL) => void,
  ): Promise<ToolOutput> => {
    const base = binding.server === undefined ? serviceBase : baseOf(serverUrl(binding.server, target.url));
    const query = buildQuery(binding, args, base.origin === serviceBase.origin);
    const url = new URL(base.origin + base.path + buildPath(binding.path, args) + query);
    const { headers, secretHeaders } = buildHeaders(binding, args, target.credential.headers);
    const content = binding.body && encodeBody(binding.body, args);
    if (content) headers["content-type"] = content.mediaType;

    const request = {
      url,
      method: binding.method,
      headers,
      secretHeaders,
      body: content?.body,
      deadline,
      checkRedirect,
    };
    const reply = await sendForCall(target.http, request);
    const isSuccess = (reply.status >= 200 && reply.status < 300) || isDoneSeeOther(request, reply);
    if (!isSuccess) throw failureOfAnySize(reply, target, diagnose(reply, args));
    const told = readHeaders(reply, binding.method);
    const extras = told && { upstream_headers: told };
    if (reply.body.length <= maxInlineBytes) return { ...readReply(reply), extras };
    const { body, ...head } = reply;
    return { result: null, unread: { format: { kind: "http", head, extras }, chunks: [body] } };
  };
}

function serverUrl(server: string, serviceUrl: URL): URL {
  return new URL(server.startsWith("/") ? serviceUrl.origin + server : server);
}

function baseOf({ origin, pathname }: URL): { origin: string; path: string } {
  return { origin, path: pathname.replace(/\/+$/, "") };
}
