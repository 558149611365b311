import type { V1DaemonSet, V1Deployment, V1StatefulSet } from "@kubernetes/client-node";

export type Workload = V1Deployment & V1StatefulSet & V1DaemonSet;
export type WorkloadKind = "deployment" | "statefulset" | "daemonset";

function replicasOf(kind: WorkloadKind, { spec, status }: Workload) {
  if (kind === "daemonset") {
    const { desiredNumberScheduled: desired = 0, updatedNumberScheduled: updated = 0 } = status ?? {};
    const { currentNumberScheduled: current = 0, numberAvailable: available = 0 } = status ?? {};
    return { desired, current, updated, available };
  }
  const { replicas: current = 0, updatedReplicas: updated = 0, availableReplicas: available = 0 } = status ?? {};
  return { desired: spec?.replicas ?? 1, current, updated, available };
}

function stateOf(kind: WorkloadKind, workload: Workload): [state: string, message: string] {
  const { metadata, spec, status } = workload;
  const { desired, current, updated, available } = replicasOf(kind, workload);
  // A StatefulSet's partition keeps that many pods as they are.
  const toUpdate = desired - (spec?.updateStrategy?.rollingUpdate?.partition ?? 0);
  const stalled = status?.conditions?.find(({ reason }) => reason === "ProgressDeadlineExceeded");
  if (spec?.paused) return ["paused", "The rollout is paused."];
  if ((status?.observedGeneration ?? 0) < (metadata?.generation ?? 0))
    return ["progressing", "The controller has not yet seen the latest change."];
  if (stalled) return ["failed", stalled.message ?? "It exceeded its progress deadline."];
  if (updated < toUpdate) return ["progressing", `${updated} of ${toUpdate} pods are updated.`];
  if (current > desired) return ["progressing", `${current - desired} old pods have yet to end.`];
  if (available < desired) return ["progressing", `${available} of ${desired} pods are available.`];
  return ["complete", "The rollout is complete."];
}

export function rolloutOf(kind: WorkloadKind, workload: Workload) {
  const [state, message] = stateOf(kind, workload);
  return {
    state,
    message,
    replicas: replicasOf(kind, workload),
    revision: workload.metadata?.annotations?.["deployment.kubernetes.io/revision"] ?? workload.status?.updateRevision,
    images: workload.spec?.template.spec?.containers.map(({ image }) => image),
    conditions: workload.status?.conditions?.map(({ type, status, reason, message }) => ({
      type,
      status,
      reason,
      message,
    })),
  };
}
