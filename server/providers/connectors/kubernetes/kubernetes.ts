import type { V1Scale, V1SelfSubjectReview, VersionInfo } from "@kubernetes/client-node";
import { z } from "zod";
import { toolsFor, type Connector } from "../connector";
import { callersMistake, orNothing } from "../support/refusals";
import { answer, listed, maxGatheredBytes } from "../support/rows";
import { Cluster } from "./cluster";
import { discover, findResource, fullName } from "./discovery";
import { listEvents, listRows, showObject, type Row, type StoredObject } from "./objects";
import { rolloutOf, type Workload } from "./rollout";

const tool = toolsFor<Cluster>();
const core = (plural: string) => ({ group: "", version: "v1", plural });
const apps = (kind: string) => ({ group: "apps", version: "v1", plural: `${kind}s` });

const text = z.string().trim();
// Nothing that could leave its place in a path or a selector. Names of roles hold colons.
const name = text.regex(/^\w[\w.:@-]{0,252}$/, "must be an object's name, with no / or space");
const namespace = text.regex(/^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/, "must be a namespace's name, in lower case");
const inDefault = namespace.default("default");
const inAll = namespace.optional().describe("The default is every namespace.");
const selectors = {
  label_selector: text.max(2000).optional().describe("Such as app=web,tier!=cache."),
  field_selector: text.max(2000).optional().describe("Such as spec.nodeName=node-1."),
};
const selection = z.strictObject({ namespace: inAll, ...selectors });
const resource = text
  .regex(/^[\w.-]{1,300}$/, "must be a type's name, such as pods")
  .describe("As kubectl takes it: pod, configmaps, hpa, certificates.cert-manager.io.");
const kind = z.enum(["deployment", "statefulset", "daemonset"]).default("deployment");

function hasProblem({ status, ready }: Row): boolean {
  const isReady = typeof ready === "string" && /^(\d+)\/\1$/.test(ready);
  return status !== "Completed" && status !== "Succeeded" && !(status === "Running" && isReady);
}

const reads = [
  tool({
    action: "list_pods",
    description:
      "List Kubernetes pods with status, readiness, restarts, age and node, as to find those that crash or are pending.",
    effect: "read",
    rows: true,
    input: selection.extend({
      problems_only: z.boolean().default(false).describe("Leave out pods that are ready or have completed."),
    }),
    run: (cluster, args, bounds) =>
      listRows(cluster, core("pods"), args, bounds, args.problems_only ? hasProblem : undefined),
  }),
  tool({
    action: "list_deployments",
    description: "List Kubernetes deployments with their ready, updated and available replicas, and images.",
    effect: "read",
    rows: true,
    input: selection,
    run: (cluster, args, bounds) => listRows(cluster, apps("deployment"), args, bounds),
  }),
  tool({
    action: "list_services",
    description: "List Kubernetes Services with their type, addresses, ports and selector.",
    effect: "read",
    rows: true,
    input: selection,
    run: (cluster, args, bounds) => listRows(cluster, core("services"), args, bounds),
  }),
  tool({
    action: "list_nodes",
    description: "List the Kubernetes cluster's nodes with status, roles, version and addresses.",
    effect: "read",
    rows: true,
    input: z.strictObject(selectors),
    run: (cluster, args, bounds) => listRows(cluster, core("nodes"), args, bounds),
  }),
  tool({
    action: "list_events",
    description:
      "List Kubernetes events, newest first: why a pod failed to schedule, pull its image, start or stay healthy.",
    effect: "read",
    rows: { usual: 100, most: 5000 },
    input: z.strictObject({
      namespace: inAll,
      name: name.optional().describe("Only those about the object of this name."),
      type: z.enum(["Warning", "Normal"]).optional(),
    }),
    run(cluster, { namespace, name, type }, bounds) {
      const field_selector = [name && `involvedObject.name=${name}`, type && `type=${type}`].filter(Boolean).join();
      return listEvents(cluster, { namespace, field_selector }, bounds);
    },
  }),
  tool({
    action: "list_resources",
    description:
      "List Kubernetes resources of any type, like kubectl get: namespaces, jobs, cron jobs, ingresses, " +
      "stateful sets, config maps, volume claims, autoscalers or custom resources.",
    effect: "read",
    rows: true,
    input: z.strictObject({ resource, ...selection.shape }),
    async run(cluster, args, bounds) {
      const type = await findResource(cluster, args.resource, bounds.deadline);
      return listRows(cluster, type, { ...args, namespace: type.isNamespaced ? args.namespace : undefined }, bounds);
    },
  }),
  tool({
    action: "get_resource",
    description:
      "Describe one Kubernetes pod, deployment, node, service or other resource: its whole spec and status. " +
      "Of a Secret, only the names of its keys.",
    effect: "read",
    input: z.strictObject({ resource, name, namespace: inDefault }),
    async run(cluster, { resource, name, namespace }, { deadline }) {
      const type = await findResource(cluster, resource, deadline);
      const named = { name, namespace: type.isNamespaced ? namespace : undefined };
      return showObject(type, await cluster.get<StoredObject>(deadline, type, named));
    },
  }),
  tool({
    action: "list_resource_types",
    description:
      "List the types of resource that the Kubernetes cluster has, custom ones included, like kubectl api-resources.",
    effect: "read",
    rows: true,
    input: z.strictObject({}),
    async run(cluster, _args, bounds) {
      const { types, unavailable } = await discover(cluster, bounds.deadline);
      const rows = types.map((type) => ({ resource: fullName(type), kind: type.kind, namespaced: type.isNamespaced }));
      return listed("types", rows, bounds, unavailable.length > 0 ? { unavailable_groups: unavailable } : {});
    },
  }),
  tool({
    action: "get_pod_logs",
    description: "Read the last lines of a Kubernetes pod's log, or of its container's run before a crash.",
    effect: "read",
    input: z.strictObject({
      name: name.describe("The pod's."),
      namespace: inDefault,
      container: name.optional().describe("Needed when the pod has several."),
      tail_lines: z.int().min(1).max(5000).default(200),
      since_seconds: z.int().min(1).optional(),
      previous: z.boolean().default(false).describe("The run before the last restart."),
      timestamps: z.boolean().default(false),
    }),
    async run(cluster, args, { deadline }) {
      const { CoreV1ApiRequestFactory } = await import("@kubernetes/client-node/dist/gen/apis/CoreV1Api.js");
      const count = Math.min(args.tail_lines, cluster.policy.max_rows ?? Infinity);
      const request = new CoreV1ApiRequestFactory(cluster.configuration).readNamespacedPodLog(
        ...([args.name, args.namespace, args.container, undefined, undefined, maxGatheredBytes, undefined] as const),
        ...([args.previous, args.since_seconds, undefined, count + 1, args.timestamps] as const),
      );
      const reply = await cluster.send(deadline, request, { accept: "application/json, */*" });
      if (reply.status >= 300) throw cluster.api.failure(reply);
      const all = reply.body.length > 0 ? reply.body.toString().replace(/\n$/, "").split("\n") : [];
      const result = { has_older: all.length > count, lines: all.slice(-count) };
      const rowCount = result.lines.length;
      if (reply.body.length >= maxGatheredBytes)
        return { result, cut: { rowCount, hint: "The lines are long, and the newest are missing. Lower tail_lines." } };
      const isCapped = result.has_older && count < args.tail_lines;
      return {
        result,
        cut: isCapped ? { rowCount, hint: "The service's access policy allows no more lines." } : undefined,
      };
    },
  }),
  tool({
    action: "rollout_status",
    description:
      "Tell whether the rollout of a Kubernetes deployment, stateful set or daemon set is complete, progressing, " +
      "paused or failed. It doesn't wait.",
    effect: "read",
    input: z.strictObject({ name, namespace: inDefault, kind }),
    run: async (cluster, args, { deadline }) =>
      answer(rolloutOf(args.kind, await cluster.get<Workload>(deadline, apps(args.kind), args))),
  }),
];

const writes = [
  tool({
    action: "restart_rollout",
    description:
      "Restart the pods of a Kubernetes deployment, stateful set or daemon set by a rolling update, like " +
      "kubectl rollout restart. Follow it with rollout_status. A write: it needs confirmation.",
    effect: "write",
    input: z.strictObject({ name, namespace, kind }),
    async run(cluster, args, { deadline }) {
      const { spec } = await cluster.get<Workload>(deadline, apps(args.kind), args);
      if (spec?.paused) throw callersMistake("The deployment is paused, so nothing would restart. Resume it first.");
      if (spec?.updateStrategy?.type === "OnDelete")
        throw callersMistake("Its update strategy is OnDelete, so nothing would restart until its pods are deleted.");
      const now = new Date().toISOString();
      const change = {
        spec: { template: { metadata: { annotations: { "kubectl.kubernetes.io/restartedAt": now } } } },
      };
      await cluster.patch(deadline, apps(args.kind), args, change);
      return { result: { ...args, restarted_at: now } };
    },
  }),
  tool({
    action: "scale_deployment",
    description:
      "Scale a Kubernetes deployment up or down to a number of replicas. An autoscaler may change it again. " +
      "A write: it needs confirmation.",
    effect: "write",
    input: z.strictObject({ name, namespace, replicas: z.int32().min(0) }),
    async run(cluster, args, { deadline }) {
      const before = await cluster.get<Workload>(deadline, apps("deployment"), args);
      const change = { spec: { replicas: args.replicas } };
      const { spec } = await cluster.patch<V1Scale>(deadline, apps("deployment"), args, change, "Scale");
      return answer({ ...args, replicas: spec?.replicas ?? 0, previous_replicas: before.spec?.replicas });
    },
  }),
];

export const connector: Connector<Cluster> = {
  open: (site) => new Cluster(site),
  close: () => undefined,
  async test(cluster, deadline) {
    // Unlike the version, it needs a credential.
    const { kind } = await cluster.api.json<{ kind?: string }>(deadline, "/api");
    if (kind !== "APIVersions") throw cluster.api.wrongAddress("did not answer as Kubernetes does");
    const { gitVersion } = await cluster.api.json<VersionInfo>(deadline, "/version");
    const group = "authentication.k8s.io";
    const review = { apiVersion: `${group}/v1`, kind: "SelfSubjectReview" };
    const whoAmI = cluster.requests.createClusterCustomObject(group, "v1", "selfsubjectreviews", review);
    const self = await cluster.json<V1SelfSubjectReview>(deadline, whoAmI).catch(orNothing);
    return { version: gitVersion, connected_as: self?.status?.userInfo?.username };
  },
  tools: [...reads, ...writes],
};
