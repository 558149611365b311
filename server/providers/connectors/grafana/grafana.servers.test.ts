import { afterAll, expect, test } from "vitest";
import { connectorScene } from "@/test/support/connected-system";
import { startScene } from "@/test/support/scene";
import { startGrafanaStandIn } from "@/test/support/servers/grafana";

const [scene, server] = await Promise.all([startScene(), startGrafanaStandIn()]);
afterAll(() => server.stop());
const { connect, refusalOf } = await connectorScene(scene, "grafana");
const grafana = await connect({ url: `${server.origin}/?orgId=2`, auth: { type: "bearer", token: server.token } });
const lastRequest = () => server.requests.at(-1);

test("the connection is tested with the credential", async () => {
  expect(await grafana.result("test_connection")).toEqual({ ok: true, version: "11.6.0" });
  expect(lastRequest()?.headers["x-grafana-org-id"]).toBe("2");
  expect(await refusalOf({ url: server.origin })).toMatchObject({ code: "AUTH_REQUIRED" });
  expect(await refusalOf({ url: server.origin, auth: { type: "bearer", token: "another-token" } })).toMatchObject({
    code: "AUTH_EXPIRED",
  });
  expect((await refusalOf({ url: `${server.origin}/d/checkout` })).message).toContain("redirects to");
});

test("dashboards are found and read", async () => {
  const found = await grafana.answer("search_dashboards", { query: "a&b", tags: ["prod", "web"], max_rows: 1 });
  expect(lastRequest()?.url).toBe("/api/search?type=dash-db&query=a%26b&tag=prod&tag=web&limit=2");
  expect(found).toMatchObject({
    result: { dashboards: [{ uid: "checkout", folder: "Shop" }] },
    truncation: { reason: "row_cap" },
  });
  expect(await grafana.result("get_dashboard", { uid: "checkout" })).toMatchObject({
    variables: [{ name: "job", value: "api" }],
    panels: [{ title: "Errors", queries: [{ query: "rate(errors_total[5m])" }] }, { title: "In a closed row" }],
  });
  expect((await grafana.result("get_dashboard", { uid: "checkout", full: true })).panels[0].gridPos).toBeDefined();
  expect(await grafana.error("get_dashboard", { uid: "gone" })).toMatchObject({
    fault: "caller",
    details: { upstream_status: 404 },
  });
  expect(await grafana.error("get_dashboard", { uid: "../../admin/settings" })).toMatchObject({
    code: "INVALID_ARGUMENTS",
  });
});

test("data sources are listed without their settings, and only those that can't write are queried", async () => {
  expect((await grafana.result("list_data_sources")).data_sources).toEqual([
    { uid: "metrics", name: "metrics", type: "prometheus", is_default: true, can_query: true },
    { uid: "logs", name: "logs", type: "loki", is_default: false, can_query: true },
    { uid: "orders", name: "orders", type: "grafana-postgresql-datasource", is_default: false, can_query: false },
  ]);
  expect(await grafana.error("query_data_source", { uid: "orders", query: "DELETE FROM orders" })).toMatchObject({
    code: "INVALID_ARGUMENTS",
  });
  expect(server.requests.filter(({ method }) => method !== "GET")).toEqual([]);

  const window = { start: "2026-05-01T11:00:00Z", end: "2026-05-01T12:00:00Z" };
  expect((await grafana.result("query_data_source", { uid: "metrics", query: "up", ...window })).frames).toEqual([
    {
      columns: [{ name: "Time" }, { name: "Value", labels: { job: "api" } }],
      rows: [
        ["2026-05-01T11:00:00.000Z", 1],
        ["2026-05-01T12:00:00.000Z", "NaN"],
      ],
    },
  ]);
  const cut = await grafana.answer("query_data_source", { uid: "logs", query: '{app="web"}', max_rows: 1 });
  expect([cut.result.frames[0].rows.length, cut.truncation.reason]).toEqual([1, "row_cap"]);
  expect(JSON.parse(lastRequest()?.body ?? "").queries).toMatchObject([
    { expr: '{app="web"}', maxLines: 2, datasource: { uid: "logs" } },
  ]);
  const broken = await grafana.error("query_data_source", { uid: "metrics", query: "sum(" });
  expect(broken).toMatchObject({ fault: "caller", message: expect.stringContaining("parse error") });
});

test("alerts, their rules and annotations are listed", async () => {
  expect((await grafana.result("list_alerts")).alerts.map(({ state }: { state: string }) => state)).toEqual([
    "Alerting",
    "Pending",
  ]);
  expect((await grafana.result("list_alerts", { state: "normal" })).alerts).toMatchObject([
    { state: "Normal (NoData)" },
  ]);
  expect((await grafana.result("list_alert_rules", { state: "firing" })).rules).toMatchObject([
    { name: "High errors", file: "Shop" },
  ]);
  expect(
    (await grafana.result("list_annotations", { start: 1777633200, end: 1777636800, tags: ["deploy"] })).annotations,
  ).toEqual([{ id: 1, time: "2026-05-01T11:30:00.000Z", text: "Deployed 1.4", tags: ["deploy"] }]);
  expect(lastRequest()?.url).toBe("/api/annotations?from=1777633200000&to=1777636800000&tags=deploy&limit=101");
});

test("no tool is left uncalled", async () => expect(await grafana.uncalledTools()).toEqual([]));
