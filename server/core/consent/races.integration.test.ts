import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { restClient, signIn, trpcClient } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { overHundred, paymentTools } from "@/test/support/payment-tools";
import { startScene } from "@/test/support/scene";
import { onPostgres } from "@/test/support/storage";

// On PostgreSQL, the callers are spread over two replicas.

const { gateway, url, created, addService, addAgent } = await startScene();
const replica = onPostgres ? await startGateway({ storage: gateway.storage }) : undefined;
const receiver = await startLocalServer((_seen, response) => response.end());
afterAll(() => Promise.all([replica?.stop(), receiver.stop()]));

const { name, upstream } = await addService({}, { tools: paymentTools });
const tool_name = `${name}_refund`;
await created("POST /consent-rules", { name: "Large", tool_name, demand: "approval", conditions: [overHundred] });
await created("POST /webhooks", { name: "Receiver", url: receiver.origin, allow_private_network: true });
const { api_key } = await addAgent({ rate_limit_per_minute: 100_000 });
const owner = trpcClient(url, await signIn(url));
const clients = [restClient(url, api_key), restClient(replica?.url ?? url, api_key)];

const racers = fc.array(fc.record({ at: fc.nat(1), hasToken: fc.boolean(), inBatch: fc.boolean() }), {
  minLength: 2,
  maxLength: 10,
});

async function send({ at, inBatch }, input) {
  if (!inBatch) return (await clients[at](`POST /tools/call/${tool_name}`, input)).body;
  return (await clients[at]("POST /tools/call/batch", { calls: [{ tool_name, ...input }] })).body.results[0];
}

let charges = 0;
const runsOf = ({ charge }) => upstream.calls.filter(({ body }) => body.includes(`"${charge}"`)).length;
const settings = { seed: 1, numRuns: 12 };

test("a confirmation that many callers race for, by token or by flag, runs once", () =>
  fc.assert(
    fc.asyncProperty(racers, async (callers) => {
      const args = { charge: `ch_${++charges}`, amount: 1 };
      const { confirm_token } = (await send(callers[0], { arguments: args })).error.details;
      const replies = await Promise.all(
        callers.map(async (caller, index) => {
          await sleep(index * 3);
          const yes = caller.hasToken ? { arguments: args, confirm_token } : { arguments: { ...args, confirm: true } };
          return send(caller, yes);
        }),
      );
      expect(replies.filter(({ success }) => success)).toHaveLength(1);
      expect(runsOf(args)).toBe(1);
    }),
    settings,
  ));

test("a call that many callers race for opens one approval, is announced once, and runs once", async () => {
  const approved = [];
  await fc.assert(
    fc.asyncProperty(racers, async (callers) => {
      const args = { charge: `ch_${++charges}`, amount: 500 };
      const asked = await Promise.all(callers.map((caller) => send(caller, { arguments: args })));
      const { approval_id, confirm_token } = asked[0].error.details;
      expect(asked.map(({ error }) => error.details.approval_id)).toEqual(callers.map(() => approval_id));
      await owner.mutate("decide_approval", { approval_id, decision: "approve" });
      approved.push(approval_id);
      const replies = await Promise.all(
        callers.map((caller) => send(caller, { arguments: args, ...(caller.hasToken && { confirm_token }) })),
      );
      expect(replies.filter(({ success }) => success)).toHaveLength(1);
      for (const { error } of replies) expect([undefined, "CONFLICT", "APPROVAL_REQUIRED"]).toContain(error?.code);
      expect(runsOf(args)).toBe(1);
    }),
    settings,
  );
  await expect.poll(() => gateway.storage.query(`SELECT id FROM "WebhookDelivery"`), { timeout: 10_000 }).toEqual([]);
  for (const id of approved) expect(receiver.requests.filter(({ body }) => body.includes(id))).toHaveLength(2);
});
