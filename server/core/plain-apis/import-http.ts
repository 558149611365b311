import { invalidArgument } from "@/server/platform/invalid-arguments";
import { editPolicy } from "@/server/providers/http/access-policy";
import { requestTool } from "@/server/providers/http/request-tool";
import type { ImportedTools } from "@/server/providers/provider";
import { warnIfUnresolved } from "../connections/addresses";
import { accessAt, type ServiceAccess } from "../catalog/service-link";
import type { SourceInput } from "../catalog/source-fields";

/** Sends nothing: no path of an API with no description is known to be harmless. */
export async function importHttp(input: SourceInput, current?: ServiceAccess): Promise<ImportedTools & ServiceAccess> {
  const before = current?.source.kind === "http" ? current.source : undefined;
  const { url = before?.url } = input;
  if (!url) throw invalidArgument("url", "is required: the API's base URL");
  const policy = editPolicy(input.access_policy, before?.policy);
  const access = accessAt(url, input, current);
  return {
    ...access,
    source: { kind: "http", url: new URL(url).href, policy },
    tools: [requestTool(policy)],
    warnings: await warnIfUnresolved(new URL(url), access.allowPrivateNetwork),
  };
}
