import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { restClient, signIn, trpcClient } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { paymentTools } from "@/test/support/payment-tools";
import { startScene } from "@/test/support/scene";

const { gateway, url, admin, created, addService, addAgent, addPerson } = await startScene();
const tool_name = `${(await addService({}, { tools: paymentTools })).name}_refund`;
await created("POST /consent-rules", { name: "<https://evil.test|Refunds>", tool_name, demand: "approval" });
const agent = await addAgent({ name: "<!channel> & @here" });
const patiently = { timeout: 20_000 };
let charges = 0;
const ask = async () => (await agent.run(tool_name, { charge: `private_${++charges}` })).body.error.details;

async function addWebhook(settings = {}, handle = (_seen, response) => response.end()) {
  const receiver = await startLocalServer(handle);
  const input = { name: "Hook", url: `${receiver.origin}/hidden-path`, allow_private_network: true, ...settings };
  const webhook = await created("POST /webhooks", input);
  onTestFinished(async () => {
    await gateway.storage.query(`DELETE FROM "Webhook"`);
    await receiver.stop();
  });
  return { ...webhook, requests: receiver.requests };
}

test("a request and its decision are signed, and hold no arguments, token or address", async () => {
  const { secret, requests } = await addWebhook();
  const { approval_id, confirm_token } = await ask();
  await expect.poll(() => requests, patiently).toHaveLength(1);
  await trpcClient(url, await signIn(url)).mutate("decide_approval", { approval_id, decision: "reject" });
  await expect.poll(() => requests, patiently).toHaveLength(2);
  const link = expect.stringContaining(`/approvals?peek=${approval_id}`);
  expect(requests.map(({ body, headers }) => new Webhook(secret).verify(body, headers))).toMatchObject([
    { type: "approval.requested", data: { approval_id, tool_name, state: "pending", url: link } },
    { type: "approval.decided", data: { approval_id, state: "rejected", decided_by: { name: expect.any(String) } } },
  ]);
  for (const { body } of requests) for (const hidden of ["private_", confirm_token]) expect(body).not.toContain(hidden);

  const elsewhere = [await admin("GET /webhooks"), await admin("GET /changes")].map(({ text }) => text);
  elsewhere.push(JSON.stringify(await gateway.storage.query(`SELECT * FROM "Webhook"`)), gateway.output());
  for (const hidden of [secret, "hidden-path"]) expect(elsewhere.join()).not.toContain(hidden);
});

test("in a Slack message, what users wrote is escaped plain text", async () => {
  const { secret, requests } = await addWebhook({ format: "slack" });
  expect(secret).toBeUndefined();
  await ask();
  await expect.poll(() => requests, patiently).toHaveLength(1);
  const { text, blocks } = JSON.parse(requests[0].body);
  expect(text).toMatch(/^A call of `\w+` needs an approval\. <http:[^<>|]+\|Open in Toolgate>$/);
  expect(blocks.slice(1).map((block) => block.text)).toMatchObject([
    { type: "plain_text", text: "Requested by: &lt;!channel&gt; &amp; @here" },
    { type: "plain_text", text: "Rule: &lt;https://evil.test|Refunds&gt;" },
  ]);
});

test("a test shows its outcome, and a redirect is not followed", async () => {
  const redirect = (_seen, response) => response.writeHead(307, { location: "/elsewhere" }).end();
  const { webhook_id, requests } = await addWebhook({}, redirect);
  const { delivered, failure } = await created(`POST /webhooks/${webhook_id}/test`, {});
  expect([delivered, requests.length]).toEqual([false, 1]);
  expect((await created("GET /webhooks")).webhooks).toMatchObject([{ last_failure: failure }]);
  expect(failure).toContain("HTTP 307");
  await created(`DELETE /webhooks/${webhook_id}`);
  expect((await created("GET /webhooks")).webhooks).toEqual([]);
});

test("only the operator can name a private address", async () => {
  const receiver = await startLocalServer((_seen, response) => response.end());
  onTestFinished(() => receiver.stop());
  const { rest } = await addPerson({ role: "admin" });
  const codeOf = async (input) => (await rest("POST /webhooks", { name: "Hook", ...input })).body.error.code;
  expect(await codeOf({ url: receiver.origin, allow_private_network: true })).toBe("PERMISSION_DENIED");
  expect(await codeOf({ url: receiver.origin })).toBe("INVALID_ARGUMENTS");
  expect(await codeOf({ url: `https://127.0.0.1:${receiver.port}` })).toBe("ADDRESS_NOT_ALLOWED");
  expect(receiver.requests).toEqual([]);
});

test("a receiver that hangs delays no call, and its message is sent again after a restart, under the same id", async () => {
  let isUp = false;
  const { requests } = await addWebhook({}, (_seen, response) => isUp && response.end());
  await ask();
  await expect.poll(() => requests, patiently).toHaveLength(1);
  await gateway.kill();
  isUp = true;
  await gateway.storage.query(`UPDATE "WebhookDelivery" SET "dueAt" = (SELECT min("createdAt") FROM "Organization")`);
  const restarted = await startGateway({ storage: gateway.storage });
  onTestFinished(() => restarted.stop());
  const lastFailure = async () => (await restClient(restarted.url)("GET /webhooks")).body.webhooks[0].last_failure;
  await expect.poll(() => requests, patiently).toHaveLength(2);
  await expect.poll(lastFailure, patiently).toBeNull();
  expect(requests[1].headers["webhook-id"]).toBe(requests[0].headers["webhook-id"]);
});
