import { expect, onTestFinished, test } from "vitest";
import { connectMcp } from "@/test/support/clients";
import { operator } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { startScene } from "@/test/support/scene";

const { gateway, url, admin, created, addService, addAgent, readLog } = await startScene();
const agent = await addAgent();

async function askToCreate(args = { text: "Pay rent" }) {
  const { name, upstream } = await addService();
  const tool = `${name}_create`;
  const { body } = await agent.run(tool, args);
  return { tool, upstream, body, confirm_token: body.error.details.confirm_token };
}

test("a write is shown first, and runs once with its token", async () => {
  const { tool, upstream, body, confirm_token } = await askToCreate();
  expect(body).toMatchObject({
    status: "confirmation_required",
    error: { details: { reason: "key", tool_name: tool, arguments: { text: "Pay rent" } } },
  });
  expect(JSON.stringify(await readLog(body.execution_id))).not.toContain(confirm_token);
  expect(upstream.calls).toEqual([]);

  const replies = await Promise.all(
    Array.from({ length: 10 }, () => agent.run(tool, { text: "Pay rent" }, { confirm_token })),
  );
  expect(replies.map((reply) => reply.body.status).sort()).toEqual([
    ...Array(9).fill("confirmation_required"),
    "success",
  ]);
  expect(upstream.calls).toHaveLength(1);
});

test("a token fits no other arguments, tool or caller, and a mismatch doesn't spend it", async () => {
  const { tool, upstream, confirm_token } = await askToCreate();
  const [other, stranger] = [await addService(), await addAgent()];
  const mismatches = [
    await agent.run(tool, { text: "Pay twice" }, { confirm_token }),
    await agent.run(`${other.name}_create`, { text: "Pay rent" }, { confirm_token }),
    await stranger.run(tool, { text: "Pay rent" }, { confirm_token }),
  ];
  for (const { body } of mismatches) expect(body.error.message).toContain("for another call or other arguments");
  expect([...upstream.calls, ...other.upstream.calls]).toEqual([]);
  expect((await agent.run(tool, { text: "Pay rent" }, { confirm_token })).status).toBe(200);
});

const expireAll = () =>
  gateway.storage.query(`UPDATE "Confirmation" SET "expiresAt" = (SELECT min("createdAt") FROM "Organization")`);

test("a token lasts five minutes", async () => {
  const asked = Date.now();
  const { tool, body, confirm_token } = await askToCreate();
  const expiry = Date.parse(body.error.details.expires_at);
  expect(expiry).toBeGreaterThanOrEqual(asked + 300_000);
  expect(expiry).toBeLessThanOrEqual(Date.now() + 300_000);
  await expireAll();
  expect((await agent.run(tool, { text: "Pay rent" }, { confirm_token })).status).toBe(428);
});

test("confirm: true counts only against a pending confirmation, and isn't sent on", async () => {
  const { name, upstream } = await addService();
  const run = async () => (await agent.run(`${name}_create`, { text: "a", confirm: true })).status;
  expect([await run(), await run(), await run()]).toEqual([428, 200, 428]);
  expect(upstream.calls.map(({ body }) => JSON.parse(body).params.arguments)).toEqual([{ text: "a" }]);
});

test("confirm: true answers no question of another caller or tool, and none that has expired", async () => {
  const { tool, upstream } = await askToCreate();
  const [other, stranger] = [await addService(), await addAgent()];
  const yes = { text: "Pay rent", confirm: true };
  const replies = [await stranger.run(tool, yes), await agent.run(`${other.name}_create`, yes)];
  await expireAll();
  replies.push(await agent.run(tool, yes));
  expect(replies.map(({ status }) => status)).toEqual([428, 428, 428]);
  expect([...upstream.calls, ...other.upstream.calls]).toEqual([]);
});

test("a tool's own confirm argument is left to it", async () => {
  const inputSchema = { type: "object", properties: { confirm: { type: "boolean" } } };
  const { name } = await addService({}, { tools: [{ name: "drop", inputSchema }] });
  await agent.run(`${name}_drop`, { confirm: true });
  const { body } = await agent.run(`${name}_drop`, { confirm: true });
  expect(body.status).toBe("confirmation_required");
  const confirmed = await agent.run(
    `${name}_drop`,
    { confirm: true },
    { confirm_token: body.error.details.confirm_token },
  );
  expect(confirmed.body.result).toEqual({ confirm: true });
});

test("a key may be spared confirmations", async () => {
  const { name } = await addService();
  const trusted = await addAgent({ require_confirmation: false });
  const { body } = await trusted.run(`${name}_create`, { text: "a" });
  expect((await readLog(body.execution_id)).log).toMatchObject({ status: "success", effect: "write" });
});

test.each(["REST", "MCP"])(
  "%s: the connection is shown, and each entry of a batch takes its own yes",
  async (channel) => {
    const { name, upstream } = await addService({ auth: { type: "bearer", token: "the-shared-token" } });
    const mcp = await connectMcp(url, agent.api_key);
    const batch = async (calls) =>
      (channel === "MCP"
        ? await mcp.call("batch_execute_tools", { calls })
        : (await agent.rest("POST /tools/call/batch", { calls })).body
      ).results;
    const entry = (args) => ({ tool_name: `${name}_create`, arguments: args });
    const [first, second] = [entry({ text: "a", confirm: true }), entry({ text: "b" })];
    const asked = await batch([first, second]);
    expect(asked.map(({ status }) => status)).toEqual(["confirmation_required", "confirmation_required"]);
    const { confirm_token, connection_id } = asked[1].error.details;
    expect(connection_id).toEqual(expect.any(String));
    const answered = await batch([first, { ...second, confirm_token }, entry({ text: "c" })]);
    expect(answered.map(({ status }) => status)).toEqual(["success", "success", "confirmation_required"]);
    expect(upstream.calls).toHaveLength(2);
  },
);

test("a key can leave only so many confirmations waiting", async () => {
  const { name } = await addService();
  const eager = await addAgent({ rate_limit_per_minute: 10_000 });
  const calls = Array(10).fill({ tool_name: `${name}_create`, arguments: { text: "a" } });
  for (let round = 0; round < 50; round++) await eager.rest("POST /tools/call/batch", { calls });
  expect((await eager.run(`${name}_create`, { text: "a" })).body.error.code).toBe("RATE_LIMITED");
  expect((await agent.run(`${name}_create`, { text: "a" })).status).toBe(428);
});

test("a confirmation names the account that the call would act as", async () => {
  const github = await startLocalServer((_seen, response) =>
    response.writeHead(200, { "content-type": "application/json" }).end('{"login":"octocat"}'),
  );
  onTestFinished(() => github.stop());
  const auth = { type: "bearer", token: "a-token-for-the-local-server" };
  await created("PUT /services/github/source", { url: github.origin, allow_private_network: true, auth });
  await created("POST /connections/check", { service: "github" });
  const tool_name = "github_get_current_user";
  await created(`PATCH /tools/${tool_name}/settings`, { require_confirmation: true });
  const mcp = await connectMcp(url, operator.apiKey);
  for (const { error } of [
    (await admin(`POST /tools/call/${tool_name}`, {})).body,
    await mcp.call("execute_tool", { tool_name }),
  ])
    expect(error.details).toMatchObject({ reason: "tool", connected_as: "octocat" });
});
