import { describe, expect, test } from "vitest";
import { connectMcp, restClient } from "@/test/support/clients";
import { noteTools, textResult } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";

const { url, admin, created, gateway, addService, addAgent, addPerson } = await startScene();
const object = (properties, required: string[] = []) => ({
  type: "object",
  properties,
  required,
  additionalProperties: false,
});
const tools = [
  ...noteTools,
  { name: "find", readOnly: true, run: () => textResult('{"ticket":{"number":7,"key":"TICKET-4711"},"total":1}') },
  {
    name: "file",
    inputSchema: object(
      {
        team: { type: "string" },
        ticket_number: { type: "integer", minimum: 5 },
        state: { enum: ["open", "closed"] },
        due: { anyOf: [object({ days: { type: "integer" } }, ["days"]), { type: "null" }] },
        labels: { type: "array", items: { type: "string", pattern: "^[A-Z]" }, uniqueItems: true },
        count: { type: "integer" },
        password: { type: "string" },
      },
      ["team"],
    ),
  },
];
const { upstream } = await addService({ name: "notes" }, { tools });
await addService({ name: "payroll", default_access: "admins" });
const author = await addAgent({ require_confirmation: false, rate_limit_per_minute: 10_000 });
const { call } = await connectMcp(url, author.api_key);

const step = (action, args = {}) => ({ tool_name: `notes_${action}`, arguments: args });
const save = (steps, more = {}) => call("create_workflow", { name: "Test", steps, ...more });
const issuesOf = async (steps, more?) => (await save(steps, more)).error?.details.issues;

test("a workflow is created, listed, read, updated and deleted, alike over MCP and REST", async () => {
  const steps = [step("list"), step("echo", { message: "{{inputs.greeting}} {{steps.1.result.notes[0].text}}" })];
  const { workflow_id, ...saved } = await save(steps, { name: " Grüße senden ", tags: ["daily"] });
  expect(saved).toMatchObject({ name: "Grüße senden", steps, version: 1, visibility: "private", warnings: [] });
  expect(saved).toMatchObject({ execution_mode: "template", undeclared_inputs: ["greeting"], next_run_at: null });
  expect((await author.rest(`GET /workflows/${workflow_id}`)).body).toEqual(
    await call("get_workflow", { workflow_id }),
  );
  for (const query of ["GRÜSSE senden", "dail", "the daily thing"])
    expect((await call("list_workflows", { query })).workflows, query).toMatchObject([{ workflow_id, step_count: 2 }]);
  expect((await call("list_workflows", { query: "payroll" })).total).toBe(0);

  expect(await call("update_workflow", { workflow_id, name: "Greet" })).toMatchObject({ version: 2, steps });
  expect(await call("update_workflow", { workflow_id, name: "Greet", steps })).toMatchObject({ version: 2 });
  expect(await call("delete_workflow", { workflow_id })).toEqual({ workflow_id, deleted: true });
  expect((await call("get_workflow", { workflow_id })).error.code).toBe("NOT_FOUND");
});

test("of edits to one version only one wins, and edits of different fields all hold", async () => {
  const { workflow_id } = await save([step("list")]);
  const edit = (fields) => call("update_workflow", { workflow_id, ...fields });
  const answers = await Promise.all(["a", "b", "c"].map((name) => edit({ name, expected_version: 1 })));
  expect(answers.map(({ error }) => error?.code).sort()).toEqual(["CONFLICT", "CONFLICT", undefined]);
  const edits = [{ name: "Named" }, { description: "Described" }, { steps: [step("find")] }];
  await Promise.all(edits.map(edit));
  expect(await call("get_workflow", { workflow_id })).toMatchObject(Object.assign({ version: 5 }, ...edits));
});

test("a definition is sealed, and is in neither the log nor the history", async () => {
  const secret = "only-its-author-knows";
  await save([step("echo", { message: secret })], { name: `Named ${secret}`, schedule_inputs: { secret } });
  const stored = ['SELECT "sealedDefinition" FROM "Workflow"', 'SELECT * FROM "WorkflowSchedule"'];
  for (const sql of [...stored, 'SELECT * FROM "CallPayload"', 'SELECT * FROM "ChangeRecord"']) {
    const rows = await gateway.storage.query(sql);
    expect(rows.length).toBeGreaterThan(0);
    expect(JSON.stringify(rows)).not.toContain(secret);
  }
});

describe("saving", () => {
  test.each([
    [
      [step("echo", { message: "{{steps.1.result}}" })],
      "steps.0.arguments.message",
      /only the results of those before/,
    ],
    [[step("list"), step("echo", { message: "{{steps.0.result}}" })], "steps.1.arguments.message", /count from 1/],
    [[step("echo", { message: "Hi {{name}}" })], "steps.0.arguments.message", /no reference/],
    ...["x | upper", "x || 'none'", "n + 1", "x.trim()", " x"].map((path): [object[], string, RegExp] => [
      [step("echo", { message: `{{inputs.${path}}}` })],
      "steps.0.arguments.message",
      /no reference/,
    ]),
    [[step("list", { "{{inputs.x}}": 1 })], "steps.0.arguments.{{inputs.x}}", /in its name/],
    [[step("echo")], "steps.0.arguments.message", /is required/],
    [[step("echo", { message: 5 })], "steps.0.arguments.message", /must be string/],
    [[step("file", { team: "{{inputs.x}}", state: "gone" })], "steps.0.arguments.state", /must be one of/],
    [[step("file", { team: "a", stat: "{{inputs.x}}" })], "steps.0.arguments.stat", /nearest is `state`/],
    [[step("wait", { ms: "{{inputs.x}}0" })], "steps.0.arguments.ms", /inside text gives text/],
    [[step("ech")], "steps.0.tool_name", /Try `notes_echo`/],
    [[{ tool_name: "payroll_list" }], "steps.0.tool_name", /may not use/],
    [[{ ...step("list"), connection_id: "nobodys" }], "steps.0.connection_id", /no connection/],
    [[], "steps", /at least one/],
    [Array(101).fill(step("list")), "steps", /at most 100/],
  ])("names the place of a fault: case %#", async (steps, path, message) => {
    expect(await issuesOf(steps)).toEqual([{ path, message: expect.stringMatching(message) }]);
  });

  test("takes whatever a run's values could make valid", async () => {
    const [x, y] = ["{{inputs.x}}", "{{steps.1.result.total}}"];
    const args = { team: y, ticket_number: y, state: `${x}ed`, due: { days: x }, labels: [x, y], count: x };
    expect(await issuesOf([step("find"), step("file", args)])).toBeUndefined();
  });

  test("holds declared inputs to the tool's schema", async () => {
    const declaring = (input) =>
      issuesOf([step("wait", { ms: "{{inputs.x}}" })], { input_schema: [{ name: "x", ...input }] });
    expect(await declaring({ type: "number" })).toBeUndefined();
    expect(await declaring({ type: "string" })).toMatchObject([
      { message: "must be integer, but `{{inputs.x}}` is a string" },
    ]);
    expect((await declaring({ required: false }))[0].message).toMatch(/optional and has no default/);
    expect(await declaring({ type: "integer", default: "5" })).toMatchObject([{ path: "input_schema.0.default" }]);
  });

  test("lets a policy supply a required argument, and warns of one that would refuse the step", async () => {
    const guarded = await addAgent();
    const { call: manage } = await connectMcp(url, (await addPerson({ role: "admin" })).api_key);
    const target = { target_user_id: guarded.user_id, tool_name: "notes_file" };
    for (const policy of [
      { field_name: "team", policy_type: "forced_value", policy_value: { value: "support" } },
      { field_name: "state", policy_type: "denylist", policy_value: { values: ["closed"] } },
    ])
      expect((await manage("set_tool_parameter_policy", { ...target, ...policy })).error).toBeUndefined();
    const { body } = await guarded.rest("POST /workflows", {
      name: "Close",
      steps: [step("file", { state: "closed" })],
    });
    expect(body.warnings).toEqual([expect.stringMatching(/^Step 1 will be refused/)]);
  });

  test("takes instructions with allowed tools, and no mixture of the modes", async () => {
    const plan = { execution_mode: "instructions", instructions: "Tidy up.", allowed_tools: ["notes_list"] };
    const { workflow_id, ...saved } = await save(undefined, plan);
    expect(saved).toMatchObject({ ...plan, steps: [], step_count: null });
    expect(await issuesOf(undefined, { ...plan, instructions: " " })).toMatchObject([{ path: "instructions" }]);
    expect(await issuesOf(undefined, { ...plan, allowed_tools: [] })).toMatchObject([{ path: "allowed_tools" }]);
    expect(await issuesOf(undefined, { ...plan, allowed_tools: ["none"] })).toMatchObject([
      { path: "allowed_tools.0" },
    ]);
    expect(await issuesOf([step("list")], plan)).toMatchObject([{ path: "execution_mode" }]);
    const switched = await call("update_workflow", { workflow_id, execution_mode: "template", steps: [step("list")] });
    expect(switched).not.toHaveProperty("instructions");
  });
});

test("a long number keeps its digits from a definition and an input to the upstream", async () => {
  const args = '{"team":"#{{inputs.id}}","ticket_number":"{{inputs.id}}","count":9007199254740995}';
  const { body } = await author.rest(
    "POST /workflows",
    `{"name":"Exact","steps":[{"tool_name":"notes_file","arguments":${args}}]}`,
  );
  await author.rest(`POST /workflows/${body.workflow_id}/execute`, '{"inputs":{"id":9007199254740993}}');
  expect(upstream.calls.at(-1)?.body).toContain(
    '{"team":"#9007199254740993","ticket_number":9007199254740993,"count":9007199254740995}',
  );
});

test("a run's inputs are held to what is declared", async () => {
  const input_schema = [
    { name: "team", type: "string" },
    { name: "state", default: "open" },
    { name: "count", required: false },
  ];
  const args = { team: "{{inputs.team}}", state: "{{inputs.state}}", count: "{{inputs.count}}" };
  const { workflow_id } = await save([step("file", args)], { input_schema });
  const run = (inputs) => call("execute_workflow", { workflow_id, inputs });
  expect((await run({ team: "a" })).step_results[0].result).toEqual({ team: "a", state: "open" });
  expect((await run({ team: 1, stat: "closed" })).error.message).toMatch(
    /`inputs.team` must be a string.*nearest is `state`/,
  );
  expect((await run({})).error.message).toBe("`inputs.team` is required.");
});

describe("a draft from the log", async () => {
  const sent = { team: "{{ops}}", ticket_number: 7, labels: ["TICKET-4711"], count: 1, password: "hunter2hunter2" };
  const log_ids = [await author.run("notes_find"), await author.run("notes_file", sent)].map(
    ({ body }) => body.execution_id,
  );
  const draft = async (rest, input) => (await rest("POST /workflows/draft", { log_ids, ...input })).body;

  test("wires what came from an earlier result, and asks for what was masked", async () => {
    const { notes, ...drafted } = await draft(admin, { log_ids: log_ids.toReversed(), scope: "organization" });
    expect(drafted.steps[1].arguments).toEqual({
      team: "{{'{{'}}ops}}",
      ticket_number: "{{steps.1.result.ticket.number}}",
      labels: ["{{steps.1.result.ticket.key}}"],
      count: 1,
      password: "{{inputs.password}}",
    });
    expect(notes.map(({ kind }) => kind)).toEqual(["wired", "wired", "redacted"]);
    const { workflow_id } = await call("create_workflow", drafted);
    await call("execute_workflow", { workflow_id, inputs: { password: sent.password } });
    expect(JSON.parse(upstream.calls.at(-1)?.body ?? "").params.arguments).toEqual(sent);
  });

  test("shows no more than the log would", async () => {
    const own = await draft(author.rest, {});
    expect(own.steps).toEqual([step("find"), step("file")]);
    expect(own.notes).toMatchObject([{ kind: "not_permitted" }, { kind: "not_permitted" }]);
    expect((await draft((await addAgent()).rest, {})).error.code).toBe("LOG_NOT_FOUND");
    const { api_key } = await created("POST /keys", { name: "Narrow", scopes: ["all"], allowed_tools: ["notes_find"] });
    expect((await draft(restClient(url, api_key), { scope: "organization" })).error.details.rule).toBe("key");
  });

  test("is recorded, as any reading of payloads with a key is", async () => {
    const { rest, key_id } = await addAgent();
    await draft(rest, { log_ids: [(await rest("POST /tools/call/notes_find", {})).body.execution_id] });
    const sql = `SELECT status FROM "CallRecord" WHERE "toolName" = 'draft_workflow' AND "keyId" = '${key_id}'`;
    expect(await gateway.storage.query(sql)).toEqual([{ status: "success" }]);
  });
});
