import { z } from "zod";
import type { Bounds } from "../connector";
import { contains, listed } from "../support/rows";

// Prometheus's API for alerts and rules, which Grafana answers too.

type Labels = Partial<Record<string, string>>;

export interface Alert {
  labels?: Labels;
  annotations?: Labels;
  state: string;
  activeAt?: string;
  value?: string;
}

interface Rule {
  uid?: string;
  name: string;
  type: string;
  query: string;
  state?: string;
  duration?: number;
  health: string;
  lastError?: string;
  lastEvaluation?: string;
  labels?: Labels;
  annotations?: Labels;
}

export interface RuleGroup {
  name: string;
  file: string;
  rules?: Rule[] | null;
}

export const nameFilter = z.string().trim().max(200).optional().describe("Only those whose name contains this.");

/** Grafana adds a reason, as in "Normal (NoData)". */
const stateOf = ({ state }: Alert) => state.toLowerCase().replace(/ .*/, "");
const urgency = (alert: Alert) => ["pending", "alerting", "firing"].indexOf(stateOf(alert));

export function listAlerts(alerts: Alert[], filter: { state?: string; name?: string }, bounds: Bounds) {
  const rows = alerts
    .filter((alert) => (filter.state ? stateOf(alert) === filter.state : stateOf(alert) !== "normal"))
    .filter(({ labels }) => contains(labels?.alertname, filter.name))
    .sort((a, b) => urgency(b) - urgency(a))
    .map(({ labels: { alertname, ...labels } = {}, annotations, state, activeAt, value }) => ({
      name: alertname,
      state,
      active_at: activeAt,
      value,
      labels,
      annotations,
    }));
  return listed("alerts", rows, bounds, { total: rows.length });
}

export function listRules(groups: RuleGroup[], filter: { state?: string; name?: string }, bounds: Bounds) {
  const rows = groups.flatMap((group) =>
    (group.rules ?? [])
      .filter(({ name, state }) => contains(name, filter.name) && (!filter.state || state === filter.state))
      .map(({ uid, name, type, state, query, duration, health, lastError, lastEvaluation, labels, annotations }) => ({
        ...{ uid, name, type, group: group.name, file: group.file, state, query, for_seconds: duration, health },
        ...{ last_error: lastError || undefined, last_evaluation: lastEvaluation, labels, annotations },
      })),
  );
  return listed("rules", rows, bounds, { total: rows.length });
}
