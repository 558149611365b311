import { expect, test } from "vitest";
import { operationsByName } from "@/server/core/operations/all-operations";
import { commandLine } from "@/test/support/cli";
import { connectMcp, restClient } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { startScene } from "@/test/support/scene";

// The public names, written out: agents and scripts rely on them, so a rename must fail here.
// prettier-ignore
const promised = {
  core: [
    "health_check", "get_context", "search_tools", "list_services", "list_service_tools", "get_tool_schema",
    "describe_tool", "list_connections", "check_connection", "store_credential", "execute_tool",
    "batch_execute_tools", "fetch_result", "set_parameter_defaults", "report_tool",
  ],
  skills: [
    "list_skills", "get_skill", "create_skill", "update_skill", "delete_skill", "list_skill_files", "read_skill_file",
    "write_skill_file", "delete_skill_file", "grep_skill", "create_skill_folder", "delete_skill_folder",
    "rename_skill_path",
  ],
  context: ["update_context"],
  permissions: [
    "list_user_tool_permissions", "set_user_tool_permission", "set_user_service_permission", "get_permission_summary",
    "batch_set_user_permissions", "get_tool_parameter_policy", "set_tool_parameter_policy",
    "delete_tool_parameter_policy", "list_users", "explain_access",
  ],
  analytics: ["get_tool_usage", "search_tool_logs", "get_tool_log"],
  workflows: [
    "list_workflows", "get_workflow", "create_workflow", "update_workflow", "delete_workflow", "execute_workflow",
    "get_workflow_execution",
  ],
  wallet: [
    "get_wallet_balance", "get_spending_limits", "update_spending_limits", "fund_agent_wallet", "register_agent",
    "get_agent_info",
  ],
  feedback: ["submit_rating", "get_my_rating", "get_tool_ratings", "get_recommendations"],
};

const { url, created, addService, addAgent } = await startScene();
const { wallet: organizationWallet } = await created("POST /payments/wallet", { network: "base-sepolia" });

const listedUnder = async (query) =>
  (await (await connectMcp(url, operator.apiKey, { query })).client.listTools()).tools.map(({ name }) => name);

test.each(Object.entries(promised))("the group %s lists its tools, and no other group's", async (group, names) => {
  const everyName = Object.values(promised).flat();
  const listed = (await listedUnder(`?tools=${group}`)).filter((name) => everyName.includes(name));
  expect(new Set(listed)).toEqual(new Set([...promised.core, ...names]));
  expect(await listedUnder("")).toEqual(expect.arrayContaining(names));
});

const textOf = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** Each takes a key, and gives a function that answers a tool's body. */
const interfaces = {
  MCP: async (apiKey) => (await connectMcp(url, apiKey)).call,
  REST: (apiKey) => async (name, input) => {
    const { route } = operationsByName.get(name);
    const filled = route.replace(/\{(\w+)\}/g, (_, field) => encodeURIComponent(input[field]));
    const others = Object.entries(input).filter(([field]) => !route.includes(`{${field}}`));
    const query = new URLSearchParams(others.map(([field, value]) => [field, textOf(value)]));
    const send = restClient(url, apiKey);
    return (await (/^(GET|DELETE)/.test(route) ? send(`${filled}?${query}`) : send(filled, Object.fromEntries(others))))
      .body;
  },
  async "the command"(apiKey) {
    const cli = await commandLine({ url, apiKey });
    return async (name, input) => {
      const flags = Object.entries(input).flatMap(([field, value]) => [
        `--${field.replaceAll("_", "-")}`,
        textOf(value),
      ]);
      const { code, stderr, body } = await cli.json([name.replaceAll("_", "-"), ...flags]);
      expect(code, `${name}: ${stderr} ${JSON.stringify(body)}`).toBe(0);
      return body;
    };
  },
};

const containing = (item) => expect.arrayContaining([expect.objectContaining(item)]);

async function useCore({ asAgent, service, upstream, echo }) {
  await asAgent("health_check", {}, { status: "ok" });
  await asAgent("list_services", {}, { services: containing({ name: service, tool_count: 4 }) });
  await asAgent("list_service_tools", { service }, { total: 4, tools: containing({ name: echo }) });
  await asAgent("search_tools", { query: "say a message back", service, limit: 1 }, { tools: [{ name: echo }] });
  await asAgent("get_tool_schema", { tool_name: echo }, { inputSchema: { required: ["message"] } });

  const { connection_id } = await asAgent(
    "store_credential",
    { service, credential_value: "the-agents-own-token" },
    {},
  );
  await asAgent("list_connections", { service }, { connections: containing({ connection_id }) });
  await asAgent("check_connection", { connection_id }, { connections: [{ connection_id, status: "verified" }] });
  await asAgent("set_parameter_defaults", { service, tool_name: echo, defaults: { message: "saved" } }, {});
  await asAgent("describe_tool", { tool_name: echo }, { defaults: { message: "saved" } });

  const { execution_id } = await asAgent("execute_tool", { tool_name: echo }, { result: { message: "saved" } });
  expect(upstream.calls.at(-1).headers.authorization).toBe("Bearer the-agents-own-token");
  await asAgent("fetch_result", { execution_id, path: "message" }, { result: "saved" });
  const calls = [{ tool_name: echo, arguments: { message: "sent" } }, { tool_name: `${service}_list` }];
  await asAgent("batch_execute_tools", { calls }, { results: [{ result: { message: "sent" } }, { success: true }] });
  return execution_id;
}

async function useAnalytics({ asAgent, service, echo }, log_id) {
  await asAgent("get_tool_usage", { service, tool_names: [echo] }, { rows: [{ key: echo, success: 2 }] });
  await asAgent("search_tool_logs", { service }, { logs: containing({ log_id }) });
  await asAgent("get_tool_log", { log_id }, { log: { tool_name: echo, status: "success" } });
}

async function useFeedback({ asAgent, service, echo: tool_name }, execution_id) {
  await asAgent("submit_rating", { tool_name, rating: 4, comment: "Quick." }, { rating: 4 });
  await asAgent("get_my_rating", { tool_name }, { rating: 4, comment: "Quick." });
  await asAgent("report_tool", { tool_name, reason: "degraded", execution_id }, { log_ids: [execution_id] });
  await asAgent("get_tool_ratings", { tool_name }, { avg_rating: 4, open_reports: [{ reason: "degraded" }] });
  const recommendations = [{ name: `${service}_list`, reason: "Frequently used together" }];
  await asAgent("get_recommendations", { tool_name, limit: 1 }, { recommendations });
}

async function useContext({ asAgent }) {
  await asAgent("update_context", { content: "Invoices go out on Fridays." }, {});
  expect(JSON.stringify(await asAgent("get_context", {}, {}))).toContain("Invoices go out on Fridays.");
}

async function useSkills({ asAgent, service: name }) {
  const { skill_id } = await asAgent("create_skill", { name, description: "Take notes.", body: "Write." }, { name });
  await asAgent("update_skill", { skill_id, instructions: "Write it down." }, {});
  await asAgent("get_skill", { skill_id }, { instructions: expect.stringContaining("Write it down.") });
  await asAgent("create_skill_folder", { skill_id, path: "drafts" }, {});
  await asAgent("write_skill_file", { skill_id, path: "drafts/tips.md", content: "Be brief." }, {});
  await asAgent("list_skill_files", { skill_id }, { files: [{ path: "drafts/tips.md" }] });
  await asAgent("rename_skill_path", { skill_id, from_path: "drafts/tips.md", to_path: "tips.md" }, {});
  await asAgent("read_skill_file", { skill_id, path: "tips.md" }, { content: "Be brief." });
  await asAgent("grep_skill", { skill_id, pattern: "brief" }, { matches: [{ path: "tips.md" }] });
  await asAgent("delete_skill_file", { skill_id, path: "tips.md" }, {});
  await asAgent("delete_skill_folder", { skill_id, path: "drafts" }, {});
  await asAgent("list_skill_files", { skill_id }, { files: [], empty_folders: [] });
  await asAgent("list_skills", { query: name }, { skills: [{ skill_id }] });
  await asAgent("delete_skill", { skill_id }, {});
  await asAgent("list_skills", { query: name }, { skills: [] });
}

async function useWorkflows({ asAgent, service: name, echo }) {
  const steps = [{ tool_name: echo, arguments: { message: "{{inputs.text}}" } }];
  const { workflow_id } = await asAgent("create_workflow", { name, steps }, { name });
  await asAgent("update_workflow", { workflow_id, description: "Says it back." }, {});
  await asAgent("get_workflow", { workflow_id }, { description: "Says it back.", steps });
  await asAgent("list_workflows", { query: name }, { workflows: [{ workflow_id }] });
  const ran = { status: "success", step_results: [{ result: { message: "hello" } }] };
  const { execution_id } = await asAgent("execute_workflow", { workflow_id, inputs: { text: "hello" } }, ran);
  await asAgent("get_workflow_execution", { execution_id }, ran);
  await asAgent("delete_workflow", { workflow_id }, {});
  await asAgent("list_workflows", { query: name }, { workflows: [] });
}

async function usePermissions({ asAdmin, agent, service, echo: tool_name }) {
  const { user_id: target_user_id } = agent;
  const outcomeOf = async (message) => (await agent.run(tool_name, { message })).body.error?.code ?? "success";
  await asAdmin("list_users", { query: service }, { users: containing({ user_id: target_user_id }) });

  const field = { target_user_id, tool_name, field_name: "message", policy_type: "max_length" };
  await asAdmin("set_tool_parameter_policy", { ...field, policy_value: { value: 3 } }, {});
  await asAdmin("get_tool_parameter_policy", { target_user_id, tool_name }, { policies: [{ field_name: "message" }] });
  expect(await outcomeOf("too long")).toBe("POLICY_VIOLATION");
  await asAdmin("delete_tool_parameter_policy", field, {});
  expect(await outcomeOf("too long")).toBe("success");

  await asAdmin("set_user_service_permission", { target_user_id, service_name: service, enabled: false }, {});
  await asAdmin("explain_access", { target_user_id, tool_name }, { allowed: false });
  await asAdmin("set_user_tool_permission", { target_user_id, tool_name, enabled: true }, {});
  expect(await outcomeOf("hello")).toBe("success");
  expect(JSON.stringify(await asAdmin("list_user_tool_permissions", { target_user_id }, {}))).toContain(tool_name);
  expect(JSON.stringify(await asAdmin("get_permission_summary", { target_user_id }, {}))).toContain(service);
  const operations = [{ type: "tool", name: tool_name, enabled: false }];
  await asAdmin("batch_set_user_permissions", { target_user_id, operations }, {});
  expect(await outcomeOf("hello")).toBe("PERMISSION_DENIED");
}

async function useWallet({ asAgent, asAdmin, agent, service }) {
  const [{ user_id }, priced] = [agent, `${service}_list`];
  await created(`POST /wallets/${user_id}/grants`, { amount_cents: 100 });
  await created(`PUT /tools/${priced}/price`, { price_per_call_cents: 30 });
  await asAgent("execute_tool", { tool_name: priced }, { cost_cents: 30 });
  await asAgent("get_wallet_balance", {}, { balance_cents: 70 });
  await asAgent("update_spending_limits", { daily_limit_cents: 50 }, { daily_limit_cents: 50 });
  await asAgent("get_spending_limits", {}, { daily_limit_cents: 50 });
  await asAgent("get_agent_info", {}, { user_id, kind: "agent", wallet: { balance_cents: 70 } });
  await asAgent("fund_agent_wallet", { method: "crypto" }, { deposit_address: organizationWallet.address });

  const name = `Helper of ${service}`;
  const { api_key, agent_id } = await asAdmin("register_agent", { name }, { name });
  expect((await restClient(url, api_key)("GET /agents/me")).body).toMatchObject({ agent_id, name });
}

// The command is started some sixty times.
test.each(Object.entries(interfaces))("every tool does its work over %s", { timeout: 300_000 }, async (_, connect) => {
  const { name: service, upstream } = await addService();
  const agent = await addAgent({ name: `Agent of ${service}` });
  const used = new Set();
  const checked = (call) => async (name, input, expected) => {
    const body = await call(name, input);
    expect(body.error ?? undefined, name).toBeUndefined();
    expect(operationsByName.get(name).output.safeParse(body).error, name).toBeUndefined();
    expect(body, name).toMatchObject(expected);
    used.add(name);
    return body;
  };
  const [asAgent, asAdmin] = [checked(await connect(agent.api_key)), checked(await connect(operator.apiKey))];
  const walk = { asAgent, asAdmin, agent, service, upstream, echo: `${service}_echo` };

  const executionId = await useCore(walk);
  for (const use of [useAnalytics, useFeedback, useContext, useSkills, useWorkflows, useWallet, usePermissions])
    await use(walk, executionId);
  expect(used).toEqual(new Set(Object.values(promised).flat()));
});
