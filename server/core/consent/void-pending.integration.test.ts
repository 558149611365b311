import { expect, test } from "vitest";
import { signIn, trpcClient } from "@/test/support/clients";
import { overHundred, paymentTools } from "@/test/support/payment-tools";
import { startScene } from "@/test/support/scene";

const { url, created, addService, addAgent } = await startScene();
const owner = trpcClient(url, await signIn(url));

/** An agent with a token for a write, one for a read, and an approved call. */
async function addWaitingAgent() {
  const { name } = await addService({ auth: { type: "bearer", token: "the-shared-token" } }, { tools: paymentTools });
  const [refund, balance] = [`${name}_refund`, `${name}_balance`];
  await created("POST /consent-rules", {
    name: "Large",
    tool_name: refund,
    demand: "approval",
    conditions: [overHundred],
  });
  await created(`PATCH /tools/${balance}/settings`, { require_confirmation: true });
  const agent = await addAgent();
  const calls = [
    [refund, { amount: 1 }],
    [refund, { amount: 500 }],
    [balance, {}],
  ];
  const asked = await Promise.all(calls.map(async (call) => (await agent.run(...call)).body.error.details));
  await owner.mutate("decide_approval", { approval_id: asked[1].approval_id, decision: "approve" });
  const repeat = async (call, at) =>
    (await agent.run(...call, { confirm_token: asked[at].confirm_token })).body.success;
  return { ...agent, connection_id: asked[0].connection_id, whichRun: () => Promise.all(calls.map(repeat)) };
}

async function pauseAndResume(path) {
  await created(`POST ${path}/pause`, {});
  await created(`POST ${path}/resume`, {});
}

test.each([
  ["a key", ({ key_id }) => `/keys/${key_id}`],
  ["an agent", ({ user_id }) => `/agents/${user_id}`],
  ["a connection", ({ connection_id }) => `/connections/${connection_id}`],
])("pausing %s voids its own tokens and approvals, and no other's", async (_what, pathOf) => {
  const [paused, other] = [await addWaitingAgent(), await addWaitingAgent()];
  await pauseAndResume(pathOf(paused));
  expect(await paused.whichRun()).toEqual([false, false, false]);
  expect(await other.whichRun()).toEqual([true, true, true]);
});

test("pausing all writes leaves a read's token alone", async () => {
  const agent = await addWaitingAgent();
  await pauseAndResume("/writes");
  expect(await agent.whichRun()).toEqual([false, false, true]);
});
