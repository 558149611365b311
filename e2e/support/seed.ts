import { expect } from "@playwright/test";
import { restClient, type RestClient } from "../../test/support/clients";
import type { Gateway } from "../../test/support/gateway";
import type { McpUpstream } from "../../test/support/mcp-upstream";

export async function addNotes(rest: RestClient, upstream: McpUpstream, settings: object = {}): Promise<void> {
  const added = await rest("POST /services", {
    name: "notes",
    kind: "mcp",
    url: upstream.url,
    allow_private_network: true,
    ...settings,
  });
  expect(added.body.error).toBeUndefined();
}

/** An agent that is granted the service `notes`. */
export async function addAgent(gateway: Gateway, name = "Release bot") {
  const { body } = await restClient(gateway.url)("POST /agents", { name, services: ["notes"] });
  const asAgent = restClient(gateway.url, body.api_key);
  return {
    id: body.user_id as string,
    keyId: body.key_id as string,
    rest: asAgent,
    call: async (tool: string, args: object = {}, options: object = {}) =>
      (await asAgent(`POST /tools/call/${tool}`, { arguments: args, ...options })).body,
  };
}
