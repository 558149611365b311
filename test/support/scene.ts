import { afterAll, expect } from "vitest";
import { restClient, signIn, trpcClient } from "./clients";
import { startGateway, type Gateway, type GatewayOptions } from "./gateway";
import { startMcpUpstream, type McpUpstreamOptions } from "./mcp-upstream";

/** The steps that most tests begin with, taken over REST as the operator. */
export function sceneOf(gateway: Gateway, stops: (() => Promise<unknown>)[] = [], apiKey?: string) {
  const admin = restClient(gateway.url, apiKey);
  let serviceCount = 0;
  let personCount = 0;

  async function created(route: string, input: object) {
    const reply = await admin(route, input);
    expect(reply.status, reply.text).toBe(200);
    return reply.body;
  }

  return {
    gateway,
    url: gateway.url,
    admin,
    created,

    /** Adds a new local MCP server as a service that everyone may use, unless `service` says otherwise. */
    async addService(service: object = {}, options: McpUpstreamOptions = {}) {
      const upstream = await startMcpUpstream(options);
      stops.push(() => upstream.stop());
      const defaults = {
        name: `notes${++serviceCount}`,
        kind: "mcp",
        default_access: "everyone",
        allow_private_network: true,
      };
      const { name, warnings } = await created("POST /services", { ...defaults, url: upstream.url, ...service });
      return { name: name as string, warnings, upstream };
    },

    async addAgent(agent: object = {}) {
      const { user_id, key_id, api_key } = await created("POST /agents", { name: "Test agent", ...agent });
      const rest = restClient(gateway.url, api_key);
      const run = (tool: string, args: object = {}, more: object = {}) =>
        rest(`POST /tools/call/${tool}`, { arguments: args, ...more });
      return { user_id, key_id, api_key, rest, run };
    },

    /** Invites a person, has them join and sign in, and gives them a key with no limits. */
    async addPerson(invitation: object = {}) {
      const login = { email: `person${++personCount}@example.com`, password: "another long password" };
      const { user_id, link } = await created("POST /invitations", { email: login.email, ...invitation });
      const token = new URL(link).searchParams.get("token");
      await trpcClient(gateway.url).mutate("accept_invitation", {
        token,
        name: `Person ${personCount}`,
        password: login.password,
      });
      const dashboard = trpcClient(gateway.url, await signIn(gateway.url, login));
      const { key_id, api_key, error } = await dashboard.mutate("create_key", {
        name: "Own key",
        scopes: ["all"],
        require_confirmation: false,
      });
      // With no key, the client would fall back on the operator's.
      expect(error).toBeUndefined();
      return { user_id, key_id, api_key, login, dashboard, rest: restClient(gateway.url, api_key) };
    },

    /** A call's record, with its payloads. */
    readLog: (log_id: string) =>
      created("POST /analytics/logs/detail", { log_id, scope: "organization", include_payload: true }),
  };
}

/** One gateway for a test file, stopped with its upstreams after the last test. */
export async function startScene(options?: GatewayOptions) {
  const gateway = await startGateway(options);
  const stops = [() => gateway.stop()];
  afterAll(async () => {
    for (const stop of stops) await stop();
  });
  return sceneOf(gateway, stops);
}
