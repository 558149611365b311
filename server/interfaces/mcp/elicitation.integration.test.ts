import { expect, test } from "vitest";
import { currentRevision, metaKeys } from "@/server/platform/mcp-protocol";
import { connectMcp, postMcp } from "@/test/support/clients";
import { paymentTools } from "@/test/support/payment-tools";
import { startScene } from "@/test/support/scene";

const { gateway, url, created, addService, addAgent, readLog } = await startScene();
const agent = await addAgent();

async function setUp(answer = () => "accept", options = {}) {
  const { name, upstream } = await addService({}, { tools: paymentTools });
  const questions = [];
  const askUser = (message) => (questions.push(message), answer(message));
  const { call } = await connectMcp(url, agent.api_key, {
    revision: "2026",
    query: `?expose=${name}`,
    askUser,
    ...options,
  });
  return { name, tool_name: `${name}_refund`, upstream, questions, call };
}

/** By hand. A log level in `meta` sends it down the SDK's path. */
async function post(args, { retry, meta, apiKey = agent.api_key, name = "execute_tool" } = {}) {
  const _meta = {
    [metaKeys.protocolVersion]: currentRevision,
    [metaKeys.clientCapabilities]: { elicitation: { form: {} } },
    ...meta,
  };
  const params = { name, arguments: args, _meta, ...retry };
  const headers = { "mcp-protocol-version": currentRevision, "mcp-method": "tools/call", "mcp-name": name };
  const { body } = await postMcp(url, apiKey, { jsonrpc: "2.0", id: 1, method: "tools/call", params }, headers);
  return body.result ?? body.error;
}

const accepting = ({ requestState }) => ({ requestState, inputResponses: { confirm_1: { action: "accept" } } });
const bodyOf = ({ content }) => JSON.parse(content[0].text);

test("the user is asked, for execute_tool and a native tool, and sees nothing hidden or secret", async () => {
  const { tool_name, upstream, questions, call } = await setUp();
  const args = { charge: "ch\u202e1", password: "correct horse battery" };
  expect((await call("execute_tool", { tool_name, arguments: args })).status).toBe("success");
  expect((await call(tool_name, { amount: 5 })).result).toEqual({ amount: 5 });
  expect([questions.length, upstream.calls.length]).toEqual([2, 2]);
  expect(questions[0]).toContain(`Run ${tool_name}`);
  expect(questions[0]).toContain("ch\\u202e1");
  expect(questions[0]).not.toContain(args.password);
});

test.each([
  ["decline", "declined"],
  ["cancel", "cancelled"],
])("a %s runs nothing, and is recorded", async (action, state) => {
  const { tool_name, upstream, call } = await setUp(() => action);
  const { error, execution_id } = await call("execute_tool", { tool_name });
  expect(error).toMatchObject({ code: "APPROVAL_DENIED", details: { state } });
  expect((await readLog(execution_id)).log).toMatchObject({ refused: true, error_code: "APPROVAL_DENIED" });
  expect(upstream.calls).toEqual([]);
});

test("a batch asks for each entry that needs it, and runs no entry twice", async () => {
  const { name, tool_name, upstream, questions, call } = await setUp((text) =>
    text.includes("222") ? "decline" : "accept",
  );
  const refund = (amount) => ({ tool_name, arguments: { amount } });
  const calls = [
    { tool_name: `${name}_balance` },
    refund(111),
    refund(222),
    { tool_name, tool_input: { amount: 111 } },
    {},
  ];
  const { results } = await call("batch_execute_tools", { calls });
  expect(results.map(({ error }) => error?.code)).toEqual([
    undefined,
    undefined,
    "APPROVAL_DENIED",
    undefined,
    "INVALID_ARGUMENTS",
  ]);
  expect([questions.length, upstream.calls.length]).toEqual([3, 3]);
  expect((await call("batch_execute_tools", { calls: [calls[0]] })).succeeded).toBe(1);
  expect(upstream.calls).toHaveLength(4);
});

test("both paths ask alike, and the model gets no token and can't answer for its user", async () => {
  const { tool_name, upstream } = await setUp();
  const [byHand, bySdk] = [
    await post({ tool_name }),
    await post({ tool_name }, { meta: { [metaKeys.logLevel]: "info" } }),
  ];
  expect(byHand).toMatchObject({
    resultType: "input_required",
    inputRequests: { confirm_1: { method: "elicitation/create" } },
  });
  expect({ ...bySdk, requestState: "" }).toEqual({ ...byHand, requestState: "" });
  expect(JSON.stringify(byHand)).not.toContain("tgc_");

  expect((await agent.run(tool_name, { confirm: true })).status).toBe(428);
  const { confirm_token } = (await agent.run(tool_name)).body.error.details;
  for (const echo of [{ confirm_token }, { arguments: { confirm: true } }])
    expect((await post({ tool_name, ...echo })).resultType).toBe("input_required");
  expect(upstream.calls).toEqual([]);
});

test("the state fits one caller and one call, once, for five minutes", async () => {
  const { tool_name, upstream } = await setUp();
  const call = { tool_name, arguments: { amount: 1 } };
  const retry = accepting(await post(call));
  const misuses = [
    await post({ tool_name, arguments: { amount: 2 } }, { retry }),
    await post(call, { retry: { inputResponses: retry.inputResponses } }),
    await post(call, { retry: { requestState: retry.requestState } }),
  ];
  expect(misuses.map(({ resultType }) => resultType)).toEqual(Array(3).fill("input_required"));
  const forgeries = [
    await post(call, { retry, apiKey: (await addAgent()).api_key }),
    await post(call, { retry: { ...retry, requestState: `${retry.requestState.slice(0, -4)}AAAA` } }),
  ];
  expect(forgeries).toMatchObject([{ code: -32602 }, { code: -32602 }]);
  const raced = await Promise.all(Array.from({ length: 5 }, () => post(call, { retry })));
  expect(raced.filter(({ resultType }) => resultType === "complete").map(bodyOf)).toMatchObject([{ success: true }]);

  const late = accepting(await post(call));
  await gateway.storage.query(`UPDATE "Confirmation" SET "expiresAt" = (SELECT min("createdAt") FROM "Organization")`);
  expect((await post(call, { retry: late })).resultType).toBe("input_required");
  expect(upstream.calls).toHaveLength(1);
});

test("answers that nobody asked for are ignored", async () => {
  const { tool_name } = await setUp();
  const retry = accepting(await post({ tool_name }));
  retry.inputResponses.unasked = { action: "decline", content: { any: 1 } };
  expect(bodyOf(await post({ tool_name }, { retry })).status).toBe("success");
});

test("a batch whose answer has lapsed is not sent round again", async () => {
  const { name, tool_name, upstream } = await setUp();
  const batch = [{ calls: [{ tool_name }, { tool_name: `${name}_balance` }] }, { name: "batch_execute_tools" }];
  const retry = accepting(await post(...batch));
  await gateway.storage.query(`DELETE FROM "Confirmation"`);
  const { results } = bodyOf(await post(batch[0], { ...batch[1], retry }));
  expect(results.map(({ status }) => status)).toEqual(["confirmation_required", "success"]);
  expect(results[0].error.details).not.toHaveProperty("confirm_token");
  expect(upstream.calls).toHaveLength(1);
});

test("a client that can't be asked gets the token, and no client's user stands in for an approver", async () => {
  const older = await setUp(undefined, { revision: "2025" });
  expect((await older.call(older.tool_name)).error.details.confirm_token).toMatch(/^tgc_/);
  const meta = { [metaKeys.clientCapabilities]: { elicitation: { url: {} } } };
  expect(bodyOf(await post({ tool_name: older.tool_name }, { meta })).status).toBe("confirmation_required");

  const { tool_name, questions, call } = await setUp();
  await created("POST /consent-rules", { name: "Refunds", tool_name, demand: "approval" });
  expect((await call(tool_name)).status).toBe("approval_required");
  expect([...older.questions, ...questions]).toEqual([]);
});
