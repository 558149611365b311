import { afterAll, beforeEach, describe, expect, test, vi } from "vitest";
import { parseJson } from "@/server/platform/json";
import { modelKey, startModelUpstream } from "@/test/support/model-upstream";
import { runTools, untilStatus } from "@/test/support/run-tools";
import { startScene } from "@/test/support/scene";
import { stayWithinUtcDay } from "@/test/support/utc-day";

await stayWithinUtcDay();
const model = await startModelUpstream();
afterAll(() => model.stop());
const { gateway, admin, created, addAgent, addService, readLog } = await startScene();
const { tools, seen } = runTools();
tools[0].inputSchema = { type: "object", properties: { sku: { type: "string" } } };
const oddSchema = { type: "object", oneOf: [{ properties: { "price>": { type: "number" } } }, { required: ["id"] }] };
const odd = { ...tools[0], name: "odd", inputSchema: oddSchema };
const { upstream } = await addService({ name: "shop" }, { tools: [...tools, odd] });
const agent = await addAgent({ require_confirmation: false, rate_limit_per_minute: 100_000 });
beforeEach(() => void (seen.length = 0));

async function save(definition, as = agent) {
  const { body, text } = await as.rest("POST /workflows", { name: `Workflow ${crypto.randomUUID()}`, ...definition });
  expect(body.workflow_id, text).toBeDefined();
  return (more = {}) => as.rest("POST /workflows/execute", { workflow_id: body.workflow_id, ...more });
}
const instruct = (allowed_tools, as = agent) =>
  save({ execution_mode: "instructions", instructions: "Check the stock.", allowed_tools }, as);
const run = async (allowedTools, ...turns) => {
  const execute = await instruct(allowedTools);
  model.script(...turns);
  return (await execute()).body;
};
const call = (name, args = {}) => ({ calls: [[name, args]] });
const namesShown = (round = 0) => model.prompts[round].tools.map(({ name }) => name);

test("with no model, a run says what to configure", async () => {
  const { status, error } = await run(["shop_read"]);
  expect([status, error.details.reason]).toEqual(["failed", "no_model"]);
});

describe.each(["anthropic", "openai"])("on %s's format", (provider) => {
  test("the model calls tools round by round, and its closing answer is the output", async () => {
    model.script("OK");
    await created("PUT /ai/model", { ...model.settings, provider });
    const execute = await instruct(["shop_read", "shop_write", "shop_broken"]);
    const first = {
      text: "Looking.",
      calls: [
        ["shop_read", { sku: "a" }],
        ["shop_broken", {}],
      ],
    };
    model.script(first, call("shop_write", parseJson('{"id":9007199254740993}')), "Restocked.");
    const { body } = await execute({ inputs: { city: "Oslo" } });
    expect(body).toMatchObject({ status: "success", output: "Restocked.", hosted_ai_trial_remaining: null });
    expect(body.step_results.map(({ status }) => status)).toEqual(["success", "failed", "success"]);
    expect(model.prompts[0].system).toContain("Check the stock.");
    expect(model.prompts[0].body).toContain("Oslo");
    expect(model.prompts[1].results).toEqual(['{"result":{"sku":"a"}}', expect.stringContaining("The shelf is empty")]);
    expect(upstream.requests.at(-1).body).toContain('"id":9007199254740993');
  });

  test("a tool outside the list, a denied one and a broken policy are refused and recorded, and nothing is sent", async () => {
    const member = await addAgent({ require_confirmation: false });
    const execute = await instruct(["shop_read", "shop_rows"], member);
    const rules = `/users/${member.user_id}/tools`;
    await created(`PUT ${rules}/shop_rows`, { enabled: false });
    await created(`PUT ${rules}/shop_read/policies`, {
      field_name: "sku",
      policy_type: "allowlist",
      policy_value: { values: ["only-this"] },
    });
    const asked = [
      ["shop_write", {}],
      ["no_such_tool", {}],
      ["shop_rows", { count: 1 }],
      ["shop_read", { sku: "b" }],
    ];
    model.script({ calls: asked }, "I was refused.");
    const sentBefore = upstream.requests.length;
    const { body } = await execute();

    expect(namesShown()).toEqual(["shop_read"]);
    expect(JSON.stringify(model.prompts[0].tools[0].schema)).toContain("only-this");
    const codes = ["PERMISSION_DENIED", "PERMISSION_DENIED", "PERMISSION_DENIED", "POLICY_VIOLATION"];
    expect(body.step_results.map(({ error }) => error.code)).toEqual(codes);
    expect(model.prompts[1].results.map((text) => JSON.parse(text).error)).toEqual(codes);
    for (const [index, { log_id }] of body.step_results.entries()) {
      const record = JSON.stringify(await readLog(log_id));
      for (const part of [asked[index][0], codes[index], body.execution_id]) expect(record).toContain(part);
    }
    expect(upstream.requests).toHaveLength(sentBefore);
  });
});

test("the model can't confirm its own write, and is shown no token", async () => {
  const careful = await addAgent();
  const execute = await instruct(["shop_write"], careful);
  model.script(call("shop_write", { n: 1, confirm: true }), "Written.");
  const { body } = await execute();
  expect([body.status, body.waiting.for, seen, model.prompts.length]).toEqual(["waiting", "confirmation", [], 1]);
  const [confirm_token] = /tgw_[\w-]+/.exec(JSON.stringify(body));
  await execute({ execution_id: body.execution_id, confirm_token });
  expect((await untilStatus(careful.rest, body.execution_id, "success")).output).toBe("Written.");
  expect(seen).toEqual([{ tool: "write", n: 1 }]);
  expect(model.prompts[1].body).not.toMatch(/tgw_|CONFIRMATION_REQUIRED/);
});

test("one confirmation covers one write, though the model repeats it", async () => {
  const careful = await addAgent();
  const execute = await instruct(["shop_write"], careful);
  model.script(call("shop_write", { n: 1 }));
  const { body } = await execute();
  const [confirm_token] = /tgw_[\w-]+/.exec(JSON.stringify(body));
  await execute({ execution_id: body.execution_id, confirm_token });
  await vi.waitFor(() => expect(model.prompts).toHaveLength(2), 10_000);
  await untilStatus(careful.rest, body.execution_id, "waiting");
  expect(seen).toHaveLength(1);
});

test("a member who is denied the service `ai` can't reach the model, and a key's limits bind only the steps", async () => {
  const member = await addAgent({ allowed_services: ["shop"] });
  const execute = await instruct(["shop_read"], member);
  model.script("Done.");
  expect((await execute()).body.output).toBe("Done.");
  await created(`PUT /users/${member.user_id}/services/ai`, { enabled: false });
  const { error } = (await execute()).body;
  expect(error).toMatchObject({ code: "PERMISSION_DENIED", details: { rule: "member_service" } });
  expect(model.prompts).toHaveLength(1);
});

test("an endpoint that echoes its key gets it into no call and no answer", async () => {
  const [inCall, inText] = [
    await run(["shop_read"], call("shop_read", { sku: modelKey })),
    await run(["shop_read"], `It is ${modelKey}`),
  ];
  expect([inCall.error?.details.reason, inText.status, seen]).toEqual(["key_in_call", "success", []]);
  expect(JSON.stringify([inCall, inText])).not.toContain(modelKey);
});

test("a run stops after 15 rounds, and says so", async () => {
  const { status, error, step_results } = await run(["shop_read"], call("shop_read"));
  expect([status, model.prompts.length, step_results.length]).toEqual(["failed", 15, 15]);
  expect(error.message).toContain("after 15 rounds");
});

test("calls past a round's cap and unreadable arguments are refused, and a flood ends the run", async () => {
  const calls = (count) => Array.from({ length: count }, () => ["shop_read", {}]);
  const { step_results } = await run(["shop_read"], { calls: [["shop_read", '{"a":'], ...calls(20)] }, "Done.");
  expect(step_results.flatMap(({ error }) => error?.code ?? [])).toEqual(["INVALID_ARGUMENTS", "TOO_LARGE"]);
  expect((await run(["shop_read"], { calls: calls(101) })).error.details.reason).toBe("too_many_calls");
  expect(seen).toHaveLength(19);
});

test("a schema is shown in a form that providers take, and its aliases are undone", async () => {
  const execute = await instruct(["shop_odd"]);
  model.script("Nothing to do.");
  await execute();
  const { oneOf, properties } = model.prompts[0].tools[0].schema;
  const alias = Object.keys(properties).find((name) => name.startsWith("price"));
  expect([oneOf, /^[\w.-]+$/.test(alias)]).toEqual([undefined, true]);
  model.script(call("shop_odd", { [alias]: 3 }), "Done.");
  await execute();
  expect(seen).toEqual([{ tool: "read", "price>": 3 }]);
});

test.each([1500, 20_000])("a result of %i rows is cut for the prompt, and the model is told", async (count) => {
  await run(["shop_rows"], call("shop_rows", { count }), "Many.");
  const [shown] = model.prompts[1].results;
  expect(shown.length).toBeLessThan(21_000);
  expect(shown).toMatch(/"Row 0".*is not whole/s);
});

test("an answer that the token limit cut is no output, and none of its calls run", async () => {
  const { error, output } = await run(["shop_write"], { text: "I wi", ...call("shop_write"), isCut: true });
  expect([error.details.reason, output, seen]).toEqual(["answer_cut", null, []]);
});

test("a throttled round is tried three times, unless the wait is past the budget", async () => {
  const throttle = (seconds) => ({ status: 429, headers: { "retry-after": String(seconds) } });
  expect((await run(["shop_read"], throttle(0), { ...throttle(1), status: 529 }, "At last.")).output).toBe("At last.");
  for (const [seconds, tries] of [
    [0, 3],
    [46, 1],
  ]) {
    const { error } = await run(["shop_read"], throttle(seconds));
    expect([error.code, error.fault, model.prompts.length]).toEqual(["UPSTREAM_RATE_LIMITED", "upstream", tries]);
  }
});

test.each([
  ["thinks", new Promise(() => undefined)],
  ["throttles", { status: 429, headers: { "retry-after": "40" } }],
])("a run can be cancelled while the model %s", async (_, turn) => {
  const execute = await instruct(["shop_read"]);
  model.script(turn);
  const { execution_id } = (await execute({ wait_seconds: 0 })).body;
  await vi.waitFor(() => expect(model.prompts).toHaveLength(1), 10_000);
  await agent.rest(`POST /workflows/executions/${execution_id}/cancel`, {});
  await untilStatus(agent.rest, execution_id, "cancelled");
});

const summary = { tool_name: "ai_summarize_text", arguments: { text: "A tale." } };

test("internal tools that are kept out reach the model by no road", async () => {
  const execute = await instruct(["shop_read", "ai_summarize_text"]);
  let release;
  model.script(new Promise((resolve) => (release = resolve)));
  const running = execute();
  await vi.waitFor(() => expect(model.prompts).toHaveLength(1), 10_000);
  await created("PATCH /ai", { use_internal_tools: false });
  release(call("shop_read"));
  expect([(await running).body.error.details.reason, model.prompts.length]).toEqual(["internal_tools", 1]);

  seen.length = 0;
  model.script(call("shop_read"), "Refused.");
  const { body } = await execute();
  expect([namesShown(), body.step_results[0].error.code, seen]).toEqual([
    ["ai_summarize_text"],
    "PERMISSION_DENIED",
    [],
  ]);
  expect((await run(["shop_read"])).error.message).toMatch(/^Every tool .* kept out of AI prompts/);

  const read = { tool_name: "shop_read", arguments: { text: "Private" } };
  const wired = await save({ steps: [read, { ...summary, arguments: { text: "{{steps.1.result.text}}" } }] });
  expect((await wired()).body).toMatchObject({ status: "failed", error: { details: { reason: "internal_tools" } } });
  expect(model.prompts).toEqual([]);
  expect((await (await save({ steps: [read, summary] }))()).body.status).toBe("success");
  await created("PATCH /ai", { use_internal_tools: true });
  expect((await wired()).body.status).toBe("success");
});

test("on Free, five runs with an AI tool succeed, however they race", async () => {
  const { organization_id } = (await admin("GET /me")).body.organization;
  await created(`PATCH /organizations/${organization_id}`, { plan: "free" });
  const outcome = ({ status, hosted_ai_trial_remaining }) => [status, hosted_ai_trial_remaining];
  expect(outcome(await run(["shop_read"], "No AI tool."))).toEqual(["success", null]);
  expect(outcome(await run(["ai_summarize_text"], "Not called."))).toEqual(["success", 5]);
  expect(outcome(await run(["ai_summarize_text"], call(summary.tool_name, summary.arguments), "Short."))).toEqual([
    "success",
    4,
  ]);
  const failing = await save({ steps: [summary, { tool_name: "shop_broken", arguments: {} }] });
  expect(outcome((await failing()).body)).toEqual(["failed", 4]);

  const execute = await save({ steps: [summary] });
  const replies = await Promise.all(Array.from({ length: 8 }, () => execute()));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 200, 200, 200, 402, 402, 402, 402]);
  const { status, body } = await execute();
  expect([status, body.error.message]).toEqual([402, expect.stringContaining("all 5 free AI-powered workflow runs")]);
  expect((await admin("GET /plan")).body.ai_caps).toMatchObject({
    calls_today: { used: 6 },
    workflow_runs: { used: 5 },
  });

  // As if a server had died between holding a place and storing its run.
  await gateway.storage.query(
    `UPDATE "AiUse" SET "isSpent" = false, "holderId" = 'gone', "takenAt" = '2020-01-01T00:00:00.000Z' WHERE period = 'runs' AND slot = 0`,
  );
  expect(outcome((await execute()).body)).toEqual(["success", 0]);
});
