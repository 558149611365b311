import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { connectMcp, restClient } from "@/test/support/clients";
import { configurationOf } from "@/test/support/configuration";
import { startGateway } from "@/test/support/gateway";
import { modelKey, startModelUpstream } from "@/test/support/model-upstream";
import { startScene } from "@/test/support/scene";
import { onPostgres } from "@/test/support/storage";
import { stayWithinUtcDay } from "@/test/support/utc-day";

await stayWithinUtcDay();
const model = await startModelUpstream();
afterAll(() => model.stop());
// An SDK that fell back on these would pass a test that must fail.
const env = { ANTHROPIC_API_KEY: modelKey, OPENAI_API_KEY: modelKey, ANTHROPIC_BASE_URL: model.settings.url };
const { gateway, url, admin, created, addAgent, addPerson, readLog } = await startScene({ env });
const agent = await addAgent({ rate_limit_per_minute: 100_000 });
const summarize = (as = agent.rest) => as("POST /tools/call/ai_summarize_text", { arguments: { text: "A tale." } });
const rowsOfAi = async () => (await agent.rest("GET /services/ai/tools")).body.tools;

async function setModel(more = {}) {
  model.script("OK");
  return created("PUT /ai/model", { ...model.settings, ...more });
}

describe("the model", () => {
  test("with none, the five tools are listed as not ready, and say what to configure", async () => {
    const rows = await rowsOfAi();
    expect(rows.map(({ name }) => name)).toEqual(
      ["classify_text", "extract_entities", "generate_structured_data", "summarize_text", "translate_text"].map(
        (action) => `ai_${action}`,
      ),
    );
    for (const row of rows)
      expect(row).toMatchObject({
        effect: "read",
        readiness: "needs_credential",
        configuration_url: expect.stringMatching(/\/ai$/),
      });
    const { body } = await summarize();
    expect(body).toMatchObject({ status: "auth_required", error: { details: { reason: "no_model" } } });
    expect(body.error.message).toMatch(/has set no model.*configure.*\/ai$/);
    const [check] = (await agent.rest("POST /connections/check", { service: "ai" })).body.connections;
    expect(check).toMatchObject({ status: "not_connected", configuration_url: rows[0].configuration_url });
  });

  test.each([
    [{ api_key: "a-wrong-key-0123456789" }, "AUTH_EXPIRED", /not saved.*401.*rejects/],
    [{ api_key: null }, "AUTH_EXPIRED", /401/],
    [{ api_key: null, provider: "anthropic" }, "AUTH_EXPIRED", /401/],
    [{ url: model.origin }, "UPSTREAM_ERROR", /usually ends in \/v1/],
    [{ allow_private_network: false }, "INVALID_ARGUMENTS", /allow_private_network/],
    [{ api_key: "env://MODEL_KEY" }, "INVALID_ARGUMENTS", /api_key/],
  ])("one that fails its test is not saved: %j", async (fault, code, message) => {
    const { body, text } = await admin("PUT /ai/model", { ...model.settings, ...fault });
    expect(body.error).toMatchObject({ code, message: expect.stringMatching(message) });
    expect(text).not.toContain("a-wrong-key");
    expect((await admin("GET /ai")).body.model).toBeNull();
  });

  test("it is taken as pasted, makes the tools ready, and its key shows nowhere and follows no new address", async () => {
    const pasted = { url: ` ${model.settings.url}/messages/ `, api_key: ` Bearer ${modelKey}\n` };
    const saved = await setModel(pasted);
    expect(saved.model).toMatchObject({ provider: "anthropic", url: model.settings.url, has_api_key: true });
    expect((await rowsOfAi())[0].readiness).toBe("ready");
    expect((await agent.rest("POST /connections/check", { service: "ai" })).body.connections[0].status).toBe(
      "verified",
    );
    const edited = await setModel({ api_key: undefined, max_output_tokens: 500 });
    expect(edited.model).toMatchObject({ provider: "anthropic", has_api_key: true, max_output_tokens: 500 });
    expect(JSON.parse(model.prompts[0].body).max_tokens).toBe(500);
    expect((await admin("POST /ai/model/test", {})).status).toBe(200);

    const moved = await admin("PUT /ai/model", { ...model.settings, api_key: undefined, url: `${model.origin}/v2` });
    expect(moved.body.error.message).toContain("never goes to a new address");
    model.script(`The key is ${modelKey}`);
    const echoed = await summarize();
    const history = await admin("GET /changes?type=ai_settings");
    expect(history.body.changes).toHaveLength(2);
    const stored = await gateway.storage.query(`SELECT * FROM "ModelEndpoint"`);
    const shown = [saved, history.body, echoed.body, await readLog(echoed.body.execution_id), stored];
    expect(JSON.stringify(shown)).not.toContain(modelKey);

    await created("DELETE /ai/model", {});
    expect((await rowsOfAi())[0].readiness).toBe("needs_credential");
    expect((await summarize()).body.error.details.reason).toBe("no_model");
  });

  test("whoever may not read payloads can't choose where prompts go, but can stop them", async () => {
    await setModel();
    const { rest, user_id } = await addPerson({ role: "admin" });
    const ownAccount = () => rest("PUT /ai/model", model.settings);
    expect((await rest("PATCH /ai", { use_internal_tools: false })).status).toBe(200);
    for (const { body } of [await ownAccount(), await rest("PATCH /ai", { use_internal_tools: true })])
      expect(body.error?.details.required_action).toBe("analytics:ReadLogPayload");
    expect((await rest("POST /ai/model/test", {})).status).toBe(200);

    const statements = [{ effect: "allow", actions: ["analytics:ReadLogPayload"] }];
    const { policy_id } = await created("POST /policies", { name: "Reads payloads", statements });
    await created(`PUT /policies/${policy_id}/attachments/${user_id}`, { attached: true });
    expect((await ownAccount()).status).toBe(200);
    expect((await rest("PATCH /ai", { use_internal_tools: true })).status).toBe(200);
    await created("DELETE /ai/model", {});
    expect((await ownAccount()).body.error.details.reason).toBe("operator_only");
  });

  test("a key that is limited to some tools sets none", async () => {
    const limited = await created("POST /keys", { name: "Limited", scopes: ["all"], allowed_services: ["ai"] });
    const { body } = await restClient(url, limited.api_key)("PUT /ai/model", model.settings);
    expect(body.error).toMatchObject({ code: "PERMISSION_DENIED", details: { rule: "key" } });
  });
});

test("the service shows no address, takes none, and survives an export and an apply", async () => {
  await created("PATCH /services/ai", { default_access: "admins" });
  const routes = ["services", "services/ai", "connections/services?service=ai", "changes?type=service&limit=100"];
  for (const route of routes) {
    const { status, text } = await admin(`GET /${route}`);
    expect([route, status, text.includes(".invalid")]).toEqual([route, 200, false]);
  }
  await created("POST /network-agents", { name: "office" });
  for (const edit of [{ url: model.origin }, { network_agent: "office" }, { allow_private_network: true }])
    expect((await admin("PUT /services/ai/source", edit)).body.error?.message).toContain("no address or key");

  const auth = { type: "bearer", token: modelKey };
  expect((await admin("PATCH /services/ai", { auth })).body.error?.message).toContain("no address or key");

  const configuration = configurationOf(url);
  const yaml = await configuration.exported();
  expect(yaml).not.toContain(".invalid");
  await created("PATCH /services/ai", { default_access: "everyone" });
  await configuration.apply(yaml);
  expect(await configuration.exported()).toBe(yaml);
  await created("PATCH /services/ai", { default_access: "everyone" });
});

describe.each(["openai", "anthropic"])("the tools, on %s's format", (provider) => {
  const text = "Ada met Acme in Oslo.";
  const person = { type: "object", properties: { age: { type: "integer", minimum: 0 } }, required: ["age"] };

  test.each([
    ["summarize_text", { text, max_words: 10 }, "<think>Hm.</think> They met.", { summary: "They met." }],
    ["translate_text", { text, target_language: " de " }, "Hallo", { translation: "Hallo", target_language: "de" }],
    [
      "classify_text",
      { text, labels: ["a", "b"] },
      '```json\n{"reason":"r","label":"b"}\n```',
      { label: "b", reason: "r" },
    ],
    ["classify_text", { text, labels: ["a", "b"], multi_label: true }, '{"labels":[]}', { labels: [], reason: null }],
    [
      "extract_entities",
      { text },
      'Here: {"entities":[{"text":"Ada","type":"person"}]}.',
      { entities: [{ text: "Ada", type: "person" }] },
    ],
    [
      "generate_structured_data",
      { prompt: text, schema: { type: "array", items: person } },
      '[{"age":3}]',
      { data: [{ age: 3 }] },
    ],
  ])("%s answers", async (action, args, said, result) => {
    await setModel({ provider });
    model.script(said);
    const { body } = await agent.run(`ai_${action}`, args);
    expect(body).toMatchObject({ status: "success", result });
    expect(model.prompts.map((prompt) => [prompt.body.includes(text), prompt.system.includes(text)])).toEqual([
      [true, false],
    ]);
  });

  test("an answer that doesn't fit gets one more try, and is then an error", async () => {
    model.script('{"age":-1}', '{"age":9007199254740993}');
    const mended = await agent.run("ai_generate_structured_data", { prompt: text, schema: person });
    expect(mended.text).toContain('{"data":{"age":9007199254740993}}');
    expect(model.prompts[1].body).toContain("`age` must be at least 0");
    for (const said of ['{"label":"c"}', "I think b."]) {
      model.script(said);
      const { body } = await agent.run("ai_classify_text", { text, labels: ["a", "b"] });
      expect([body.result, body.error.details.reason, model.prompts.length]).toEqual([undefined, "invalid_answer", 2]);
    }
  });

  test.each([
    [{ text: "They m", isCut: true }, "UPSTREAM_ERROR", "upstream", /cut off by its token limit/],
    [{ status: 429, headers: { "retry-after": "7" } }, "UPSTREAM_RATE_LIMITED", "upstream", /Retry in 7 seconds/],
    [{ status: 400, says: "Your credit balance is too low." }, "UPSTREAM_PLAN_LIMIT", "caller", /balance/],
    [{ status: 400, says: "The prompt is too long." }, "UPSTREAM_ERROR", "caller", /prompt is too long/],
    [{ status: 529, says: "Overloaded" }, "UPSTREAM_ERROR", "upstream", /provider's side/],
    [{ status: 200 }, "UPSTREAM_ERROR", "upstream", /something other than/],
    ["", "UPSTREAM_ERROR", "upstream", /empty/],
  ])("%j says whose fault it is", async (turn, code, fault, message) => {
    model.script(turn);
    expect((await summarize()).body.error).toMatchObject({ code, fault, message: expect.stringMatching(message) });
  });
});

test("bad input, policies and denials stop a call before the model, and MCP runs it as any tool", async () => {
  const member = await addAgent();
  const rules = `/users/${member.user_id}/tools`;
  await created(`PUT ${rules}/ai_summarize_text`, { enabled: false });
  await created(`PUT ${rules}/ai_translate_text/policies`, {
    field_name: "target_language",
    policy_type: "allowlist",
    policy_value: { values: ["de"] },
  });
  model.script("Hallo");
  for (const [tool, args, code] of [
    ["ai_summarize_text", { text: "Hi" }, "PERMISSION_DENIED"],
    ["ai_translate_text", { text: "Hi", target_language: "fr" }, "POLICY_VIOLATION"],
    ["ai_translate_text", { text: " \n", target_language: "de" }, "INVALID_ARGUMENTS"],
    ["ai_extract_entities", { text: "x".repeat(200_001) }, "INVALID_ARGUMENTS"],
    ["ai_classify_text", { text: "Hi", labels: ["a", " a"] }, "INVALID_ARGUMENTS"],
    ["ai_generate_structured_data", { prompt: "Hi", schema: { type: "strng" } }, "INVALID_ARGUMENTS"],
    ["ai_generate_structured_data", { prompt: "Hi", schema: { allOf: Array(200).fill({}) } }, "INVALID_ARGUMENTS"],
    ["ai_generate_structured_data", { prompt: "Hi", schema: { $ref: `${model.origin}/s` } }, "INVALID_ARGUMENTS"],
  ])
    expect((await member.run(tool, args)).body.error?.code, JSON.stringify(args).slice(0, 80)).toBe(code);
  expect(model.prompts).toEqual([]);
  const mcp = await connectMcp(url, member.api_key);
  const call = { tool_name: "ai_translate_text", arguments: { text: "Hi", target_language: "de" } };
  expect((await mcp.call("execute_tool", call)).result.translation).toBe("Hallo");
});

test("on Free, exactly 20 calls a day succeed, however they race, and a failure costs none", async () => {
  const { organization_id } = (await admin("GET /me")).body.organization;
  await created(`PATCH /organizations/${organization_id}`, { plan: "free" });
  const replica = onPostgres ? await startGateway({ storage: gateway.storage }) : undefined;
  onTestFinished(() => replica?.stop());
  const clients = [agent.rest, restClient(replica?.url ?? url, agent.api_key)];
  model.script({ status: 400 });
  expect((await summarize()).status).toBe(502);

  let release;
  model.script(new Promise((resolve) => (release = resolve)));
  const ended = [];
  const calls = Array.from({ length: 30 }, async (_, index) => ended.push(await summarize(clients[index % 2])));
  await vi.waitFor(() => expect([ended.length, model.prompts.length]).toEqual([10, 20]), 20_000);
  for (const { body } of ended)
    expect(body.error).toMatchObject({ retryable: true, details: { reason: "ai_calls_held" } });
  release("Short.");
  await Promise.all(calls);
  expect(ended.filter(({ status }) => status === 200)).toHaveLength(20);

  const { status, body } = await summarize();
  expect([status, body.error.code]).toEqual([402, "TOOL_CALL_LIMIT_EXCEEDED"]);
  expect(body.error.message).toContain("20/20");
  expect((await agent.rest("GET /plan")).body.ai_caps.calls_today).toMatchObject({ used: 20, remaining: 0 });

  await gateway.storage.query(`UPDATE "AiUse" SET period = '2020-01-01'`);
  expect((await summarize()).status).toBe(200);
  expect(await gateway.storage.query(`SELECT slot FROM "AiUse"`)).toHaveLength(1);
});
