import { expect } from "@playwright/test";
import { restClient, trpcClient, type RestClient } from "../../test/support/clients";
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

/** A person who has accepted their invitation. */
export async function addPerson(gateway: Gateway, role = "member") {
  const login = { email: `${role}@example.com`, password: "another long password" };
  const { body } = await restClient(gateway.url)("POST /invitations", { email: login.email, role });
  const token = new URL(body.link).searchParams.get("token");
  const joined = await trpcClient(gateway.url).mutate("accept_invitation", {
    token,
    name: `Test ${role}`,
    password: login.password,
  });
  expect(joined.error).toBeUndefined();
  return { id: body.user_id as string, login };
}

export async function addGroup(rest: RestClient, memberIds: string[]): Promise<string> {
  const { group_id } = (await rest("POST /groups", { name: "Support" })).body;
  expect((await rest(`PATCH /groups/${group_id}`, { add_user_ids: memberIds })).status).toBe(200);
  return group_id;
}
