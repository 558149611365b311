import { afterAll, describe, expect, test } from "vitest";
import { jsonSchemaOf } from "@/server/platform/json-schemas";
import { authorize, consentRequestOf, registerClient, startAuthorization } from "@/test/support/authorize";
import { connectMcp, signIn, trpcClient } from "@/test/support/clients";
import { startEmbeddingsUpstream } from "@/test/support/embeddings-upstream";
import { operator } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { noteTools, startMcpUpstream } from "@/test/support/mcp-upstream";
import { startModelUpstream } from "@/test/support/model-upstream";
import { startScene } from "@/test/support/scene";
import { scopes } from "../identity/caller";
import { operations } from "./all-operations";

// Driven by the list of operations: a new one is tested here without being named, and a new kind of id fails until
// `furnish` knows it.

const { url, created, addPerson } = await startScene();
const tools = [...noteTools];
const upstream = await startMcpUpstream({ tools, pageSize: 100 });
const hook = await startLocalServer((_seen, response) => response.end());
const embeddings = await startEmbeddingsUpstream();
const model = await startModelUpstream();
afterAll(() => Promise.all([upstream, hook, embeddings, model].map((server) => server.stop())));
const [ourCookie, theirCookie] = [await signIn(url), await signIn(url)];
const [ours, theirs] = [trpcClient(url, ourCookie), trpcClient(url, theirCookie)];
const { client_id } = (await registerClient(url)).body;
const request = await consentRequestOf((await startAuthorization(url, { params: { client_id } })).authorizeUrl);
await theirs.mutate("switch_organization", {
  organization_id: (await theirs.mutate("create_organization", { name: "Theirs" })).organization_id,
});

let count = 0;

/** One of everything in an organization, by the names of the fields that take it. */
async function furnish(owner, operation?) {
  const make = async (operation, input) => {
    const made = await owner.mutate(operation, input);
    expect(made.error).toBeUndefined();
    return made;
  };
  const service = `service${++count}`;
  const tool = `${service}_echo`;
  const auth = { type: "bearer", token: "some-token" };
  await make("add_service", { name: service, kind: "mcp", url: upstream.url, auth, allow_private_network: true });
  tools[noteTools.length] = { name: `new${count}` };
  await make("refresh_service", { service });
  const [{ change_id }] = (await owner.query("list_tool_changes", { service })).changes;
  const { user_id, key_id } = await make("create_agent", { name: "Agent" });
  const { group_id } = await make("create_group", { name: service });
  const { policy_id } = await make("create_action_policy", { name: service, statements: plain.statements });
  const { execution_id } = await make("execute_tool", { tool_name: tool, arguments: plain.arguments });
  const policy = { tool_name: tool, field_name: "message", policy_type: "max_length", policy_value: { value: 10 } };
  await make("set_tool_parameter_policy", { target_user_id: user_id, ...policy });
  const { user_id: person } = await owner.query("get_me");
  const { connection_id } = await owner.query("get_service", { service });
  const { rule_id } = await make("create_consent_rule", {
    name: "Rule",
    tool_name: `${service}_list`,
    demand: "approval",
    allow_self_approval: true,
  });
  const { approval_id } = (await owner.mutate("execute_tool", { tool_name: `${service}_list` })).error.details;
  const { webhook_id } = await make("create_webhook", { name: "Hook", url: hook.origin, allow_private_network: true });
  // An organization has room for only a few.
  for (const old of (await owner.query("list_webhooks")).webhooks.filter((one) => one.name === "Hook").slice(1, -1))
    await owner.mutate("delete_webhook", { webhook_id: old.webhook_id });
  const { skill_id } = await make("create_skill", { name: service, description: "A skill.", body: "Do it." });
  await make("write_skill_file", { skill_id, path: plain.path, content: plain.content });
  // The tool change above awaits review.
  const [{ alert_id }] = (await make("check_alerts", {})).alerts;
  const app = await authorize(url, { cookie: owner === ours ? ourCookie : theirCookie, params: { client_id } });
  const [{ app_id }] = (await owner.query("list_apps")).apps;
  await fetch(`${url}/api/v1/tools/search?query=marimba${count}`, { headers: { "x-api-key": app.access_token } });
  const [{ miss_id }] = (await owner.query("list_search_misses", { sort: "recent" })).misses;
  async function furnishWorkflow() {
    await make("update_service", { service, default_access: "everyone" });
    const steps = [{ tool_name: `${service}_create`, arguments: { text: "Note" } }];
    const schedule = { schedule_cron: plain.cron, schedule_enabled: true };
    const { workflow_id } = await make("create_workflow", { name: service, steps, ...schedule });
    // It waits for a confirmation.
    const { execution_id: workflow_execution_id } = await owner.mutate("execute_workflow", { workflow_id });
    return { workflow_id, workflow_execution_id };
  }
  const isFor = (pattern) => !operation || pattern.test(operation.name);
  const workflow = isFor(/workflow|schedule/) && (await furnishWorkflow());
  const { network_agent_id } = isFor(/network_agent/) && (await make("create_network_agent", { name: service }));
  const { organization_id: org_id } = (await owner.query("get_me")).organization;
  return {
    ...{ skill_id, alert_id, app_id, miss_id, org_id, owner_id: person },
    ...{ ...workflow, network_agent_id, log_ids: [execution_id] },
    ...{ rule_id, approval_id, webhook_id, approver_ids: [person], subject_ids: [user_id] },
    ...{ user_id, target_user_id: user_id, subject_id: user_id, add_user_ids: [user_id], remove_user_ids: [user_id] },
    ...{ author_id: person, sponsor_id: person, hand_over_to: person },
    ...{
      key_id,
      group_id,
      group_ids: [group_id],
      policy_id,
      log_id: execution_id,
      execution_id,
      connection_id,
      change_ids: [change_id],
    },
    ...{ service, service_name: service, services: [service], allowed_services: [service] },
    ...{ tool_name: tool, tool_names: [tool], allowed_tools: [tool], policies: [policy] },
    access_rule: { type: "tool", name: tool, enabled: false },
  };
}

/** Valid values for the fields that name nothing. */
const plain = {
  name: "name",
  progress_id: "any",
  query: "message",
  email: "someone@example.com",
  enabled: true,
  attached: true,
  version: 1,
  plan: "enterprise",
  description: "A skill.",
  body: "Do it.",
  path: "docs/notes.md",
  from_path: "docs/notes.md",
  to_path: "moved.md",
  content: "Text",
  pattern: "text",
  executable: true,
  file: "---\nname: imported\ndescription: A skill.\n---\nDo it.",
  limit_publishing: false,
  document: "notes.md",
  time_zone: "UTC",
  dismissed: false,
  yaml: "version: 1",
  plan_id: "any",
  cron: "0 9 * * *",
  expected_version: 1,
  consented: true,
  wait_id: 1,
  sql: "select 1",
  preset: "clear",
  decision: "dismiss",
  scope: "organization",
  arguments: { message: "hello" },
  calls: [{ tool_name: "any" }],
  operations: [{ type: "service", name: "any", enabled: true }],
  statements: [{ effect: "allow", actions: ["audit:Read"] }],
  field_name: "message",
  policy_type: "max_length",
  policy_value: { value: 10 },
  defaults: { message: "hello" },
  demand: "confirmation",
  audience: "admins",
  rule: "either",
  client_id: "id",
  credential: { type: "bearer", token: "some-token" },
  credential_value: "some-token",
  url: hook.origin,
  authorize_url: "https://sign-in.example/authorize",
  token_url: "https://sign-in.example/token",
};
const byInstructions = { execution_mode: "instructions", instructions: "Do it." };
/** Fields that are optional only because another can stand in, and values that differ from the plain ones. */
const particular = {
  store_credential: { credential_value: plain.credential_value },
  set_oauth_app: { authorize_url: plain.authorize_url, token_url: plain.token_url },
  decide_approval: { decision: "reject" },
  delete_skill_folder: { path: "docs" },
  diff_skill_file: { path: "SKILL.md" },
  create_workflow: byInstructions,
  update_workflow: byInstructions,
  set_ai_model: model.settings,
  decide_workflow_step: { decision: "confirm" },
  set_embeddings: embeddings.settings,
  get_authorization: { request },
  decide_authorization: { request, approve: true },
  export_tool_logs: { format: "jsonl" },
};
// The caller's own label; a digest; a count within a run; the operator's other organizations and instance-wide providers.
const notOfATenant = [
  "plan_id",
  "wait_id",
  "session_id",
  "request_id",
  "organization_id",
  "provider_id",
  "client_id",
  "progress_id",
];

const foreign = await furnish(theirs);
/** A workflow's operations mean a run by `execution_id`. */
const seenBy = ({ name }, things) =>
  name.includes("workflow") ? { ...things, execution_id: things.workflow_execution_id } : things;
const fieldsOf = (operation) => jsonSchemaOf(operation.input, "input");

function inputFor(operation, things, extraField) {
  const { required = [], properties } = fieldsOf(operation);
  const always = ["scope", "arguments", "policy_value", "change_ids"].filter(
    (name) => name in properties && !(name === "arguments" && operation.name === "promote_request"),
  );
  const draft = operation.name === "replay_rule" && extraField !== "policies" ? ["access_rule"] : [];
  const target =
    /^(create|replace)_consent_rule$/.test(operation.name) && extraField !== "service" ? ["tool_name"] : [];
  const subject = operation.name === "execute_workflow" && !extraField ? ["workflow_id"] : [];
  const tools = particular[operation.name] === byInstructions ? ["allowed_tools"] : [];
  const names = [
    ...required,
    ...subject,
    ...tools,
    ...draft,
    ...target,
    ...always,
    ...(extraField ? [extraField] : []),
  ];
  return {
    ...Object.fromEntries(names.map((name) => [name, things[name] ?? plain[name]])),
    ...particular[operation.name],
  };
}

/** The ways to call an operation, by interface. Each answers its body. */
async function interfacesOf({ apiKey, cookie }) {
  const { call } = await connectMcp(url, apiKey);
  const overHttp = (prefix, headers) => async (operation, input) => {
    const { route, takesFile } = operation;
    const { file, ...rest } = Object.fromEntries(
      Object.entries(input).filter(([name]) => !route.includes(`{${name}}`)),
    );
    const [method, path] = route.replace(/\{(\w+)\}/g, (_, name) => input[name]).split(" ");
    const isInQuery = method === "GET" || takesFile;
    const query = new URLSearchParams(
      Object.entries(isInQuery ? rest : {}).flatMap(([name, value]) => [value].flat().map((one) => [name, one])),
    );
    const reply = await fetch(`${url}${prefix}${path}?${query}`, {
      method,
      headers: { ...headers, "content-type": takesFile?.at(-1) ?? "application/json" },
      body: isInQuery ? file : JSON.stringify(rest),
    });
    return reply.headers.has("content-disposition") ? { download: await reply.text() } : reply.json();
  };
  const [overRest, overFiles] = [overHttp("/api/v1", { "x-api-key": apiKey }), overHttp("/api/files", { cookie })];
  const overDashboard = (operation, input) =>
    operation.takesFile || operation.givesFile
      ? overFiles(operation, input)
      : trpcClient(url, cookie)[operation.annotations.readOnlyHint ? "query" : "mutate"](operation.name, input);
  return (operation) =>
    Object.entries({
      MCP: operation.group && ((input) => call(operation.name, input)),
      REST: operation.route && ((input) => overRest(operation, input)),
      dashboard: cookie !== undefined && ((input) => overDashboard(operation, input)),
    }).filter(([, send]) => send);
}

const asOwner = await interfacesOf({ apiKey: operator.apiKey, cookie: ourCookie });
const powerless = await addPerson();
const { policy_id: denyAll } = await created("POST /policies", {
  name: "Nothing",
  statements: [{ effect: "deny", actions: ["*"] }],
});
await created(`PUT /policies/${denyAll}/attachments/${powerless.user_id}`, { attached: true });
const asPowerless = await interfacesOf({ apiKey: powerless.api_key, cookie: await signIn(url, powerless.login) });
const asStranger = await interfacesOf({ apiKey: operator.apiKey, cookie: "" });
const stable = await furnish(ours);

/** Our own attempt to call their tool is rightly in our log, under that name. */
const isOwnMiss = (row) => row.error_code === "TOOL_NOT_FOUND" && row.user_id === stable.author_id;

async function foreignMatchesIn(body, field) {
  const exported = body.download?.match(/.+/g)?.map((line) => JSON.parse(line)) ?? [];
  const listed = body.download === undefined ? (body.logs ?? body.changes ?? body.skills ?? body.executions) : exported;
  if (listed) return listed.filter((row) => !isOwnMiss(row));
  // Figures name no call, so they must count exactly our own misses.
  const { logs } = await ours.query("search_tool_logs", { scope: "organization", [field]: foreign[field], limit: 100 });
  expect(body.totals.count).toBe(logs.length);
  return logs.filter((row) => !isOwnMiss(row));
}

const theirHistory = async () => (await theirs.query("list_changes")).total;
const theirHistoryAtStart = await theirHistory();

const testIf = (applies) => (applies ? test : () => {});

describe.each(operations)("$name", (operation) => {
  const fields = Object.keys(fieldsOf(operation).properties);
  const idFields = fields.filter((name) => name in foreign);

  test("takes no id that this test doesn't know", () => {
    expect(fields.filter((name) => /_ids?$/.test(name) && !(name in foreign) && !notOfATenant.includes(name))).toEqual(
      [],
    );
  });

  test.each(idFields)("finds nothing under another organization's %s", async (field) => {
    for (const [channel, send] of asOwner(operation)) {
      const body = await send(
        inputFor(operation, { ...seenBy(operation, stable), [field]: seenBy(operation, foreign)[field] }, field),
      );
      // A filter matches nothing of theirs; anything else is not found. Consent only compares its id with the caller's.
      if (operation.name === "decide_authorization" && field === "user_id") expect(body.error.code).toBe("CONFLICT");
      else if (body.error) expect(body.error.code, channel).toMatch(/NOT_FOUND$|^INVALID_SERVICE$/);
      else expect(await foreignMatchesIn(body, field), channel).toEqual([]);
    }
    expect(await theirHistory()).toBe(theirHistoryAtStart);
  });

  testIf(idFields.length > 0)(
    "finds the same things in its own organization, and answers in its declared shape",
    async () => {
      const things = operation.annotations.readOnlyHint ? stable : await furnish(ours, operation);
      const [[, send]] = asOwner(operation);
      const body = await send(inputFor(operation, seenBy(operation, things)));
      if (body.error) expect(body.error.code).not.toMatch(/NOT_FOUND|INVALID|PERMISSION|INTERNAL/);
      else if (operation.givesFile) expect(body.download).not.toBe("");
      else expect(operation.output.safeParse(body).error).toBeUndefined();
    },
  );

  testIf(operation.scope && operation.route)("refuses a key without its scope", async () => {
    const others = scopes.filter((scope) => scope !== "all" && scope !== operation.scope);
    const { api_key } = await created("POST /keys", { name: "Without", scopes: others });
    for (const [channel, send] of (await interfacesOf({ apiKey: api_key }))(operation)) {
      expect((await send(inputFor(operation, stable))).error, channel).toMatchObject({
        code: "PERMISSION_DENIED",
        details: { required_scope: operation.scope },
      });
    }
  });

  // One that declares no action needs one as soon as it is about someone else.
  const isAboutOthers = operation.scope === "admin" && idFields.length > 0;
  testIf(operation.action ?? isAboutOthers)("refuses a member without its action", async () => {
    const input = inputFor(operation, stable, fields.includes("user_id") ? "user_id" : undefined);
    for (const [channel, send] of asPowerless(operation)) {
      const { error } = await send(input);
      expect([error?.code, error?.details.reason], channel).toEqual([
        "PERMISSION_DENIED",
        expect.stringMatching(/^user_policy$|_only$/),
      ]);
    }
  });

  test("refuses someone who is not signed in", async () => {
    const [, send] = asStranger(operation).at(-1);
    expect((await send(inputFor(operation, stable))).error.code).toBe("UNAUTHENTICATED");
  });
});
