import { authorize, consentRequestOf, registerClient, startAuthorization } from "./authorize";
import { trpcClient } from "./clients";
import { startEmbeddingsUpstream } from "./embeddings-upstream";
import { startLocalServer } from "./local-server";
import { noteTools, startMcpUpstream } from "./mcp-upstream";
import { startModelUpstream } from "./model-upstream";

// What the inputs of operations name, for whatever is driven by the list of operations. A new kind of id goes here.

/** By the names of the fields that take them. Each is made when it is first asked for. */
export type Things = Record<string, () => Promise<any>>;

export const notePath = "docs/notes.md";
export const cron = "0 9 * * *";
export const statements = [{ effect: "allow", actions: ["audit:Read"] }];

/** The servers that things point at, and an app that asks for consent. */
export async function startSurroundings(url: string) {
  const tools = [...noteTools];
  const upstream = await startMcpUpstream({ tools, pageSize: 100 });
  const hook = await startLocalServer((_seen, response) => response.end());
  const embeddings = await startEmbeddingsUpstream();
  const model = await startModelUpstream();
  const client_id = (await registerClient(url)).body.client_id as string;
  const request = await consentRequestOf((await startAuthorization(url, { params: { client_id } })).authorizeUrl);
  const stop = () => Promise.all([upstream, hook, embeddings, model].map((server) => server.stop()));
  return { url, tools, upstream, hook, embeddings, model, client_id, request, stop };
}

export type Surroundings = Awaited<ReturnType<typeof startSurroundings>>;

function once<Value>(make: () => Promise<Value>): () => Promise<Value> {
  let made: Promise<Value> | undefined;
  return () => (made ??= make());
}

let count = 0;

/** One of everything, in the organization of the owner who is signed in by `cookie`. */
export function thingsOf({ url, tools, upstream, hook, client_id }: Surroundings, cookie: string): Things {
  const owner = trpcClient(url, cookie);
  const make = async (operation: string, input: object) => {
    const made = await owner.mutate(operation, input);
    if (made.error) throw new Error(`${operation}: ${made.error.message}`);
    return made;
  };
  const name = `service${++count}`;
  const me = once(() => owner.query("get_me"));
  const person = async () => (await me()).user_id;
  const service = once(async () => {
    const auth = { type: "bearer", token: "some-token" };
    await make("add_service", { name, kind: "mcp", url: upstream.url, auth, allow_private_network: true });
    return name;
  });
  const tool = async () => `${await service()}_echo`;
  const change = once(async () => {
    await service();
    tools[noteTools.length] = { name: `new${++count}` };
    await make("refresh_service", { service: name });
    return (await owner.query("list_tool_changes", { service: name })).changes[0].change_id;
  });
  const agent = once(() => make("create_agent", { name: "Agent" }));
  const user = async () => (await agent()).user_id;
  const group = once(async () => (await make("create_group", { name })).group_id);
  const execution = once(
    async () => (await make("execute_tool", { tool_name: await tool(), arguments: { message: "hello" } })).execution_id,
  );
  const policy = once(async () => {
    const limit = { field_name: "message", policy_type: "max_length", policy_value: { value: 10 } };
    await make("set_tool_parameter_policy", { target_user_id: await user(), tool_name: await tool(), ...limit });
    return { tool_name: await tool(), ...limit };
  });
  const rule = once(async () => {
    const terms = { name: "Rule", demand: "approval", allow_self_approval: true };
    return (await make("create_consent_rule", { ...terms, tool_name: `${await service()}_list` })).rule_id;
  });
  const app = once(() => authorize(url, { cookie, params: { client_id } }));
  const workflow = once(async () => {
    await make("update_service", { service: await service(), default_access: "everyone" });
    const steps = [{ tool_name: `${name}_create`, arguments: { text: "Note" } }];
    return (await make("create_workflow", { name, steps, schedule_cron: cron, schedule_enabled: true })).workflow_id;
  });
  const listOf = (one: () => Promise<unknown>) => async () => [await one()];

  return {
    ...{ service, service_name: service, services: listOf(service), allowed_services: listOf(service) },
    ...{ tool_name: tool, tool_names: listOf(tool), allowed_tools: listOf(tool) },
    ...{ user_id: user, target_user_id: user, subject_id: user },
    ...{ subject_ids: listOf(user), add_user_ids: listOf(user), remove_user_ids: listOf(user) },
    ...{ owner_id: person, author_id: person, sponsor_id: person, hand_over_to: person, approver_ids: listOf(person) },
    ...{ group_id: group, group_ids: listOf(group), change_ids: listOf(change) },
    ...{ execution_id: execution, log_id: execution, log_ids: listOf(execution) },
    ...{ policies: listOf(policy), rule_id: rule },
    org_id: async () => (await me()).organization.organization_id,
    key_id: async () => (await agent()).key_id,
    access_rule: async () => ({ type: "tool", name: await tool(), enabled: false }),
    policy_id: once(async () => (await make("create_action_policy", { name, statements })).policy_id),
    connection_id: once(async () => (await owner.query("get_service", { service: await service() })).connection_id),
    approval_id: once(async () => {
      await rule();
      return (await owner.mutate("execute_tool", { tool_name: `${name}_list` })).error.details.approval_id;
    }),
    webhook_id: once(async () => {
      const { webhook_id } = await make("create_webhook", {
        name: "Hook",
        url: hook.origin,
        allow_private_network: true,
      });
      // An organization has room for only a few.
      const hooks = (await owner.query("list_webhooks")).webhooks.filter((one: any) => one.name === "Hook");
      for (const old of hooks.slice(1, -1)) await owner.mutate("delete_webhook", { webhook_id: old.webhook_id });
      return webhook_id;
    }),
    skill_id: once(async () => {
      const { skill_id } = await make("create_skill", { name, description: "A skill.", body: "Do it." });
      await make("write_skill_file", { skill_id, path: notePath, content: "Text" });
      return skill_id;
    }),
    alert_id: once(async () => {
      // It awaits review.
      await change();
      return (await make("check_alerts", {})).alerts[0].alert_id;
    }),
    app_id: once(async () => {
      await app();
      return (await owner.query("list_apps")).apps[0].app_id;
    }),
    miss_id: once(async () => {
      const headers = { "x-api-key": (await app()).access_token };
      await fetch(`${url}/api/v1/tools/search?query=marimba${++count}`, { headers });
      return (await owner.query("list_search_misses", { sort: "recent" })).misses[0].miss_id;
    }),
    workflow_id: workflow,
    // It waits for a confirmation.
    workflow_execution_id: once(
      async () => (await owner.mutate("execute_workflow", { workflow_id: await workflow() })).execution_id,
    ),
    report_id: once(async () => {
      const report = { tool_name: await tool(), reason: "broken", execution_id: await execution() };
      return (await make("report_tool", report)).report_id;
    }),
    network_agent_id: once(async () => (await make("create_network_agent", { name })).network_agent_id),
  };
}
