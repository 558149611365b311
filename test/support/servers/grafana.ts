import { startLocalServer } from "../local-server";

// No Grafana can be installed. This answers in the shapes of its documented HTTP API.

const token = "grafana-stand-in-token";
const dataSources = Object.entries({
  metrics: "prometheus",
  logs: "loki",
  orders: "grafana-postgresql-datasource",
}).map(([uid, type], index) => ({
  ...{ uid, name: uid, type, isDefault: index === 0 },
  ...{ url: "http://user:in-the-address@source.example", jsonData: { httpHeaderName1: "X-Key" } },
}));
const hit = (uid: string) => ({
  uid,
  title: uid,
  type: "dash-db",
  tags: ["prod"],
  folderTitle: "Shop",
  url: `/d/${uid}`,
});
const alert = (state: string) => ({
  labels: { alertname: "High errors" },
  annotations: {},
  state,
  activeAt: null,
  value: "",
});
const rule = (name: string, state: string) => ({ name, state, query: "up", type: "alerting", health: "ok" });
const annotated = Date.parse("2026-05-01T11:30:00Z");

const answers: Partial<Record<string, unknown>> = {
  "/api/search": [hit("checkout"), hit("queues")],
  "/api/dashboards/uid/checkout": {
    meta: { url: "/d/checkout", folderTitle: "Shop" },
    dashboard: {
      ...{ uid: "checkout", title: "Checkout" },
      templating: { list: [{ name: "job", type: "query", current: { value: "api" } }] },
      panels: [
        { id: 1, title: "Errors", gridPos: { x: 0, y: 0 }, targets: [{ refId: "A", expr: "rate(errors_total[5m])" }] },
        { id: 2, type: "row", collapsed: true, panels: [{ id: 3, title: "In a closed row" }] },
      ],
    },
  },
  "/api/datasources": dataSources,
  ...Object.fromEntries(dataSources.map((source) => [`/api/datasources/uid/${source.uid}`, source])),
  "/api/prometheus/grafana/api/v1/alerts": {
    status: "success",
    data: { alerts: ["Normal (NoData)", "Pending", "Alerting"].map(alert) },
  },
  "/api/prometheus/grafana/api/v1/rules": {
    status: "success",
    data: { groups: [{ name: "1m", file: "Shop", rules: [rule("High errors", "firing"), rule("Slow", "inactive")] }] },
  },
  "/api/annotations": [
    {
      id: 1,
      alertId: 0,
      panelId: 0,
      newState: "",
      time: annotated,
      timeEnd: annotated,
      text: "Deployed 1.4",
      tags: ["deploy"],
    },
  ],
};

function query(body: string): [number, unknown] {
  const { from, to, queries } = JSON.parse(body);
  if (queries[0].expr === "sum(") return [400, { results: { A: { error: "bad_data: parse error", status: 400 } } }];
  const fields = [
    { name: "Time", type: "time" },
    { name: "Value", type: "number", labels: { job: "api" } },
  ];
  const data = {
    values: [
      [Number(from), Number(to)],
      [1, null],
    ],
    entities: [null, { NaN: [1] }],
  };
  return [200, { results: { A: { status: 200, frames: [{ schema: { refId: "A", fields }, data }] } } }];
}

export async function startGrafanaStandIn() {
  const server = await startLocalServer(({ url, headers, body }, response) => {
    const [path = ""] = url.split("?");
    const send = (status: number, answer: unknown) => response.writeHead(status).end(JSON.stringify(answer));
    if (!path.startsWith("/api/")) return response.writeHead(302, { location: "/login" }).end();
    if (path === "/api/health") return send(200, { database: "ok", version: "11.6.0" });
    if (headers.authorization !== `Bearer ${token}`) return send(401, { message: "Unauthorized" });
    if (path === "/api/ds/query") return send(...query(body));
    return answers[path] ? send(200, answers[path]) : send(404, { message: "Not found" });
  });
  return { ...server, token };
}
