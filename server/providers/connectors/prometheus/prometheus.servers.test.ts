import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { connectorScene } from "@/test/support/connected-system";
import { startLocalServer } from "@/test/support/local-server";
import { startScene } from "@/test/support/scene";
import { startProgram } from "@/test/support/servers/program";

const queues = Array.from({ length: 30 }, (_, index) => `queue_depth{queue="q${index}"} ${index}\n`).join("");
const healthy = await startLocalServer((_seen, response) =>
  response.setHeader("content-type", "text/plain").end(queues),
);
const failing = await startLocalServer((_seen, response) => response.writeHead(500).end());
const job = (job_name: string, port: number) => ({ job_name, static_configs: [{ targets: [`127.0.0.1:${port}`] }] });
const settings = {
  // A scrape that this process answers too late would make its series vanish, and can't wait longer than the interval.
  global: { scrape_interval: "10s", scrape_timeout: "10s", evaluation_interval: "500ms" },
  rule_files: ["rules.yml"],
  scrape_configs: [job("worker", healthy.port), job("billing", failing.port)],
};
const rules = [
  { alert: "TargetDown", expr: "up == 0", labels: { severity: "page" } },
  { record: "queue_depth:sum", expr: "sum(queue_depth)" },
];
const scene = await startScene();
const server = await startProgram({
  program: "prometheus",
  args: ({ port }) => [
    `--web.listen-address=127.0.0.1:${port}`,
    `--web.external-url=http://127.0.0.1:${port}/metrics-api`,
  ],
  async prepare({ folder }) {
    await writeFile(join(folder, "prometheus.yml"), JSON.stringify(settings));
    await writeFile(join(folder, "rules.yml"), JSON.stringify({ groups: [{ name: "basics", rules }] }));
  },
  async isReady({ port }) {
    const reply = await fetch(
      `http://127.0.0.1:${port}/metrics-api/api/v1/query?query=ALERTS and on() queue_depth:sum`,
    );
    return (await reply.text()).includes("firing");
  },
});
afterAll(() => Promise.all([server.stop(), healthy.stop(), failing.stop()]));
const { connect, refusalOf } = await connectorScene(scene, "prometheus");
const prometheus = await connect({ url: `http://127.0.0.1:${server.port}/metrics-api/` });

test("queries answer series, and say when there are more", async () => {
  const instant = await prometheus.result("query", { query: 'queue_depth{queue="q7"} + 1' });
  expect(instant).toMatchObject({
    result_type: "vector",
    result: [{ metric: { queue: "q7" }, value: [expect.any(Number), "8"] }],
  });
  expect(await prometheus.result("query", { query: "time()", time: "2026-05-01T14:00:00+02:00" })).toEqual({
    result_type: "scalar",
    result: [1777636800, "1777636800"],
  });
  const cut = await prometheus.answer("query", { query: "queue_depth", max_rows: 29 });
  expect([cut.result.result.length, cut.truncation.reason]).toEqual([29, "row_cap"]);
  expect((await prometheus.answer("query", { query: "queue_depth", max_rows: 30 })).truncation).toBeUndefined();

  const range = await prometheus.result("query_range", { query: "vector(2)", start: "now-10m", step: "5m" });
  expect(range.result[0].values.map(([, value]: string[]) => value)).toEqual(["2", "2", "2"]);
  expect(await prometheus.result("query_range", { query: "queue_depth:sum" })).toMatchObject({ step_seconds: 60 });
});

test("series, labels, targets, alerts and rules are listed", async () => {
  expect((await prometheus.result("list_series", { match: 'up{job="worker"}' })).series).toHaveLength(1);
  expect((await prometheus.result("list_labels", { match: "queue_depth" })).labels).toEqual([
    "__name__",
    "instance",
    "job",
    "queue",
  ]);
  expect((await prometheus.result("list_label_values", { label: "job" })).values).toEqual(["billing", "worker"]);
  expect((await prometheus.result("list_targets")).targets).toMatchObject([
    { job: "billing", health: "down", last_error: expect.stringContaining("500") },
    { job: "worker", health: "up" },
  ]);
  expect((await prometheus.result("list_alerts")).alerts).toMatchObject([
    { name: "TargetDown", state: "firing", labels: { job: "billing", severity: "page" } },
  ]);
  expect((await prometheus.result("list_alerts", { state: "pending" })).alerts).toEqual([]);
  expect((await prometheus.result("list_rules", { type: "record" })).rules).toMatchObject([
    { query: "sum(queue_depth)", group: "basics" },
  ]);
  expect(await prometheus.result("test_connection")).toMatchObject({ ok: true });
});

test("a mistake is the caller's, and is explained", async () => {
  expect(await prometheus.error("query", { query: "sum(" })).toMatchObject({
    fault: "caller",
    message: expect.stringContaining("parse error"),
  });
  expect(await prometheus.error("query_range", { query: "up", step: "1ms" })).toMatchObject({ fault: "caller" });
  for (const args of [
    { label: "../../admin" },
    { label: ".." },
    { label: "job", start: "2026-05-01 12:00" },
    { label: "job", end: "now-2h" },
  ])
    expect(await prometheus.error("list_label_values", args)).toMatchObject({ code: "INVALID_ARGUMENTS" });
  expect((await refusalOf({ url: healthy.origin })).message).toContain("no JSON");
});

test("the credential and both limits go to the server, and its own timeout is told as one", async () => {
  const guarded = await startLocalServer(({ headers, body }, response) => {
    if (headers.authorization !== `Basic ${btoa("reader:readers-own-password")}`) return response.writeHead(401).end();
    if (body.startsWith("query=slow"))
      return response.writeHead(503).end(JSON.stringify({ status: "error", errorType: "timeout" }));
    return response.end(JSON.stringify({ status: "success", data: { resultType: "vector", result: [] } }));
  });
  const urlWith = (password: string) => guarded.origin.replace("//", `//reader:${password}@`);
  expect(await refusalOf({ url: guarded.origin })).toMatchObject({ code: "AUTH_REQUIRED" });
  expect(await refusalOf({ url: urlWith("another-password") })).toMatchObject({ code: "AUTH_EXPIRED" });
  const reader = await connect({ url: urlWith("readers-own-password") });
  expect(await reader.error("query", { query: "slow" })).toMatchObject({ code: "UPSTREAM_TIMEOUT" });
  await reader.result("query", { query: "up", max_rows: 7 });
  expect(guarded.requests.at(-1)?.body).toMatch(/^query=up&limit=8&timeout=\d+ms$/);
  await guarded.stop();
});

test("no tool is left uncalled", async () => expect(await prometheus.uncalledTools()).toEqual([]));
