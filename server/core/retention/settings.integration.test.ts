import { expect, onTestFinished, test } from "vitest";
import { startLocalServer } from "@/test/support/local-server";
import { startScene } from "@/test/support/scene";

const { gateway, admin, created, addService, addAgent, addPerson, readLog } = await startScene();
const { name, upstream } = await addService();
const agent = await addAgent({ require_confirmation: false });
const earlier = (await agent.run(`${name}_echo`, { message: "from before" })).body.execution_id;
const turnedOff = await created("PATCH /organization/retention", { stores_payloads: false });

const countRows = () =>
  Promise.all(
    [`"CallPayload"`, `"StoredResult"`, `"CallRequest" WHERE "sealedAnswer" IS NOT NULL`].map(async (table) =>
      Number((await gateway.storage.query(`SELECT count(*) AS n FROM ${table}`))[0].n),
    ),
  );

test("nothing of a call's arguments or result is stored, whatever its size or outcome", async () => {
  const before = await countRows();
  const calls = [
    [`${name}_echo`, { message: "small" }],
    [`${name}_echo`, { message: "large ".repeat(30_000) }],
    [`${name}_echo`, { message: 5 }],
    [`${name}_create`, { text: "a write" }],
  ] as const;
  for (const [index, [tool, args]] of calls.entries()) {
    const { execution_id } = (await agent.run(tool, args, { request_id: `call ${index}` })).body;
    const { log, payload } = await readLog(execution_id);
    expect(payload).toEqual({ request: { state: "not_stored" }, response: { state: "not_stored" } });
    expect(log.execution.result_metadata.input_bytes).toBe(JSON.stringify(args).length);
  }
  expect(await countRows()).toEqual(before);
});

test("what was stored before stays until its time is up, and the owner is told", async () => {
  expect(turnedOff.warning).toContain("stay for 30 days");
  const warningAt = async (payload_days) =>
    (await created("PATCH /organization/retention", { payload_days, dry_run: true })).warning;
  expect(await warningAt(null)).toContain("stay for good");
  expect(await warningAt(1)).toBeUndefined();
  expect((await readLog(earlier)).payload.request.value).toEqual({ message: "from before" });
});

test("a repeated request_id doesn't run, and says that its answer was not kept", async () => {
  const send = async () => (await agent.run(`${name}_create`, { text: "once" }, { request_id: "repeated" })).body;
  const callsBefore = upstream.calls.length;
  const racing = await Promise.all([send(), send()]);
  const first = racing.find(({ success }) => success);
  for (const { error } of [racing.find(({ success }) => !success), await send()]) {
    expect(error).toMatchObject({
      code: "ANSWER_LOST",
      message: expect.stringContaining("not kept"),
      details: { first_execution_id: first.execution_id, outcome: "success", reason: "payloads_not_stored" },
    });
  }
  expect(upstream.calls.length).toBe(callsBefore + 1);
  expect((await readLog((await send()).execution_id)).log).toMatchObject({
    fault: "caller",
    error_type: "invalid_input",
  });
});

test.each([
  ["echo", { message: "word ".repeat(100) }, "Call again"],
  ["echo", { message: "word ".repeat(30_000) }, "Call again"],
  ["create", { text: "word ".repeat(100) }, "would repeat its effect"],
])("a cut result of %s doesn't promise the rest (%#)", async (action, args, advice) => {
  const { execution_id, truncation } = (await agent.run(`${name}_${action}`, args, { max_response_chars: 100 })).body;
  expect(truncation.note).toContain(advice);
  expect(truncation.note).not.toContain("fetch_result");
  expect((await agent.rest(`GET /tools/executions/${execution_id}/result`)).body.error).toMatchObject({
    code: "NOT_FOUND",
    message: expect.stringContaining("stores no payloads"),
  });
});

test("replay counts the calls that it couldn't judge", async () => {
  const other = await addAgent();
  for (const message of ["a", "b"]) await other.run(`${name}_echo`, { message });
  const draft = {
    tool_name: `${name}_echo`,
    field_name: "message",
    policy_type: "max_length",
    policy_value: { value: 1 },
  };
  const { counts } = await created(`POST /users/${other.user_id}/replay`, { policies: [draft] });
  expect(counts).toMatchObject({ not_stored: 2, blocked: 0, unchanged: 0 });
});

test("a call can't be promoted from the log, and the error says why", async () => {
  const server = await startLocalServer((_request, response) => response.end("{}"));
  onTestFinished(() => server.stop());
  await created("POST /services", { name: "shop", kind: "http", url: server.origin, allow_private_network: true });
  const { execution_id } = await created("POST /tools/call/shop_request", { arguments: { method: "GET", path: "/a" } });
  expect((await admin("POST /services/shop/tools", { name: "a", execution_id })).body.error.message).toContain(
    "payloads were off",
  );
});

test("only an owner may change retention, and only to whole days", async () => {
  const { rest } = await addPerson({ role: "admin" });
  expect((await rest("GET /organization/retention")).body.payload_days).toBe(30);
  expect((await rest("PATCH /organization/retention", { payload_days: 1 })).body.error.code).toBe("PERMISSION_DENIED");
  for (const record_days of [0, -1, 1.5, 3651, "7"])
    expect((await admin("PATCH /organization/retention", { record_days })).body.error.code).toBe("INVALID_ARGUMENTS");
});
