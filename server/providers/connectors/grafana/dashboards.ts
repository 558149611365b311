import type { Json, JsonObject } from "@/server/platform/json";

interface Panel {
  id?: number;
  title?: string;
  type?: string;
  datasource?: Json;
  targets?: JsonObject[];
  /** Of a collapsed row. */
  panels?: Panel[];
}

export interface StoredDashboard {
  meta: { url?: string; folderTitle?: string; updated?: string };
  dashboard: {
    uid: string;
    title: string;
    tags?: string[];
    time?: Json;
    templating?: { list?: { name: string; type: string; query?: Json; current?: { value?: Json } }[] };
    panels?: Panel[];
    /** Where dashboards from before Grafana 5 keep their panels. */
    rows?: Panel[];
  };
}

const showPanels = (panels: Panel[] = []): object[] =>
  panels.flatMap(({ id, title, type, datasource, targets, panels: inner }) =>
    inner || type === "row"
      ? showPanels(inner)
      : { id, title, type, data_source: datasource, queries: targets?.map(showQuery) },
  );

function showQuery(target: JsonObject) {
  const query = target.expr ?? target.target ?? target.rawSql ?? target.query ?? target.expression;
  return query === undefined ? target : { query, data_source: target.datasource };
}

/** What a dashboard asks, without how it is drawn. */
export const summarize = ({ meta, dashboard }: StoredDashboard) => ({
  uid: dashboard.uid,
  title: dashboard.title,
  folder: meta.folderTitle,
  url: meta.url,
  updated: meta.updated,
  tags: dashboard.tags,
  time: dashboard.time,
  variables: dashboard.templating?.list?.map(({ name, type, query, current }) => ({
    name,
    type,
    query,
    value: current?.value,
  })),
  panels: showPanels(dashboard.panels ?? dashboard.rows),
});
