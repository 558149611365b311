import { afterAll, expect, test } from "vitest";
import { connectorScene } from "@/test/support/connected-system";
import { startScene } from "@/test/support/scene";
import { makeCertificate } from "@/test/support/servers/certificate";
import { startKubeletStandIn, startKubernetes } from "@/test/support/servers/kubernetes";

const certificate = await makeCertificate();
const [scene, server, kubelet] = await Promise.all([
  startScene(),
  startKubernetes(certificate),
  startKubeletStandIn(certificate, 300),
]);
afterAll(() => Promise.all([server.stop(), kubelet.stop()]));
const { connect, refusalOf } = await connectorScene(scene, "kubernetes");
const signedInWith = (token: string) => ({
  url: server.url,
  ca_certificate: certificate.cert,
  auth: { type: "bearer", token },
});
const cluster = await connect(signedInWith(server.tokens.admin));

const { send } = server;
const [core, apps] = ["/api/v1/namespaces/shop", "/apis/apps/v1/namespaces/shop"];
const namespace = "shop";
const labels = { app: "web" };
const containers = [{ name: "app", image: "web:1.4" }];
const workload = {
  metadata: { name: "web" },
  spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } },
};
const namesOf = (rows: { name: string }[]) => rows.map(({ name }) => name);

await send("POST /api/v1/namespaces", { metadata: { name: namespace } });
await send("POST /api/v1/nodes", {
  metadata: { name: "node-1" },
  status: {
    addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
    daemonEndpoints: { kubeletEndpoint: { Port: kubelet.port } },
  },
});
await send(`POST ${apps}/deployments`, workload);
await send(`POST ${core}/services`, {
  metadata: { name: "web" },
  spec: { clusterIP: "None", selector: labels, ports: [{ port: 80 }] },
});
for (const [name, ready, state] of [
  ["web-1", true, { running: {} }],
  ["web-2", false, { waiting: { reason: "CrashLoopBackOff" } }],
] as const) {
  await send(`POST ${core}/pods`, { metadata: { name, labels }, spec: { containers, nodeName: "node-1" } });
  const containerStatuses = [{ ...containers[0], ready, state, restartCount: ready ? 0 : 7 }];
  await send(`PATCH ${core}/pods/${name}/status`, { status: { phase: "Running", containerStatuses } });
}

test("pods, deployments, services and nodes are listed in compact rows", async () => {
  expect(namesOf((await cluster.result("list_pods", { label_selector: "app=web" })).pods)).toEqual(["web-1", "web-2"]);
  expect((await cluster.result("list_pods", { namespace, problems_only: true })).pods).toEqual([
    {
      namespace,
      name: "web-2",
      ready: "0/1",
      status: "CrashLoopBackOff",
      restarts: "7",
      age: expect.any(String),
      node: "node-1",
    },
  ]);
  expect((await cluster.answer("list_pods", { max_rows: 1 })).truncation.reason).toBe("row_cap");
  expect((await cluster.answer("list_pods", { max_rows: 2 })).truncation).toBeUndefined();
  expect((await cluster.result("list_deployments")).deployments).toMatchObject([
    { name: "web", ready: "0/1", images: "web:1.4" },
  ]);
  expect((await cluster.result("list_services", { namespace })).services).toMatchObject([
    { name: "web", ports: "80/TCP" },
  ]);
  expect((await cluster.result("list_nodes")).nodes).toMatchObject([{ name: "node-1", internal_ip: "127.0.0.1" }]);
  expect(await cluster.error("list_pods", { label_selector: "app in (" })).toMatchObject({ fault: "caller" });
});

test("events come newest first, across the server's pages", async () => {
  const event = (index: number) => ({
    metadata: { name: `event-${String(index).padStart(3, "0")}` },
    involvedObject: { kind: "Pod", namespace, name: index === 7 ? "web-2" : "web-1" },
    type: index === 7 ? "Warning" : "Normal",
    message: `number ${index}`,
    lastTimestamp: new Date(Date.UTC(2026, 4, 1, 12, 0, index)).toISOString(),
  });
  for (let first = 0; first < 520; first += 40)
    await Promise.all(Array.from({ length: 40 }, (_, index) => send(`POST ${core}/events`, event(first + index))));
  const newest = await cluster.answer("list_events", { namespace, max_rows: 1 });
  expect(newest).toMatchObject({ result: { events: [{ message: "number 519" }] }, truncation: { reason: "row_cap" } });
  expect((await cluster.result("list_events", { name: "web-2", type: "Warning" })).events).toMatchObject([
    { object: "Pod/web-2" },
  ]);
  expect((await cluster.result("list_resources", { resource: "ev", namespace, max_rows: 600 })).events).toHaveLength(
    520,
  );
});

test("any resource is read by any of its names, one defined later too", async () => {
  expect(await cluster.result("get_resource", { resource: "Pod", name: "web-1", namespace })).toMatchObject({
    spec: { containers },
  });
  expect((await cluster.result("get_resource", { resource: "no", name: "node-1" })).metadata).not.toHaveProperty(
    "managedFields",
  );
  expect(await cluster.result("get_resource", { resource: "clusterrole", name: "system:discovery" })).toHaveProperty(
    "rules",
  );
  expect((await cluster.error("list_resources", { resource: "ingreses" })).message).toContain("`ingresses`");

  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  await send("POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
    metadata: { name: "queues.example.com" },
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { plural: "queues", kind: "Queue" },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  });
  // Its group prefers v1, which doesn't have it.
  await send("POST /apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
    metadata: { name: "routes.example.com" },
    spec: {
      ...{ group: "example.com", scope: "Cluster", names: { plural: "routes", kind: "Route" } },
      versions: [{ name: "v1alpha1", served: true, storage: true, schema }],
    },
  });
  const listTypes = async () => (await cluster.result("list_resource_types")).types;
  await expect.poll(listTypes, { timeout: 20_000, interval: 300 }).toEqual(
    expect.arrayContaining([
      { resource: "queues.example.com", kind: "Queue", namespaced: true },
      { resource: "routes.example.com", kind: "Route", namespaced: false },
    ]),
  );
  expect((await listTypes()).filter(({ kind }: { kind: string }) => kind === "HorizontalPodAutoscaler")).toHaveLength(
    1,
  );
  expect(await cluster.result("list_resources", { resource: "route" })).toEqual({ routes: [] });
  await send("POST /apis/example.com/v1/namespaces/shop/queues", {
    apiVersion: "example.com/v1",
    kind: "Queue",
    metadata: { name: "mail" },
    depth: 3,
  });
  expect(
    await cluster.result("get_resource", { resource: "queues.example.com", name: "mail", namespace }),
  ).toMatchObject({ depth: 3 });
});

test("no road leads to a Secret's data, or out of a path", async () => {
  const value = "plain words";
  const annotations = { "kubectl.kubernetes.io/last-applied-configuration": value, "kapp.k14s.io/original": value };
  await send(`POST ${core}/secrets`, { metadata: { name: "db", annotations }, stringData: { motto: value } });
  const read = await cluster.result("get_resource", { resource: "SECRET", name: "db", namespace });
  const listed = await cluster.result("list_resources", { resource: "secrets" });
  expect([read.keys, namesOf(listed.secrets)]).toEqual([["motto"], ["db"]]);
  for (const spelling of [value, btoa(value)]) expect(JSON.stringify([read, listed])).not.toContain(spelling);

  for (const args of [
    { name: "../secrets/db" },
    { name: ".." },
    { name: "web-1/log" },
    { name: "a%2Fb" },
    { namespace: "shop/secrets" },
    { resource: "pods/exec" },
  ])
    expect(await cluster.error("get_resource", { resource: "pods", name: "web-1", namespace, ...args })).toMatchObject({
      code: "INVALID_ARGUMENTS",
    });
});

test("a password among a pod's variables is masked, and its copy in an annotation is left out", async () => {
  const env = [
    { name: "DB_PASSWORD", value: "plain-words" },
    { name: "DATABASE_URL", value: "postgresql://shop:other-words@db/shop" },
    { name: "LOG_LEVEL", value: "debug" },
  ];
  const spec = { containers: [{ ...containers[0], env }] };
  const copy = JSON.stringify({ spec });
  const annotations = { "kubectl.kubernetes.io/last-applied-configuration": copy, "kapp.k14s.io/original": copy };
  await send(`POST ${core}/podtemplates`, { metadata: { name: "job", annotations }, template: { spec } });
  const read = JSON.stringify(
    await cluster.result("get_resource", { resource: "podtemplates", name: "job", namespace }),
  );
  expect(read).toContain("debug");
  expect(read).not.toMatch(/-words|last-applied/);
});

test("a pod's log is read from its end", async () => {
  const pod = { name: "web-2", namespace };
  const usual = await cluster.result("get_pod_logs", pod);
  expect([usual.lines.length, usual.lines.at(-1), usual.has_older]).toEqual([200, "line 300", true]);
  expect(
    await cluster.result("get_pod_logs", { ...pod, tail_lines: 5000, previous: true, since_seconds: 60 }),
  ).toMatchObject({ has_older: false });
  expect(kubelet.asked.at(-1)?.pathname).toBe("/containerLogs/shop/web-2/app");
  expect(Object.fromEntries(kubelet.asked.at(-1)?.searchParams ?? [])).toMatchObject({
    previous: "true",
    sinceSeconds: "60",
    limitBytes: "8388608",
  });
  expect(await cluster.error("get_pod_logs", { ...pod, tail_lines: 5001 })).toMatchObject({
    code: "INVALID_ARGUMENTS",
  });
  expect(await cluster.error("get_pod_logs", { ...pod, container: "other" })).toMatchObject({ fault: "caller" });

  const capped = await connect({ ...signedInWith(server.tokens.admin), access_policy: { max_rows: 2 } });
  expect(await capped.answer("get_pod_logs", pod)).toMatchObject({
    result: { lines: ["line 299", "line 300"] },
    truncation: { reason: "row_cap" },
  });
});

test("a deployment is scaled and restarted, and its rollout followed", async () => {
  const web = { name: "web", namespace };
  const stateAfter = async (status: object) => {
    const { metadata } = await send(`GET ${apps}/deployments/web`);
    await send(`PATCH ${apps}/deployments/web/status`, {
      status: { observedGeneration: metadata.generation, ...status },
    });
    return (await cluster.result("rollout_status", web)).state;
  };
  expect(await cluster.write("scale_deployment", { ...web, replicas: 3 })).toEqual({
    ...web,
    replicas: 3,
    previous_replicas: 1,
  });
  expect(await stateAfter({ replicas: 3, updatedReplicas: 3, readyReplicas: 2, availableReplicas: 2 })).toBe(
    "progressing",
  );
  expect(await stateAfter({ readyReplicas: 3, availableReplicas: 3 })).toBe("complete");

  const { restarted_at } = await cluster.write("restart_rollout", web);
  const { template } = (await send(`GET ${apps}/deployments/web`)).spec;
  expect(template.metadata).toMatchObject({
    labels,
    annotations: { "kubectl.kubernetes.io/restartedAt": restarted_at },
  });
  expect((await cluster.result("rollout_status", web)).state).toBe("progressing");
  expect(
    await stateAfter({ conditions: [{ type: "Progressing", status: "False", reason: "ProgressDeadlineExceeded" }] }),
  ).toBe("failed");
  expect(await cluster.write("scale_deployment", { ...web, replicas: 0 })).toMatchObject({ replicas: 0 });

  await send(`POST ${apps}/daemonsets`, workload);
  await cluster.write("restart_rollout", { ...web, kind: "daemonset" });
  expect(await cluster.result("rollout_status", { ...web, kind: "daemonset" })).toMatchObject({
    state: "progressing",
    images: ["web:1.4"],
  });
});

test("a missing, wrong or powerless token and an unknown authority are told apart", async () => {
  expect(await cluster.result("test_connection")).toMatchObject({
    connected_as: "admin",
    version: expect.stringMatching(/^v1\./),
  });
  expect(await refusalOf({ url: server.url, ca_certificate: certificate.cert })).toMatchObject({
    code: "AUTH_REQUIRED",
  });
  expect(await refusalOf(signedInWith("another-token"))).toMatchObject({ code: "AUTH_EXPIRED" });
  expect((await refusalOf({ ...signedInWith(server.tokens.admin), ca_certificate: undefined })).message).toContain(
    "certificate",
  );
  const powerless = await connect(signedInWith(server.tokens.nobody));
  expect(await powerless.error("list_pods")).toMatchObject({
    fault: "caller",
    message: expect.stringContaining("cannot list resource"),
  });
});

test("no tool is left uncalled", async () => expect(await cluster.uncalledTools()).toEqual([]));
