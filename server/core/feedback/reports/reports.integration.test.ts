import { expect, onTestFinished, test } from "vitest";
import { dayMs } from "@/server/platform/limits";
import { connectMcp } from "@/test/support/clients";
import { startGateway } from "@/test/support/gateway";
import { noteTools } from "@/test/support/mcp-upstream";
import { sceneOf, startScene } from "@/test/support/scene";
import { onPostgres } from "@/test/support/storage";
import { feedbackLimits } from "../limits";

const env = { TOOLGATE_REFERENCE_PREFIXES: "env://APP_" };
const { url, gateway, admin, created, addService, addAgent, addPerson } = await startScene({ env });
const [one, other] = [await addAgent({ name: "One" }), await addAgent({ name: "Other" })];

const newTool = async () => `${(await addService()).name}_echo`;
const report = async (who, tool, input = {}) =>
  (await who.rest(`POST /tools/${tool}/report`, { reason: "broken", ...input })).body;
const queueOf = async (tool) => (await admin(`GET /reports?status=all&tool_name=${tool}`)).body.reports;
const read = async (id) => (await admin(`GET /reports/${id}`)).body;
const mark = (id, status, note?) => created(`PATCH /reports/${id}`, { status, note });

test("reports are grouped by tool and reason, each with its author's latest calls and no payload", async () => {
  const tool = await newTool();
  const { execution_id } = (await one.run(tool, { message: "a private sentence" })).body;
  const [first, second] = await Promise.all([
    report(one, tool, { description: "It drops a word." }),
    report(other, tool, { reason: " Broken " }),
    report(other, tool, { reason: "timeout" }),
  ]);
  expect(first).toMatchObject({ report_id: second.report_id, status: "open", log_ids: [execution_id] });
  expect(second.log_ids).toEqual([]);
  expect(await queueOf(tool)).toHaveLength(2);

  const whole = await read(first.report_id);
  expect(whole).toMatchObject({ source: "member", reason: "broken", count: 2, member_count: 2, total: 2 });
  expect(whole.entries.find(({ user_name }) => user_name === "One")).toMatchObject({
    description: "It drops a word.",
    logs: [{ log_id: execution_id, status: "success" }],
  });
  expect(JSON.stringify(whole)).not.toContain("private sentence");
  const { open_reports } = (await other.rest(`GET /tools/${tool}/ratings`)).body;
  expect(open_reports).toContainEqual({ reason: "broken", count: 2, last_reported_at: expect.any(String) });
  expect((await one.rest("GET /reports")).status).toBe(403);
  expect((await report(one, tool, { reason: "rude" })).error.message).toContain("incorrect_output");
  expect((await admin(`GET /reports?tool_name=${tool}x`)).body.error.code).toBe("TOOL_NOT_FOUND");
});

test("a report cites only a call of that tool which its author may see", async () => {
  const [tool, another] = [await newTool(), await newTool()];
  const { execution_id } = (await one.run(tool, { message: "hello" })).body;
  expect((await report(other, tool, { execution_id })).error.code).toBe("LOG_NOT_FOUND");
  expect((await report(one, another, { execution_id })).error.code).toBe("INVALID_ARGUMENTS");
  expect(await queueOf(tool)).toEqual([]);
  for (const who of [one, { rest: admin }])
    expect((await report(who, tool, { execution_id })).log_ids).toEqual([execution_id]);
});

test("one who manages reports and can't search the log gets no log rows", async () => {
  const tool = await newTool();
  await one.run(tool, { message: "hello" });
  const { report_id } = await report(one, tool);
  const triager = await addPerson();
  const statements = [{ effect: "allow", actions: ["reports:Manage"] }];
  const { policy_id } = await created("POST /policies", { name: "Triage", statements });
  await created(`PUT /policies/${policy_id}/attachments/${triager.user_id}`, { attached: true });
  const [entry] = (await triager.rest(`GET /reports/${report_id}`)).body.entries;
  expect([entry.log_ids.length, entry.logs]).toEqual([1, undefined]);
});

test("a resolved report comes back with any filing, and a dismissed one with a new member's", async () => {
  const tool = await newTool();
  const { report_id } = await report(one, tool);
  expect(await mark(report_id, "resolved", "Restarted.")).toMatchObject({ status: "resolved", note: "Restarted." });
  expect((await one.rest(`GET /tools/${tool}/ratings`)).body.open_reports).toEqual([]);
  expect((await report(one, tool)).status).toBe("open");
  expect(await read(report_id)).toMatchObject({ reopened_at: expect.any(String), note: "Restarted." });

  await mark(report_id, "dismissed");
  expect(await report(one, tool)).toMatchObject({ status: "dismissed", count: 3 });
  expect((await report(other, tool)).status).toBe("open");
  const { changes } = (await admin("GET /changes?type=tool_report")).body;
  expect(changes.map(({ after }) => after.status)).toEqual(["dismissed", "resolved"]);
});

test("an agent in a loop is counted, pushes out nobody else's words, and meets a daily limit", async () => {
  const { entriesKept, reportsPerMemberAndDay } = feedbackLimits;
  const tools = Array.from({ length: reportsPerMemberAndDay / entriesKept }, (_, index) => ({ name: `t${index}` }));
  const { name } = await addService({}, { tools: [...tools, { name: "last" }] });
  const looping = await addAgent();
  const { report_id } = await report(one, `${name}_t0`, { description: "Mine." });
  for (let sent = 0; sent < entriesKept + 2; sent++) await report(looping, `${name}_t0`);
  const whole = await read(report_id);
  expect(whole).toMatchObject({ count: entriesKept + 3, member_count: 2, total: entriesKept + 1 });
  expect(whole.entries.at(-1).description).toBe("Mine.");

  for (const tool of tools.slice(1))
    await Promise.all(Array.from({ length: entriesKept }, () => report(looping, `${name}_${tool.name}`)));
  expect((await report(looping, `${name}_last`)).error).toMatchObject({
    code: "RATE_LIMITED",
    details: { retry_after_seconds: expect.any(Number) },
  });
});

test("the gateway files its own fault, says so, and leaves the error's words in the log", async () => {
  const auth = { type: "bearer", token: "env://APP_UNSET" };
  const api = { kind: "http", url, auth, allow_private_network: true, default_access: "everyone" };
  await created("POST /services", { name: "crm", ...api });
  const call = { tool_name: "crm_request", arguments: { method: "GET", path: "/api/health" } };
  const mcp = await connectMcp(url, one.api_key);
  const { error, execution_id } = await mcp.call("execute_tool", call);
  expect(error).toMatchObject({ fault: "gateway", message: expect.stringContaining("has reported this") });
  const batch = await mcp.call("batch_execute_tools", { calls: Array.from({ length: 7 }, () => call) });
  expect(batch.results[6].error.details).toMatchObject({ reported: true, report_id: error.details.report_id });

  const whole = await read(error.details.report_id);
  expect(whole).toMatchObject({ source: "gateway", reason: "reference_unresolved", count: 8, member_count: 0 });
  expect(whole.entries[0].logs[0]).toMatchObject({ user_name: "One", fault: "gateway" });
  expect(JSON.stringify(whole)).not.toContain("APP_UNSET");

  await mark(whole.report_id, "resolved");
  expect((await mcp.call("execute_tool", call)).execution_id).not.toBe(execution_id);
  expect(await read(whole.report_id)).toMatchObject({ status: "open", count: 9 });
});

test("an internal error of a management operation is filed, with its id in the server's log", async () => {
  const { report_id } = await report(one, await newTool());
  await gateway.storage.query(`UPDATE "ReportEntry" SET "logIds" = 'damaged' WHERE "reportId" = '${report_id}'`);
  const { error } = await read(report_id);
  const latest_description = expect.stringContaining(error.details.error_id);
  expect(await queueOf("get_report")).toMatchObject([
    { source: "gateway", reason: "internal_error", count: 1, latest_description },
  ]);
});

test("a caller's or an upstream's failure is not filed", async () => {
  const failing = { name: "fail", readOnly: true, run: () => ({ isError: true, content: [] }) };
  const { name } = await addService({}, { tools: [...noteTools, failing] });
  for (const tool of [`${name}_echo`, `${name}_fail`]) {
    expect((await one.run(tool)).body.error.details.reported).toBeUndefined();
    expect(await queueOf(tool)).toEqual([]);
  }
});

/** For a test that stops its gateway. */
async function ownScene() {
  const own = await startGateway();
  const stops = [() => own.stop()];
  onTestFinished(async () => {
    for (const stop of stops) await stop();
  });
  return sceneOf(own, stops);
}

test("a call of a tool that its upstream dropped is filed, though the server stops at once", async () => {
  const scene = await ownScene();
  const tools = [...noteTools];
  const { name } = await scene.addService({}, { tools, pageSize: 100 });
  tools.shift();
  await scene.created(`POST /services/${name}/refresh`, {});
  const { error } = (await scene.admin(`POST /tools/call/${name}_list`, { request_id: "once" })).body;
  expect(error).toMatchObject({ code: "TOOL_NOT_FOUND", details: { reported: true } });
  await scene.gateway.kill();
  expect(await scene.gateway.storage.query(`SELECT "reason" FROM "Report"`)).toEqual([{ reason: "removed_upstream" }]);
});

test("a closed report goes with its filings, once neither its closing nor a filing is recent", async () => {
  const scene = await ownScene();
  const { storage } = scene.gateway;
  const { name } = await scene.addService();
  const daysAgo = (days) => {
    const time = new Date(Date.now() - days * dayMs);
    return onPostgres ? `'${time.toISOString()}'` : time.getTime();
  };
  const [old, recent] = [daysAgo(feedbackLimits.closedReportDays + 1), daysAgo(feedbackLimits.closedReportDays - 1)];
  const reports = {
    broken: ["resolved", old, old],
    degraded: ["dismissed", old, old],
    incorrect_output: ["open", old, old],
    other: ["resolved", recent, old],
    timeout: ["dismissed", old, recent],
  };
  for (const reason of Object.keys(reports)) await scene.created(`POST /tools/${name}_echo/report`, { reason });
  await scene.gateway.kill();
  for (const [reason, [status, closedAt, lastAt]] of Object.entries(reports)) {
    const values = `"status" = '${status}', "closedAt" = ${closedAt}, "lastAt" = ${lastAt}`;
    await storage.query(`UPDATE "Report" SET ${values} WHERE "reason" = '${reason}'`);
  }

  const restarted = await startGateway({ storage });
  onTestFinished(() => restarted.stop());
  const kept = async () => (await storage.query(`SELECT "reason" FROM "Report"`)).map(({ reason }) => reason).sort();
  await expect.poll(kept, { timeout: 30_000 }).toEqual(["incorrect_output", "other", "timeout"]);
  expect(await storage.query(`SELECT "id" FROM "ReportEntry"`)).toHaveLength(3);
});
