import { afterAll, expect, test, vi } from "vitest";
import { postMcp } from "@/test/support/clients";
import { operator, startGateway } from "@/test/support/gateway";
import { startLocalServer } from "@/test/support/local-server";
import { noteTools } from "@/test/support/mcp-upstream";
import { sceneOf, startScene } from "@/test/support/scene";

const collector = await startLocalServer((_seen, response) => response.end("{}"));
const api = await startLocalServer((_seen, response) => response.end("ok"));
afterAll(() => Promise.all([collector.stop(), api.stop()]));

const [token, credential, argument] = ["a-token-for-the-metrics", "the-upstreams-own-secret", "a-private-argument"];
const { gateway, url, created, addService, addAgent } = await startScene({
  env: {
    TOOLGATE_METRICS_TOKEN: `${token}\n`,
    TOOLGATE_LOG_LEVEL: " Debug",
    TOOLGATE_LOG_REQUESTS: "true",
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.origin,
    OTEL_EXPORTER_OTLP_HEADERS: "x-collector-key=let-me-in",
    OTEL_SERVICE_NAME: "gateway-under-test",
    OTEL_BSP_SCHEDULE_DELAY: "20",
  },
});
const broken = {
  name: "broken",
  readOnly: true,
  run: (_args, _seen, response) => void response.writeHead(500).end(argument),
};
const { upstream } = await addService(
  { name: "notes", auth: { type: "bearer", token: credential } },
  { tools: [...noteTools, broken] },
);
const open = { default_access: "everyone", allow_private_network: true };
await created("POST /services", { name: "shop", kind: "http", url: api.origin, ...open });
const agent = await addAgent();

const parentId = "b7ad6b7169203331";
const newTraceId = () => crypto.randomUUID().replaceAll("-", "");
const parentIn = (traceId: string, flags = "01") => `00-${traceId}-${parentId}-${flags}`;

async function execute(tool_name: string, args: object, { headers = {}, _meta = undefined } = {}) {
  const params = { name: "execute_tool", arguments: { tool_name, arguments: args }, _meta };
  const { body } = await postMcp(url, agent.api_key, { jsonrpc: "2.0", id: 1, method: "tools/call", params }, headers);
  return JSON.parse(body.result.content[0].text);
}

const attributesOf = ({ attributes }) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, value.stringValue]));
const exported = () => collector.requests.flatMap(({ body }) => JSON.parse(body).resourceSpans);
const spans = () => exported().flatMap(({ scopeSpans }) => scopeSpans.flatMap((scope) => scope.spans));

/** A call's span, and its upstream's. */
const spansOf = (logId: string) =>
  vi.waitFor(() => {
    const call = spans().find((span) => attributesOf(span)["toolgate.log_id"] === logId);
    expect(call).toBeDefined();
    return { call, client: spans().find(({ parentSpanId }) => parentSpanId === call.spanId) };
  }, 20_000);

const logLine = (isWanted) =>
  vi.waitFor(() => {
    const lines = gateway.output().match(/^\{.*\}$/gm) ?? [];
    const line = lines.map((text) => JSON.parse(text)).find(isWanted);
    expect(line).toBeDefined();
    return line;
  }, 20_000);

const scrape = (key: string, from = url) => fetch(`${from}/metrics`, { headers: { authorization: `Bearer ${key}` } });

async function readMetrics(): Promise<Record<string, number>> {
  const samples = (await (await scrape(token)).text()).matchAll(/^(\w.*) (\S+)$/gm);
  return Object.fromEntries([...samples].map(([, series, value]) => [series, Number(value)]));
}

test.each(["headers", "_meta"])("a trace that comes in %s goes on into an MCP upstream", async (place) => {
  const traceId = newTraceId();
  const sent = { traceparent: parentIn(traceId), tracestate: "vendor=1" };
  const { execution_id } = await execute("notes_echo", { message: argument }, { [place]: sent });
  const { call, client } = await spansOf(execution_id);
  expect(call).toMatchObject({ name: "execute_tool notes_echo", traceId, parentSpanId: parentId });
  expect(attributesOf(call)).toMatchObject({ "toolgate.outcome": "success", "toolgate.member_id": agent.user_id });
  const passedOn = { ...sent, traceparent: `00-${traceId}-${client.spanId}-01` };
  const seen = upstream.calls.at(-1);
  expect(seen.headers).toMatchObject(passedOn);
  expect(JSON.parse(seen.body).params._meta).toEqual(passedOn);
  expect(attributesOf(exported()[0].resource)["service.name"]).toBe("gateway-under-test");
  expect(collector.requests[0]).toMatchObject({ url: "/v1/traces", headers: { "x-collector-key": "let-me-in" } });
});

test("a malformed parent starts a new trace, which goes on into an HTTP upstream", async () => {
  const headers = { traceparent: "00-nonsense" };
  const { execution_id } = await execute("shop_request", { method: "GET", path: "/items" }, { headers });
  const { call, client } = await spansOf(execution_id);
  expect(call.parentSpanId).toBeUndefined();
  expect(api.requests.at(-1).headers.traceparent).toBe(`00-${call.traceId}-${client.spanId}-01`);
});

test("a trace that is not sampled is passed on, and not sent", async () => {
  const traceId = newTraceId();
  await execute("notes_list", {}, { headers: { traceparent: parentIn(traceId, "00") } });
  expect(upstream.calls.at(-1).headers.traceparent).toMatch(new RegExp(`^00-${traceId}-\\w{16}-00$`));
  await spansOf((await execute("notes_list", {})).execution_id);
  expect(spans().filter((span) => span.traceId === traceId)).toEqual([]);
});

test("a failure has its code in its span, and its log id in the log", async () => {
  const { execution_id: logId } = await execute("notes_broken", {});
  const { call, client } = await spansOf(logId);
  for (const { status } of [call, client]) expect(status).toEqual({ code: 2, message: "UPSTREAM_ERROR" });
  const facts = { logId, traceId: call.traceId, code: "UPSTREAM_ERROR" };
  const failure = await logLine((line) => line.logId === logId && line.msg === "A call failed");
  expect(failure).toMatchObject({ ...facts, level: "debug", tool: "notes_broken", fault: "upstream" });
  const request = await logLine((line) => line.logId === logId && line.msg === "Request");
  expect(request).toMatchObject({ ...facts, level: "info", path: "/mcp", status: 200, keyId: agent.key_id });
});

test("metrics count calls by outcome and fault, and what a caller sends adds no series", async () => {
  const callEach = async (unknownName: string) => {
    for (const name of ["notes_list", "notes_broken", unknownName]) await execute(name, {});
    await agent.rest(`GET /${unknownName}`);
    return readMetrics();
  };
  await readMetrics();
  const [before, after] = [await callEach("first"), await callEach("second")];
  const own = (metrics: object) => Object.keys(metrics).filter((series) => series.startsWith("toolgate_"));
  expect(own(after)).toEqual(own(before));
  const rise = (series: string) => after[`toolgate_${series}`] - before[`toolgate_${series}`];
  const calls = (outcome: string, fault: string, code: string) =>
    rise(`calls_total{channel="mcp",outcome="${outcome}",fault="${fault}",code="${code}"}`);
  expect(calls("success", "none", "none")).toBe(1);
  expect(calls("failed", "upstream", "UPSTREAM_ERROR")).toBe(1);
  expect(calls("refused", "caller", "TOOL_NOT_FOUND")).toBe(1);
  expect(rise("upstream_duration_seconds_count")).toBe(2);
  expect(rise("records_committed_total")).toBe(3);
  expect(rise('http_requests_total{interface="rest",status="404"}')).toBe(1);
  expect(after).toMatchObject({ toolgate_calls_in_flight: 0, toolgate_records_waiting: 0 });
  expect(after.process_resident_memory_bytes).toBeGreaterThan(0);
  expect(after).toHaveProperty("nodejs_eventloop_lag_p99_seconds");
});

test.each(["", "/live", "/ready"])("the probe /api/health%s is logged only at debug", async (end) => {
  await fetch(`${url}/api/health${end}`);
  expect(await logLine(({ path }) => path === `/api/health${end}`)).toMatchObject({ level: "debug" });
});

test("only the token opens the metrics", async () => {
  expect((await fetch(`${url}/metrics?token=${token}`)).status).toBe(401);
  for (const wrong of [`${token}x`, operator.apiKey]) expect((await scrape(wrong)).status).toBe(401);
});

test("no span, metric or log line holds an argument, a result or a secret", async () => {
  await execute("notes_echo", { message: argument });
  await execute("notes_broken", {});
  const { execution_id } = await execute(argument, {});
  await spansOf(execution_id);
  await agent.rest(`GET /${agent.api_key}?q=${argument}`);
  await logLine(({ path }) => path === "/api/v1/[REDACTED]");
  const told = JSON.stringify([exported(), await readMetrics(), gateway.output()]);
  for (const secret of [argument, credential, token, agent.api_key, operator.apiKey])
    expect(told).not.toContain(secret);
});

test("a stop sends the spans that wait, and what is not set is off", async () => {
  const env = { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${collector.origin}/own`, OTEL_BSP_SCHEDULE_DELAY: "600000" };
  const other = await startGateway({ env });
  const { body } = await sceneOf(other).admin("POST /tools/call/missing", {});
  const { status } = await scrape(token, other.url);
  await other.stop();
  expect(status).toBe(404);
  expect(collector.requests.find((seen) => seen.url === "/own")?.body).toContain(body.execution_id);
  expect(other.output()).not.toContain('"msg":"Request"');
});
