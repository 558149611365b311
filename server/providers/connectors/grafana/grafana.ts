import { z } from "zod";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import type { Deadline } from "@/server/platform/outbound/exchange";
import { quoted } from "@/server/platform/text";
import { toolsFor, type Connector } from "../connector";
import { listAlerts, listRules, nameFilter, type Alert, type RuleGroup } from "../prometheus/alerting";
import { JsonApi, type ApiRequest, type Query } from "../support/json-api";
import { callersMistake, orNothing } from "../support/refusals";
import { answer, listed } from "../support/rows";
import { isoTime, readWindow, timeField, windowFields } from "../support/times";
import { summarize, type StoredDashboard } from "./dashboards";
import { queryModels, showFrames, type Frame } from "./queries";

const tool = toolsFor<JsonApi>();
const pointsInSeries = 60;

interface DataSource {
  uid: string;
  name: string;
  type: string;
  isDefault: boolean;
}

interface SearchHit {
  uid: string;
  title: string;
  folderTitle?: string;
  tags: string[];
  url: string;
}

interface Annotation {
  id: number;
  time: number;
  timeEnd?: number;
  text: string;
  tags: string[];
  dashboardUID?: string | null;
  panelId?: number;
  newState?: string;
  prevState?: string;
}

/** A user name and password may belong to several of Grafana's organizations. */
function send(api: JsonApi, deadline: Deadline, path: string, request: ApiRequest) {
  const organization = api.options.get("orgId");
  const headers = { ...request.headers, ...(organization && { "x-grafana-org-id": organization }) };
  return api.send(deadline, `/api/${path}`, { ...request, headers });
}

const get = async <Body>(api: JsonApi, deadline: Deadline, path: string, query?: Query) =>
  api.read(await send(api, deadline, path, { query })) as Body;

const uid = z
  .string()
  .trim()
  .regex(/^[\w-]{1,190}$/, "must be a uid, of letters, digits, - and _");
const tags = z.array(z.string().trim().min(1).max(200)).max(20).optional().describe("Only those with all of these.");

const tools = [
  tool({
    action: "search_dashboards",
    description: "Find Grafana dashboards by title or tag. Answers each one's uid, folder and link.",
    effect: "read",
    rows: { usual: 100, most: 1000 },
    input: z.strictObject({ query: z.string().trim().max(200).optional().describe("Part of the title."), tags }),
    async run(api, { query, tags }, bounds) {
      const search = { type: "dash-db", query, tag: tags, limit: bounds.maxRows + 1 };
      const hits = await get<SearchHit[]>(api, bounds.deadline, "search", search);
      const rows = hits.map(({ uid, title, folderTitle, tags, url }) => ({
        uid,
        title,
        folder: folderTitle,
        tags,
        url,
      }));
      return listed("dashboards", rows, bounds);
    },
  }),
  tool({
    action: "get_dashboard",
    description: "Read one Grafana dashboard: its variables, and each panel's queries and data source.",
    effect: "read",
    input: z.strictObject({
      uid: uid.describe("From search_dashboards."),
      full: z.boolean().default(false).describe("The whole JSON model, with layout and styles."),
    }),
    async run(api, { uid, full }, { deadline }) {
      const stored = await get<StoredDashboard>(api, deadline, `dashboards/uid/${uid}`);
      return answer(full ? stored.dashboard : summarize(stored));
    },
  }),
  tool({
    action: "list_data_sources",
    description: "List Grafana's data sources by uid, name and type, and which of them query_data_source can query.",
    effect: "read",
    rows: true,
    input: z.strictObject({}),
    async run(api, _args, bounds) {
      const sources = await get<DataSource[]>(api, bounds.deadline, "datasources");
      const rows = sources.map(({ uid, name, type, isDefault }) => ({
        ...{ uid, name, type },
        is_default: isDefault,
        can_query: queryModels.has(type),
      }));
      return listed("data_sources", rows, bounds);
    },
  }),
  tool({
    action: "query_data_source",
    description:
      "Query metrics or search logs through a Grafana data source: Prometheus (PromQL), Loki (LogQL) or Graphite. " +
      `A row is a log line, or one of a series' ${pointsInSeries} or so points. Write values in place of $variables.`,
    effect: "read",
    // Loki refuses to be asked for more than 5,000 lines.
    rows: { usual: 500, most: 4000 },
    input: z.strictObject({
      uid: uid.describe("From list_data_sources."),
      query: z.string().trim().min(1).max(100_000).describe("In the data source's own language."),
      ...windowFields,
      instant: z.boolean().default(false).describe("For PromQL and LogQL: only the value at `end`."),
    }),
    async run(api, args, { deadline, maxRows }) {
      const { startMs, endMs } = readWindow(args);
      const { type } = await get<DataSource>(api, deadline, `datasources/uid/${args.uid}`);
      const model = queryModels.get(type)?.({ ...args, maxLines: maxRows + 1 });
      if (!model) {
        const reason = `Toolgate can't be sure that a query to it only reads, as it can for ${quoted([...queryModels.keys()])}`;
        throw invalidArgument("uid", `is a data source of the type ${type}. ${reason}. Connect a database directly`);
      }
      const intervalMs = Math.max(1000, Math.ceil((endMs - startMs) / pointsInSeries));
      const query = {
        ...model,
        refId: "A",
        datasource: { uid: args.uid, type },
        intervalMs,
        maxDataPoints: pointsInSeries,
      };
      const body = JSON.stringify({ from: String(startMs), to: String(endMs), queries: [query] });
      const headers = { "content-type": "application/json" };
      const reply = await send(api, deadline, "ds/query", { method: "POST", headers, body });
      // A query's own failure is inside the results, under the status 400 or 207.
      const hasResults = reply.status === 400 && /^\s*\{\s*"results"/.test(reply.body.toString());
      type Results = { results?: { A?: { error?: string; status?: number; frames?: Frame[] } } };
      const { results } = api.read(hasResults ? { ...reply, status: 207 } : reply) as Results;
      const { error, status = 400, frames = [] } = results?.A ?? {};
      if (!error) return showFrames(frames, maxRows);
      // A 401 here is about the data source's credential, not this connection's.
      if (status < 500) throw callersMistake(`The data source answered: ${error}`, { upstream_status: status });
      throw api.failure({ ...reply, status }, error);
    },
  }),
  tool({
    action: "list_alert_rules",
    description: "List Grafana's alert rules, with each one's query, state and health. `file` is its folder.",
    effect: "read",
    rows: true,
    input: z.strictObject({ state: z.enum(["firing", "pending", "inactive"]).optional(), name: nameFilter }),
    async run(api, args, bounds) {
      type Rules = { data: { groups: RuleGroup[] | null } };
      const { data } = await get<Rules>(api, bounds.deadline, "prometheus/grafana/api/v1/rules", { limit_alerts: 0 });
      return listRules(data.groups ?? [], args, bounds);
    },
  }),
  tool({
    action: "list_alerts",
    description:
      "List Grafana's alerts that are firing, pending, without data or failing now, with labels and since when.",
    effect: "read",
    rows: true,
    input: z.strictObject({
      state: z
        .enum(["alerting", "pending", "nodata", "error", "normal"])
        .optional()
        .describe("The default is all but normal."),
      name: nameFilter,
    }),
    async run(api, args, bounds) {
      type Alerts = { data: { alerts: Alert[] | null } };
      const { data } = await get<Alerts>(api, bounds.deadline, "prometheus/grafana/api/v1/alerts");
      return listAlerts(data.alerts ?? [], args, bounds);
    },
  }),
  tool({
    action: "list_annotations",
    description: "List Grafana annotations, newest first: deploys, incidents, notes and changes of an alert's state.",
    effect: "read",
    rows: { usual: 100, most: 5000 },
    input: z.strictObject({
      ...windowFields,
      start: timeField.default("now-24h"),
      dashboard_uid: uid.optional(),
      tags,
      type: z.enum(["annotation", "alert"]).optional(),
    }),
    async run(api, args, bounds) {
      const { startMs, endMs } = readWindow(args);
      const filter = { dashboardUID: args.dashboard_uid, tags: args.tags, type: args.type };
      const query = { from: startMs, to: endMs, ...filter, limit: bounds.maxRows + 1 };
      const found = await get<Annotation[]>(api, bounds.deadline, "annotations", query);
      const rows = found.map(({ id, time, timeEnd, text, tags, dashboardUID, panelId, newState, prevState }) => ({
        id,
        time: isoTime(time),
        end: timeEnd && timeEnd !== time ? isoTime(timeEnd) : undefined,
        text,
        tags,
        dashboard_uid: dashboardUID || undefined,
        panel_id: panelId || undefined,
        alert_state: newState ? { from: prevState, to: newState } : undefined,
      }));
      return listed("annotations", rows, bounds);
    },
  }),
];

export const connector: Connector<JsonApi> = {
  open(site) {
    const api = new JsonApi("Grafana", site, ["orgId"]);
    if (!/^\d+$/.test(api.options.get("orgId") ?? "1")) throw invalidArgument("url", "must have a number as `orgId`");
    return api;
  },
  close: () => undefined,
  async test(api, deadline) {
    // Unlike the health check, a search needs the credential.
    const hits = await get(api, deadline, "search", { limit: 1 });
    if (!Array.isArray(hits)) throw api.wrongAddress("did not answer as Grafana does");
    const health = await get<{ version?: string }>(api, deadline, "health").catch(orNothing);
    return { version: health?.version };
  },
  tools,
};
