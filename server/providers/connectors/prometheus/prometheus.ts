import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import type { Json } from "@/server/platform/json";
import type { Deadline } from "@/server/platform/outbound/exchange";
import { toolsFor, type Bounds, type Connector } from "../connector";
import { encodeQuery, JsonApi, type Query } from "../support/json-api";
import { orNothing } from "../support/refusals";
import { answer, contains, listed, msLeft } from "../support/rows";
import { durationMs, isoTime, readWindow, timeField, timeMs, windowFields } from "../support/times";
import { listAlerts, listRules, nameFilter, type Alert, type RuleGroup } from "./alerting";

const tool = toolsFor<JsonApi>();
const usualPoints = 60;

interface Envelope<Data> {
  status?: string;
  data: Data;
  warnings?: string[];
}

interface Target {
  scrapePool: string;
  labels: Partial<Record<string, string>>;
  health: string;
  lastError: string;
  lastScrape: string;
  lastScrapeDuration: Json;
}

/** A query goes in the body, where it may be longer than an address. */
async function ask<Data>(api: JsonApi, deadline: Deadline, path: string, query: Query = {}) {
  const headers = { "content-type": "application/x-www-form-urlencoded" };
  const request = "query" in query ? { method: "POST", headers, body: encodeQuery(query) } : { query };
  const reply = await api.send(deadline, `/api/v1/${path}`, request);
  if (reply.status === 503 && /"errorType":\s*"timeout"/.test(reply.body.toString()))
    throw new ToolgateError("UPSTREAM_TIMEOUT", "Prometheus ran out of time for the query.");
  const { status, data, warnings } = api.read(reply) as Envelope<Data>;
  if (status !== "success") throw api.wrongAddress("did not answer as Prometheus does");
  // The cut is reported in its usual place.
  const others = warnings?.filter((warning) => !warning.includes("truncated due to limit"));
  return { data, warnings: others?.length ? others : undefined };
}

async function evaluate(api: JsonApi, path: string, query: Query, bounds: Bounds, more: object = {}) {
  const limits = { limit: bounds.maxRows + 1, timeout: `${msLeft(bounds.deadline)}ms` };
  type Evaluated = { resultType: string; result: Json[] };
  const { data, warnings } = await ask<Evaluated>(api, bounds.deadline, path, { ...query, ...limits });
  const head = { result_type: data.resultType, ...more, warnings };
  const hasSeries = data.resultType === "vector" || data.resultType === "matrix";
  return hasSeries ? listed("result", data.result, bounds, head) : answer({ ...head, result: data.result });
}

const promql = z.string().trim().min(1).max(100_000).describe("PromQL.");
const selector = z.string().trim().min(1).max(4000).describe('A series selector, such as up{job="api"}.');

async function lookUp(api: JsonApi, name: string, path: string, args: LookUp, bounds: Bounds) {
  const { startMs, endMs } = readWindow(args);
  const query = { "match[]": args.match, start: startMs / 1000, end: endMs / 1000, limit: bounds.maxRows + 1 };
  const { data, warnings } = await ask<Json[] | null>(api, bounds.deadline, path, query);
  return listed(name, data ?? [], bounds, { warnings });
}

const lookUpInput = z.strictObject({ match: selector.optional(), ...windowFields });
type LookUp = z.output<typeof lookUpInput>;

const stepMs = (step: string | number) =>
  /^[\d.]+$/.test(String(step)) ? Number(step) * 1000 : durationMs(String(step));

const tools = [
  tool({
    action: "query",
    description:
      "Run a PromQL instant query: the value of Prometheus metrics now, or at one time. " +
      "A row is a series. For values over time, use query_range.",
    effect: "read",
    rows: true,
    input: z.strictObject({ query: promql, time: timeField.optional() }),
    run: (api, { query, time }, bounds) =>
      evaluate(api, "query", { query, time: time === undefined ? undefined : timeMs(time) / 1000 }, bounds),
  }),
  tool({
    action: "query_range",
    description:
      "Run a PromQL range query: Prometheus metrics over time, such as an error rate, latency or CPU use " +
      "in the last hour. A row is a series of [Unix time, value] points.",
    effect: "read",
    rows: { usual: 50, most: 5000 },
    input: z.strictObject({
      query: promql,
      ...windowFields,
      step: z
        .union([z.string().trim().max(50), z.number()])
        .refine((step) => stepMs(step) >= 1, "must be seconds, or a duration such as 30s or 5m")
        .optional()
        .describe(`Between points, such as 30s or 5m. The default gives about ${usualPoints} points.`),
    }),
    run(api, args, bounds) {
      const { startMs, endMs } = readWindow(args);
      const step = args.step ? stepMs(args.step) / 1000 : Math.ceil((endMs - startMs) / 1000 / usualPoints) || 1;
      const query = { query: args.query, start: startMs / 1000, end: endMs / 1000, step };
      const used = { start: isoTime(startMs), end: isoTime(endMs), step_seconds: step };
      return evaluate(api, "query_range", query, bounds, used);
    },
  }),
  tool({
    action: "list_series",
    description: "List the Prometheus time series that match a selector, by their labels and without values.",
    effect: "read",
    rows: true,
    input: lookUpInput.extend({ match: selector }),
    run: (api, args, bounds) => lookUp(api, "series", "series", args, bounds),
  }),
  tool({
    action: "list_labels",
    description: "List the label names in Prometheus, or those of the series that match a selector.",
    effect: "read",
    rows: true,
    input: lookUpInput,
    run: (api, args, bounds) => lookUp(api, "labels", "labels", args, bounds),
  }),
  tool({
    action: "list_label_values",
    description:
      "List the values of one Prometheus label, such as every job, instance or namespace. " +
      "The label __name__ lists metric names.",
    effect: "read",
    rows: true,
    input: lookUpInput.extend({
      label: z
        .string()
        .trim()
        .regex(/^\w[\w.-]{0,199}$/, "must be a label's name"),
    }),
    run: (api, args, bounds) => lookUp(api, "values", `label/${args.label}/values`, args, bounds),
  }),
  tool({
    action: "list_targets",
    description: "List Prometheus scrape targets and their health, those that are down first, with the last error.",
    effect: "read",
    rows: true,
    input: z.strictObject({
      job: nameFilter.describe("Only jobs whose name contains this."),
      health: z.enum(["up", "down", "unknown"]).optional(),
    }),
    async run(api, args, bounds) {
      const { data } = await ask<{ activeTargets: Target[] }>(api, bounds.deadline, "targets", { state: "active" });
      const rows = data.activeTargets
        .filter(({ labels, health }) => contains(labels.job, args.job) && (!args.health || health === args.health))
        .sort((a, b) => Number(a.health === "up") - Number(b.health === "up"))
        .map(({ labels: { job, instance, ...labels }, ...target }) => ({
          job,
          instance,
          health: target.health,
          last_error: target.lastError || undefined,
          last_scrape: target.lastScrape,
          scrape_seconds: target.lastScrapeDuration,
          labels,
        }));
      return listed("targets", rows, bounds, { total: rows.length });
    },
  }),
  tool({
    action: "list_alerts",
    description: "List the Prometheus alerts that are firing or pending now, with their labels and since when.",
    effect: "read",
    rows: true,
    input: z.strictObject({ state: z.enum(["firing", "pending"]).optional(), name: nameFilter }),
    async run(api, args, bounds) {
      return listAlerts((await ask<{ alerts: Alert[] }>(api, bounds.deadline, "alerts")).data.alerts, args, bounds);
    },
  }),
  tool({
    action: "list_rules",
    description: "List Prometheus alerting and recording rules, with each one's expression, state and health.",
    effect: "read",
    rows: true,
    input: z.strictObject({ type: z.enum(["alert", "record"]).optional(), name: nameFilter }),
    async run(api, { type, name }, bounds) {
      const { data } = await ask<{ groups: RuleGroup[] }>(api, bounds.deadline, "rules", {
        type,
        exclude_alerts: true,
      });
      return listRules(data.groups, { name }, bounds);
    },
  }),
];

export const connector: Connector<JsonApi> = {
  open: (site) => new JsonApi("Prometheus", site),
  close: () => undefined,
  async test(api, deadline) {
    await ask(api, deadline, "query", { query: "1" });
    // Some systems that speak this API have no version to tell.
    const build = await ask<{ version?: string }>(api, deadline, "status/buildinfo").catch(orNothing);
    return { version: build?.data.version };
  },
  tools,
};
