import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { toReply } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { sceneOf } from "@/test/support/scene";
import { startNginx } from "@/test/support/servers/nginx";
import { startPostgres } from "@/test/support/servers/postgres";
import { createTestStorage } from "@/test/support/storage";

const clientCount = 16;
const callsInPhase = 300;
const maxCallsOfClient = 5000;

async function startSite() {
  const stops = [];
  onTestFinished(async () => {
    for (const stop of stops.reverse()) await stop();
  });
  const [postgres, folder] = await Promise.all([startPostgres(), createTestStorage()]);
  stops.push(folder.remove, postgres.stop);
  const env = { DATABASE_URL: postgres.url, TOOLGATE_SECRET: randomUUID(), TOOLGATE_TRUSTED_PROXIES: "loopback" };
  async function startReplica(port) {
    const replica = await startGateway({ storage: folder, env: { ...env, PORT: String(port) } });
    stops.push(() => replica.kill("SIGKILL"));
    return replica;
  }
  // Both at once, on an empty database.
  const replicas = await Promise.all([startReplica(0), startReplica(0)]);
  const nginx = await startNginx(replicas.map(({ url }) => Number(new URL(url).port)));
  stops.push(nginx.stop);
  return { postgres, replicas, nginx, scene: sceneOf(replicas[0], stops) };
}

test("behind nginx, with a replica killed and PostgreSQL crashed: no call is lost, no write runs twice", async () => {
  const { postgres, replicas, nginx, scene } = await startSite();
  const { name, upstream } = await scene.addService();
  const { api_key } = await scene.addAgent({ require_confirmation: false, rate_limit_per_minute: 1_000_000 });

  const acknowledged = [];
  const givenUp = [];
  const retried = new Set();
  let isOver = false;

  /** As the docs tell a client to: the same request_id again, after a broken connection or a retryable failure. */
  async function callUntilAnswered(tool, body) {
    const request = { method: "POST", headers: { "x-api-key": api_key }, body: JSON.stringify(body) };
    for (; !isOver; await sleep(50)) {
      const reply = await toReply(fetch(`${nginx.url}/api/v1/tools/call/${name}_${tool}`, request)).catch(() => {});
      if (reply?.status === 200) return acknowledged.push({ id: reply.body.execution_id, text: body.arguments.text });
      if (reply && !reply.body.error.retryable) return givenUp.push(reply.body.error);
      retried.add(reply?.body.error.code ?? "no answer");
    }
  }
  const clients = Array.from({ length: clientCount }, async (_, client) => {
    for (let call = 0; call < maxCallsOfClient && !isOver; call++) {
      const text = `note ${client}.${call}.`;
      if (call % 2) await callUntilAnswered("echo", { arguments: { message: text } });
      else await callUntilAnswered("create", { arguments: { text }, request_id: text });
    }
  });
  onTestFinished(() => void (isOver = true));
  const until = (condition) => vi.waitUntil(condition, { timeout: 60_000, interval: 20 });
  async function untilMoreAreAcknowledged() {
    const wanted = acknowledged.length + callsInPhase;
    await until(() => acknowledged.length >= wanted);
  }

  await untilMoreAreAcknowledged();
  await replicas[0].kill("SIGKILL");
  await untilMoreAreAcknowledged();
  await postgres.kill();
  await until(() => retried.has("STORAGE_UNAVAILABLE"));
  await postgres.start();
  await untilMoreAreAcknowledged();
  isOver = true;
  await Promise.all(clients);

  const { rows } = await postgres.query(`SELECT id, status, effect, billable FROM "CallRecord"`);
  const statusOf = new Map(rows.map(({ id, status }) => [id, status]));
  expect(acknowledged.filter(({ id }) => statusOf.get(id) !== "success")).toEqual([]);
  const written = upstream.calls.flatMap(({ body }) => JSON.parse(body).params.arguments.text ?? []);
  expect(new Set(written).size).toBe(written.length);
  expect(acknowledged.filter(({ text }) => text && !written.includes(text))).toEqual([]);
  expect(rows.filter(({ effect }) => effect === "write").length).toBeGreaterThanOrEqual(written.length);
  const counted = await postgres.query(`SELECT SUM(calls)::int AS calls FROM "CallCount"`);
  expect(counted.rows[0].calls).toBe(rows.filter(({ billable }) => billable).length);

  // Only a write that a fault cut off ends without its answer, and it says so.
  expect(givenUp.length).toBeLessThanOrEqual(2 * clientCount);
  expect(givenUp.filter(({ code }) => code !== "ANSWER_LOST" && code !== "STORAGE_UNAVAILABLE")).toEqual([]);
  expect((await fetch(`${nginx.url}/api/health/ready`)).status).toBe(200);
  expect(replicas[1].output()).not.toMatch(/Unhandled rejection/);
});
