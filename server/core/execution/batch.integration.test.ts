import { describe, expect, test } from "vitest";
import { connectMcp } from "@/test/support/clients";
import { noteTools, textResult, writeEvent } from "@/test/support/mcp-upstream";
import { startScene } from "@/test/support/scene";

const { url, addService, addAgent, readLog } = await startScene();
const image = { type: "image", mimeType: "image/png", data: "AAEC" };
const waiting: (() => void)[] = [];
/** Answers only once three calls are in it. */
const meet = () =>
  new Promise((resolve) => {
    if (waiting.push(() => resolve(textResult("met"))) === 3) for (const release of waiting.splice(0)) release();
  });
function report(_args, request, response) {
  const { id, params } = JSON.parse(request.body);
  const progress = { progressToken: params._meta?.progressToken, progress: 70, total: 70 };
  writeEvent(response, { method: "notifications/progress", params: progress });
  writeEvent(response, { id, result: textResult("done") }).end();
}
const tools = [
  ...noteTools,
  { name: "report", readOnly: true, run: report },
  { name: "meet", readOnly: true, run: meet },
  { name: "draw", readOnly: true, run: () => ({ content: [image] }) },
];
const { upstream } = await addService({ name: "notes" }, { tools });
const echo = { tool_name: "notes_echo", arguments: { message: "hi" } };
const outcomes = ({ results }) => results.map(({ status, error }) => error?.code ?? status);

describe.each(["MCP", "REST"])("a batch over %s", (channel) => {
  async function batchFor(limits = {}) {
    const agent = await addAgent(limits);
    const { call } = await connectMcp(url, agent.api_key);
    return async (calls) =>
      channel === "MCP"
        ? call("batch_execute_tools", { calls })
        : (await agent.rest("POST /tools/call/batch", { calls })).body;
  }

  test("runs its entries at the same time", async () => {
    const batch = await batchFor();
    expect(await batch(Array(3).fill({ tool_name: "notes_meet" }))).toMatchObject({ total: 3, succeeded: 3 });
  });

  test("judges, records and answers each entry on its own", async () => {
    const batch = await batchFor();
    const list = { tool_name: "notes_list", tool_input: {}, fields: ["notes[].id"] };
    const answer = await batch([list, { tool_name: "notes_ech" }, { ...echo, arguments: {} }, 7, echo]);
    expect(outcomes(answer)).toEqual([
      "success",
      "TOOL_NOT_FOUND",
      "INVALID_ARGUMENTS",
      "INVALID_ARGUMENTS",
      "success",
    ]);
    expect([answer.failed, answer.results[0].result]).toEqual([3, { notes: [{ id: 1 }] }]);
    const logs = await Promise.all(answer.results.map(({ execution_id }) => readLog(execution_id)));
    expect(logs.map(({ log }) => log.status)).toEqual(["success", "failed", "failed", "failed", "success"]);
  });

  test("takes each write's own confirmation, once", async () => {
    const batch = await batchFor({ require_confirmation: true });
    const writes = ["a", "b"].map((text) => ({ tool_name: "notes_create", arguments: { text } }));
    const before = upstream.calls.length;
    const { confirm_token } = (await batch(writes)).results[0].error.details;
    const answer = await batch([writes[0], ...writes].map((write) => ({ ...write, confirm_token })));
    expect(outcomes(answer).sort()).toEqual(["CONFIRMATION_REQUIRED", "CONFIRMATION_REQUIRED", "success"]);
    expect(upstream.calls.slice(before).map(({ body }) => JSON.parse(body).params.arguments)).toEqual([{ text: "a" }]);
  });

  test("charges the key's rate once for each entry", async () => {
    const batch = await batchFor({ rate_limit_per_minute: 2 });
    expect(outcomes(await batch([echo, echo, echo]))).toEqual(["success", "success", "RATE_LIMITED"]);
  });

  test.each([0, 11])("of %i entries is refused, and nothing runs", async (count) => {
    const [batch, before] = [await batchFor(), upstream.calls.length];
    expect((await batch(Array(count).fill(echo))).error.code).toBe("INVALID_ARGUMENTS");
    expect(upstream.calls).toHaveLength(before);
  });
});

test("an entry's image follows as a block", async () => {
  const { client } = await connectMcp(url, (await addAgent()).api_key);
  const calls = JSON.stringify([echo, { tool_name: "notes_draw" }]);
  const { content } = await client.callTool({ name: "batch_execute_tools", arguments: { calls } });
  expect(content.slice(1)).toEqual([image]);
  expect(content[0].text).not.toContain(image.data);
});

test("a batch's progress counts its entries", async () => {
  const { client } = await connectMcp(url, (await addAgent()).api_key);
  const calls = [{ tool_name: "notes_report" }, { tool_name: "notes_wait", arguments: { ms: 100 } }];
  const reports: object[] = [];
  await client.callTool(
    { name: "batch_execute_tools", arguments: { calls } },
    { onprogress: (one) => reports.push(one) },
  );
  expect(reports).toEqual([{ progress: 1, total: 2 }]);
});
