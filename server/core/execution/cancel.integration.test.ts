import { setTimeout as sleep } from "node:timers/promises";
import type { StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { expect, onTestFinished, test, vi } from "vitest";
import { connectMcp, postMcp, signIn } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { heldTools } from "@/test/support/held-tools";
import { startScene } from "@/test/support/scene";
import { onPostgres } from "@/test/support/storage";

const { url, gateway, addService, addAgent } = await startScene();
const held = heldTools();
const { name, upstream } = await addService({}, { tools: held.tools });
const { api_key } = await addAgent({ require_confirmation: false });

const untilCancelled = ({ id }) =>
  vi.waitFor(() => expect(upstream.requests.map(({ body }) => body).join()).toContain(`"requestId":${id},`), 5000);

async function hangUpOn(path, headers, body) {
  const hangUp = new AbortController();
  const init = { method: "POST", headers: { "content-type": "application/json", ...headers }, signal: hangUp.signal };
  const replying = fetch(url + path, { ...init, body: JSON.stringify(body) }).catch(() => undefined);
  const running = await held.next();
  hangUp.abort();
  await replying;
  return running;
}

const byKey = { "x-api-key": api_key };
const callOf = (id) => {
  const params = { name: "execute_tool", arguments: { tool_name: `${name}_held_write` } };
  return { jsonrpc: "2.0", id, method: "tools/call", params };
};
const cancelOf = (requestId) => ({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId } });
const answerOf = async (replying) => JSON.parse((await replying).body.result.content[0].text);

test("hanging up on a read cancels it, over REST and from the dashboard", async () => {
  await untilCancelled(await hangUpOn(`/api/v1/tools/call/${name}_held_read`, byKey, {}));
  const input = JSON.stringify({ tool_name: `${name}_held_read` });
  await untilCancelled(await hangUpOn("/api/trpc/execute_tool", { cookie: await signIn(url) }, input));
});

test("a write goes on when a REST or a 2025 MCP client hangs up, and its record tells how it ended", async () => {
  const calls = [
    await hangUpOn(`/api/v1/tools/call/${name}_held_write`, byKey, {}),
    await hangUpOn("/mcp", { ...byKey, accept: "application/json, text/event-stream" }, callOf("gone")),
  ];
  await sleep(200);
  for (const call of calls) call.answer("done");
  const sql = `SELECT status FROM "CallRecord" WHERE "toolName" = '${name}_held_write'`;
  await vi.waitFor(
    async () => expect(await gateway.storage.query(sql)).toEqual(Array(2).fill({ status: "success" })),
    5000,
  );
});

test.each(["2025", "2026"])(
  "a %s client cancels its own call, and not that of one with the same key and id",
  async (revision) => {
    const [quitter, stayer] = [
      await connectMcp(url, api_key, { revision }),
      await connectMcp(url, api_key, { revision }),
    ];
    const input = { tool_name: `${name}_held_write` };
    const staying = stayer.call("execute_tool", input);
    const stays = await held.next();
    const quit = new AbortController();
    const quitting = quitter.client.callTool({ name: "execute_tool", arguments: input }, { signal: quit.signal });
    const quits = await held.next();
    quit.abort();
    await expect(quitting).rejects.toThrow();
    await untilCancelled(quits);
    stays.answer("done");
    expect((await staying).result).toBe("done");
  },
);

test.skipIf(onPostgres)("with no session, a cancellation counts only if one call can be meant", async () => {
  const alone = postMcp(url, api_key, callOf(1));
  await held.next();
  await postMcp(url, (await addAgent()).api_key, cancelOf(2));
  expect((await postMcp(url, api_key, cancelOf(1))).status).toBe(202);
  expect((await answerOf(alone)).error).toMatchObject({ code: "CANCELLED", details: { effect_unknown: true } });

  const twins = [postMcp(url, api_key, callOf(2)), postMcp(url, api_key, callOf(2))];
  const running = [await held.next(), await held.next()];
  await postMcp(url, api_key, cancelOf(2));
  for (const call of running) call.answer("done");
  expect(await Promise.all(twins.map(answerOf))).toMatchObject([{ result: "done" }, { result: "done" }]);
});

test("with no session, another program with the same key can't cancel a call", async () => {
  const replying = postMcp(url, api_key, callOf(5));
  const running = await held.next();
  await postMcp(url, api_key, cancelOf(5), { "user-agent": "another-program" });
  running.answer("done");
  expect((await answerOf(replying)).result).toBe("done");
});

test("a session is only a label: it can't be listened on or ended, and any other or none does as well", async () => {
  const { client, call } = await connectMcp(url, api_key);
  const transport = client.transport as StreamableHTTPClientTransport;
  const session = { "mcp-session-id": transport.sessionId as string };
  for (const method of ["GET", "DELETE"]) {
    const { status, headers } = await fetch(`${url}/mcp`, { method, headers: { ...byKey, ...session } });
    expect([status, headers.get("allow")]).toEqual([405, "POST"]);
  }
  await transport.terminateSession();
  expect(await call("health_check")).not.toHaveProperty("error");
  const messages = [{ method: "tools/list" }, { method: "tools/call", params: { name: "health_check" } }];
  for (const headers of [session, { "mcp-session-id": "never-issued" }, { "mcp-session-id": "x".repeat(999) }, {}])
    for (const message of messages)
      expect((await postMcp(url, api_key, { jsonrpc: "2.0", id: 1, ...message }, headers)).body).toHaveProperty(
        "result",
      );
});

test("another key can't cancel a call, even with its session", async () => {
  const session = { "mcp-session-id": "known" };
  const replying = postMcp(url, api_key, callOf(3), session);
  const running = await held.next();
  await postMcp(url, (await addAgent()).api_key, cancelOf(3), session);
  running.answer("done");
  expect((await answerOf(replying)).result).toBe("done");
});

test.runIf(onPostgres)("a cancellation finds its call on another replica", async () => {
  const replica = await startGateway({ storage: gateway.storage });
  onTestFinished(() => replica.stop());
  const session = { "mcp-session-id": "roaming" };
  const replying = postMcp(url, api_key, callOf(4), session);
  await held.next();
  await postMcp(replica.url, api_key, cancelOf(4), session);
  expect((await answerOf(replying)).error.code).toBe("CANCELLED");
});
