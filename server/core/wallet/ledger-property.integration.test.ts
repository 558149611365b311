import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { restClient, type Reply } from "@/test/support/clients";
import { createFakeClock } from "@/test/support/fake-clock";
import { startGateway } from "@/test/support/gateway";
import { heldTools } from "@/test/support/held-tools";
import { textResult, type FakeTool } from "@/test/support/mcp-upstream";
import { sceneOf } from "@/test/support/scene";
import { createTestStorage, onPostgres } from "@/test/support/storage";

let nowMs = Date.parse("2031-03-10T01:00:00Z");
const clock = createFakeClock(new Date(nowMs).toISOString());
const storage = await createTestStorage();
const start = () => startGateway({ storage, env: clock.env });
// On PostgreSQL, two replicas spend from the same wallets, and the first one is killed.
const gateways = [await start(), ...(onPostgres ? [await start()] : [])];
const sql = await storage.connect();
const stops: (() => Promise<unknown>)[] = [];
afterAll(async () => {
  await Promise.all([...gateways.map((gateway) => gateway.stop()), ...stops.map((stop) => stop()), sql.close()]);
  await storage.remove();
  clock.remove();
});

const gatewayAt = (index: number) => gateways[index % gateways.length] as (typeof gateways)[number];
const scene = () => sceneOf(gatewayAt(0), stops);

// So large that every sum is past 2^31, in cents too.
const unit = 10_000_000;
const prices = { cheap_read: 3, dear_read: 10, cheap_write: 2, dear_write: 7 };
type ToolName = keyof typeof prices;

const arrived = new Set<unknown>();
let onArrival = () => undefined as unknown;
const run: FakeTool["run"] = async ({ id, fails, ms }, _request, response) => {
  arrived.add(id);
  onArrival();
  await sleep(Number(ms));
  if (fails === "status") return void response.writeHead(500).end();
  return { ...textResult("done"), isError: fails === "result" };
};
const held = heldTools();
const tools = Object.keys(prices).map((name) => ({ name, readOnly: name.endsWith("read"), run }));
await scene().addService({ name: "shop" }, { tools: [...tools, ...held.tools] });
for (const [name, price] of Object.entries({ ...prices, held_read: 1, held_write: 2 }))
  await scene().created(`PUT /tools/shop_${name}/price`, { price_per_call_cents: price * unit });

/** Kills the first gateway now, and answers the way to bring it back. */
function crash() {
  const killed = gatewayAt(0).kill("SIGKILL");
  return async () => {
    await killed;
    gateways[0] = await start();
  };
}

/** On PostgreSQL a hold is lost only once its call's timeout is long past. */
const letHoldsExpire = () => clock.set(new Date((nowMs += 30 * 60_000)).toISOString());
const holdCount = async () => (await sql.query(`SELECT "id" FROM "Hold"`)).length;

/** One statement, so one moment. In `unit`s. */
async function readBooks() {
  const sum = (from: string, where: string, amount = '"micros"') =>
    `(SELECT COALESCE(SUM(${amount}), 0) FROM "${from}" WHERE "memberId" = m."id" AND ${where})`;
  const columns = {
    balance: sum("Tally", `"name" = 'credits'`),
    day: sum("Tally", `"name" = '2031-03-10'`),
    month: sum("Tally", `"name" = '2031-03'`),
    held: sum("Hold", "1 = 1"),
    reported: sum("DailySpend", "1 = 1"),
    ...Object.fromEntries(
      ["wallet", "budget", "tools"].map((account) => [
        account,
        `${sum("LedgerEntry", `"credit" = '${account}'`)} - ${sum("LedgerEntry", `"debit" = '${account}'`)}`,
      ]),
    ),
  };
  const selected = Object.entries(columns).map(([name, column]) => `${column} AS "${name}"`);
  const rows = await sql.query(`SELECT "id", ${selected.join()} FROM "Member" m`);
  type Book = Record<keyof typeof columns | "wallet" | "budget" | "tools", number>;
  const inUnits = (row: object) => Object.entries(row).map(([name, micros]) => [name, Number(micros) / unit / 10_000]);
  return new Map(rows.map(({ id, ...row }) => [id, Object.fromEntries(inUnits(row)) as Book]));
}

const limit = fc.option(fc.integer({ min: 5, max: 80 }), { freq: 2 });
const members = fc.array(
  fc.record({
    grant: fc.integer({ min: 20, max: 120 }),
    perCall: fc.constantFrom(7, 10, null),
    daily: limit,
    monthly: limit,
  }),
  { minLength: 3, maxLength: 3 },
);
const common = { member: fc.nat(2), replica: fc.nat(1), startMs: fc.nat(150) };
const call = fc.record({
  ...common,
  tool: fc.constantFrom(...(Object.keys(prices) as ToolName[])),
  fails: fc.constantFrom("no", "no", "no", "status", "result"),
  ms: fc.nat(30),
  repeats: fc.boolean(),
});
const grant = fc.record({ ...common, amount: fc.constantFrom(-25, -5, 10, 20) });
const rounds = fc.record({
  members,
  calls: fc.array(call, { minLength: 90, maxLength: 90 }),
  grants: fc.array(grant, { minLength: 6, maxLength: 6 }),
  crashAtArrival: fc.option(fc.integer({ min: 5, max: 25 }), { freq: 2 }),
});

test("the ledger balances, and no balance or limit is overrun, under concurrent calls, failures and crashes", async () => {
  const seen = new Set<string>();
  let roundCount = 0;
  await fc.assert(
    fc.asyncProperty(rounds, async (round) => {
      const label = `round ${++roundCount}`;
      const agents = await Promise.all(
        round.members.map(async (terms) => {
          const { addAgent, created } = scene();
          const agent = await addAgent({ require_confirmation: false, rate_limit_per_minute: 100_000 });
          const cents = (units: number | null) => units && units * unit;
          await created(`POST /wallets/${agent.user_id}/grants`, { amount_cents: cents(terms.grant) });
          await created("PATCH /wallet/limits", {
            user_id: agent.user_id,
            max_per_call_cents: cents(terms.perCall),
            daily_limit_cents: cents(terms.daily),
            monthly_limit_cents: cents(terms.monthly),
          });
          return { ...agent, ...terms };
        }),
      );
      const agentAt = (index: number) => agents[index] as (typeof agents)[number];

      async function checkBooks() {
        const books = await readBooks();
        for (const { user_id, daily, monthly } of agents) {
          const book = books.get(user_id) ?? expect.unreachable();
          expect(book.wallet + book.budget + book.tools).toBe(0);
          expect(book.balance).toBeGreaterThanOrEqual(0);
          expect(book.balance + book.held).toBe(book.wallet);
          expect([book.day, book.month]).toEqual(Array(2).fill(book.tools + book.held));
          expect(book.reported).toBe(book.tools);
          expect(book.day).toBeLessThanOrEqual(Math.min(daily ?? Infinity, monthly ?? Infinity));
        }
        return books;
      }

      let restart: (() => Promise<void>) | undefined;
      let arrivals = 0;
      onArrival = () => ++arrivals === round.crashAtArrival && (restart = crash());
      const send = async (after: number, replica: number, key: string | undefined, route: string, body: object) => {
        await sleep(after);
        return restClient(gatewayAt(replica).url, key)(route, body).catch((): Reply | undefined => undefined);
      };
      const sendGrant = ({ startMs, replica, member, amount }: (typeof round.grants)[number], index: number) =>
        send(startMs, replica, undefined, `POST /wallets/${agentAt(member).user_id}/grants`, {
          amount_cents: amount * unit,
          request_id: `${label} grant ${index}`,
        });
      const granting = Promise.all(round.grants.map(sendGrant));
      const calling = Promise.all(
        round.calls.map(async ({ member, replica, startMs, tool, fails, ms, repeats }, index) => {
          const id = `${label} call ${index}`;
          // A repeat on the other replica would wait for a killed one's answer.
          const body = { arguments: { id, fails, ms }, session_id: id, request_id: repeats ? id : undefined };
          const once = () => send(startMs, replica, agentAt(member).api_key, `POST /tools/call/shop_${tool}`, body);
          return { id, tool, fails, member, replies: await Promise.all(repeats ? [once(), once()] : [once()]) };
        }),
      );
      const ended = Promise.all([calling, granting]).then(() => true);
      while (!(await Promise.race([ended, sleep(10, false)]))) await checkBooks();

      onArrival = () => undefined;
      if (restart) {
        letHoldsExpire();
        await restart();
      }
      await expect.poll(holdCount, { timeout: 20_000 }).toBe(0);
      // A grant whose answer was lost is sent again.
      const grants = await Promise.all(round.grants.map(sendGrant));
      const charges = await sql.query(
        `SELECT "sessionId" FROM "LedgerEntry" e JOIN "CallRecord" r ON r."id" = e."executionId"`,
      );

      const due = agents.map(() => 0);
      for (const { id, tool, fails, member, replies } of await calling) {
        const own = charges.filter(({ sessionId }) => sessionId === id);
        const codes = replies.map((reply) => (reply ? (reply.body.error?.code ?? "success") : "lost"));
        for (const code of codes) seen.add(code);
        due[member] = (due[member] ?? 0) + own.length * prices[tool];

        expect(own.length).toBeLessThanOrEqual(1);
        if (own.length > 0) expect(prices[tool]).toBeLessThanOrEqual(agentAt(member).perCall ?? Infinity);
        const hasWritten = arrived.has(id) && tool.endsWith("write") && fails === "no";
        if (codes.includes("success") || hasWritten) expect(own, id).toHaveLength(1);
        else if (!codes.includes("lost")) expect(own, id).toEqual([]);
        if (codes.every((code) => /BALANCE|LIMIT/.test(code))) expect(arrived.has(id), id).toBe(false);
      }
      const books = await checkBooks();
      for (const [index, agent] of agents.entries()) {
        const granted = round.grants.filter(({ member }, at) => member === index && grants[at]?.status === 200);
        const budget = -granted.reduce((sum, { amount }) => sum + amount, agent.grant);
        expect(books.get(agent.user_id)).toMatchObject({ budget: budget + 0, tools: due[index], held: 0 });
      }
    }),
    { seed: 3, numRuns: 6, endOnFailure: true },
  );
  expect([...seen].sort()).toEqual(
    expect.arrayContaining(["INSUFFICIENT_BALANCE", "SPENDING_LIMIT_EXCEEDED", "UPSTREAM_ERROR", "lost", "success"]),
  );
}, 180_000);

async function holdCalls(replica: number) {
  const { user_id, api_key } = await scene().addAgent({ require_confirmation: false });
  await scene().created(`POST /wallets/${user_id}/grants`, { amount_cents: 10 * unit });
  const rest = (route: string, body?: object) => restClient(gatewayAt(replica).url, api_key)(route, body);
  const replies = ["read", "write"].map((tool) =>
    rest(`POST /tools/call/shop_held_${tool}`, {}).catch(() => undefined),
  );
  const calls = [await held.next(), await held.next()];
  return { rest, replies, calls, wallet: async () => (await rest("GET /wallet/balance")).body };
}

test("after a crash, a write that was sent is charged and a read is released", async () => {
  const { rest, wallet } = await holdCalls(0);
  expect(await wallet()).toMatchObject({ balance_cents: 7 * unit, held_cents: 3 * unit });
  const restart = crash();
  if (onPostgres) letHoldsExpire();
  await restart();
  await expect.poll(wallet, { timeout: 20_000 }).toMatchObject({ balance_cents: 8 * unit, held_cents: 0 });
  expect((await rest("GET /spending/ledger?kind=charge")).body.entries).toMatchObject([
    { tool_name: "shop_held_write", outcome_unknown: true },
  ]);
});

test.runIf(onPostgres)("a replica that starts leaves a live one's holds alone", async () => {
  const { calls, replies, wallet } = await holdCalls(1);
  await crash()();
  expect(await wallet()).toMatchObject({ held_cents: 3 * unit });
  for (const call of calls) call.answer("done");
  await Promise.all(replies);
  expect(await wallet()).toMatchObject({ balance_cents: 7 * unit, held_cents: 0 });
});

test("a call whose hold was given up for lost is answered, and posts nothing", async () => {
  const { calls, replies, wallet } = await holdCalls(0);
  // As a sweep would, had its replica stood still for minutes.
  await sql.query(`DELETE FROM "Hold" WHERE "toolName" = 'shop_held_read'`);
  for (const call of calls) call.answer("done");
  expect((await Promise.all(replies)).map((reply) => reply?.status)).toEqual([200, 200]);
  const entries = await sql.query(`SELECT "id" FROM "LedgerEntry" WHERE "memberId" = '${(await wallet()).user_id}'`);
  expect(entries).toHaveLength(2);
});
