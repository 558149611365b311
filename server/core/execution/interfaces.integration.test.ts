import { afterAll, describe, expect, test } from "vitest";
import { connectMcp, postMcp } from "@/test/support/clients";
import { startLocalServer } from "@/test/support/local-server";
import { startScene } from "@/test/support/scene";

// The pipeline's promises that a caller relies on most, each held to on both interfaces.

const { url, created, addService, addAgent } = await startScene();
// A token is its account's name.
const github = await startLocalServer(({ headers }, response) => {
  const login = headers.authorization.replace("Bearer token-of-", "").toUpperCase();
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ login }));
});
afterAll(() => github.stop());
await created("PUT /services/github/source", { url: github.origin, allow_private_network: true });

describe.each(["MCP", "REST"])("over %s", (channel) => {
  async function setUp() {
    const [agent, service] = [await addAgent(), await addService()];
    const { call } = await connectMcp(url, agent.api_key);
    const send = async (name, route, input) =>
      channel === "MCP" ? call(name, input) : (await agent.rest(route, input)).body;
    const run = (tool_name, args = {}, more = {}) =>
      send("execute_tool", `POST /tools/call/${tool_name}`, { tool_name, arguments: args, ...more });
    const search = async (query) =>
      channel === "MCP" ? call("search_tools", { query }) : (await agent.rest(`GET /tools/search?query=${query}`)).body;
    return { ...service, agent, send, run, search };
  }

  test("a name that matches nothing gets suggestions, and nothing runs", async () => {
    const { name, upstream, run } = await setUp();
    const { error } = await run(`${name}_lst`);
    expect([error.code, error.details.suggestions[0], upstream.calls]).toEqual(["TOOL_NOT_FOUND", `${name}_list`, []]);
  });

  test("undeclared and ill-typed arguments and values out of range are refused, not mended", async () => {
    const { name, upstream, run } = await setUp();
    for (const [args, more, words] of [
      [{ message: "a", mesage: "b" }, {}, /`mesage`.*`message`/],
      [{ message: 1 }, {}, /`message` must be string/],
      [{ message: "a" }, { max_response_chars: 500_001 }, /`max_response_chars`/],
    ]) {
      const { error } = await run(`${name}_echo`, args, more);
      expect(error).toMatchObject({ code: "INVALID_ARGUMENTS", message: expect.stringMatching(words) });
    }
    expect(upstream.calls).toEqual([]);
  });

  test("an undeclared argument is sent on where the schema allows extras", async () => {
    const inputSchema = { type: "object", properties: { message: { type: "string" } } };
    const { name } = await addService({}, { tools: [{ name: "open", readOnly: true, inputSchema }] });
    const { run } = await setUp();
    expect((await run(`${name}_open`, { message: "a", extra: 1 })).result).toEqual({ message: "a", extra: 1 });
  });

  test("a tool of unknown effect is a write until an admin calls it a read", async () => {
    const { name, run } = await setUp();
    expect((await run(`${name}_create`, { text: "a" })).status).toBe("confirmation_required");
    await created(`PATCH /tools/${name}_create/settings`, { effect: "read" });
    expect((await run(`${name}_create`, { text: "a" })).status).toBe("success");
  });

  test("`confirm: true` counts once, and only for the call that was asked about", async () => {
    const { name, upstream, run } = await setUp();
    const confirm = (text, more?) => run(`${name}_create`, { text, confirm: true }, more);
    const replies = [];
    for (const text of ["a", "b", "a", "a", "a"]) replies.push(await confirm(text));
    expect(replies.map(({ success }) => success)).toEqual([false, false, true, false, false]);
    expect(upstream.calls).toHaveLength(1);
    const { confirm_token } = replies[3].error.details;
    expect((await confirm("a", { confirm_token })).success).toBe(true);
  });

  test("the account is named in search, confirmations and results, and one of several is never picked", async () => {
    const { send, run, search } = await setUp();
    const store = (name) =>
      send("store_credential", "POST /credentials", { service: "github", name, credential_value: `token-of-${name}` });
    const tool = "github_get_current_user";
    await store("ada");
    const asked = await run("github_create_issue", { owner: "o", repo: "r", title: "t" });
    for (const answer of [(await search(tool)).tools[0], asked.error.details, await run(tool)])
      expect(answer).toMatchObject({ connected_as: "ADA" });

    const { connection_id } = await store("bo");
    expect((await run(tool)).error).toMatchObject({
      code: "CONNECTION_SELECTION_REQUIRED",
      details: { connections: [{ connected_as: "ADA" }, { connected_as: "BO", connection_id }] },
    });
    expect(await run(tool, {}, { connection_id })).toMatchObject({ connected_as: "BO", result: { login: "BO" } });
  });
});

test("a revoked key is a 401 on its next call, on both", async () => {
  const { key_id, api_key, rest } = await addAgent();
  const statuses = async () => [
    (await rest("GET /services")).status,
    (await postMcp(url, api_key, { jsonrpc: "2.0", id: 1, method: "tools/list" })).status,
  ];
  expect(await statuses()).toEqual([200, 200]);
  await created(`DELETE /keys/${key_id}`, {});
  expect(await statuses()).toEqual([401, 401]);
});
