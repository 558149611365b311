import { expect, test } from "vitest";
import { operator } from "@/test/support/gateway";
import { organizationIdOf, writeRecords } from "@/test/support/records";
import { startScene } from "@/test/support/scene";

const { url, gateway, created, addService, addAgent } = await startScene();
const { name } = await addService();
const organizationId = await organizationIdOf(gateway.storage);
const download = (query, apiKey = operator.apiKey) =>
  fetch(`${url}/api/v1/analytics/logs/export?${query}`, { headers: { "x-api-key": apiKey } });
const linesOf = async (reply) => (await (await reply).text()).split("\n").slice(0, -1);

async function addBusyAgent(count) {
  const agent = await addAgent();
  const firstMs = Date.now() - 60_000;
  const call = (_, index) => ({ organizationId, memberId: agent.user_id, startedAt: new Date(firstMs - (index % 7)) });
  return { ...agent, records: await writeRecords(gateway.storage, Array.from({ length: count }, call)) };
}

test("JSON Lines has the rows that the search has, under the same filters", async () => {
  const agent = await addAgent();
  await agent.run(`${name}_list`);
  await agent.run(`${name}_echo`);
  await agent.run("missing");
  const filters = { scope: "organization", user_id: agent.user_id, refused: true, tool_names: ["missing"] };
  const lines = await linesOf(download(new URLSearchParams({ ...filters, format: "jsonl" })));
  expect(lines).toHaveLength(1);
  expect(lines.map((line) => JSON.parse(line))).toEqual((await created("POST /analytics/logs/search", filters)).logs);
});

test("many pages come whole and once each, and the export is itself recorded", async () => {
  const { api_key, records, rest } = await addBusyAgent(2500);
  const reply = await download("", api_key);
  expect(reply.headers.get("content-type")).toBe("text/csv; charset=utf-8");
  const [header, ...lines] = await linesOf(reply);
  expect(header).toMatch(/^log_id,timestamp,tool_name,/);
  expect(lines.map((line) => line.split(",")[0]).sort()).toEqual(records.map(({ id }) => id).sort());
  expect((await rest("POST /analytics/logs/search", { kind: "gateway" })).body.logs).toMatchObject([
    { tool_name: "export_tool_logs", billable: false },
  ]);
});

test("a cell that a spreadsheet would run stays text", async () => {
  const agent = await addAgent({ name: "@Bot" });
  for (const session_id of ["=1+1", "+1", "-1", "a;=1", '="b",c']) await agent.run(`${name}_list`, {}, { session_id });
  await writeRecords(gateway.storage, [
    { organizationId, memberId: agent.user_id, client: " =2+2", startedAt: new Date(Date.now() - 60_000) },
  ]);
  const csv = await (await download("", agent.api_key)).text();
  for (const cell of ["'@Bot", "' =2+2", "'=1+1", "'+1", "'-1", '"a;=1"', `"'=""b"",c"`])
    expect(csv).toContain(`,${cell},`);
});

test("with no matches, a CSV still has its header", async () => {
  expect(await linesOf(download("session_id=nobody"))).toHaveLength(1);
  expect(await linesOf(download("session_id=nobody&format=jsonl"))).toEqual([]);
});

test("a bad request is an error, and no file", async () => {
  const { api_key } = await addAgent({ scopes: ["all"] });
  const codeOf = async (reply) => (await (await reply).json()).error.code;
  expect(await codeOf(download("scope=organization", api_key))).toBe("PERMISSION_DENIED");
  expect(await codeOf(download("service=nowhere"))).toBe("INVALID_SERVICE");
  expect(await codeOf(download("format=xlsx"))).toBe("INVALID_ARGUMENTS");
  await created(`PATCH /organizations/${organizationId}`, { plan: "free" });
  expect(await codeOf(download(""))).toBe("PLAN_UPGRADE_REQUIRED");
  await created(`PATCH /organizations/${organizationId}`, { plan: "enterprise" });
});

test("an export that fails midway is a failed download", async () => {
  const { api_key, user_id } = await addBusyAgent(1500);
  const startedAt = new Date(Date.now() - 120_000);
  await writeRecords(gateway.storage, [{ organizationId, memberId: user_id, startedAt, notes: "damaged" }]);
  await expect(linesOf(download("", api_key))).rejects.toThrow();
  expect((await fetch(`${url}/api/health`)).status).toBe(200);
});
