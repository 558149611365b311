import type { Json, JsonObject } from "@/server/platform/json";
import type { Bounds } from "../connector";
import { answer, listed } from "../support/rows";
import { pageSize, type Cluster, type Resource, type Selection } from "./cluster";

interface Table {
  columnDefinitions?: { name: string }[];
  rows?: { cells: Json[]; object?: { metadata?: { namespace?: string } } }[];
}

export type Row = Partial<JsonObject>;

const asTable = "application/json;as=Table;v=v1;g=meta.k8s.io";

/** The rows of `kubectl get -o wide`, which the server makes. So a list of Secrets never fetches their data. */
export async function listRows(
  cluster: Cluster,
  resource: Resource,
  selection: Selection,
  bounds: Bounds,
  keep?: (row: Row) => boolean,
) {
  const rows: Row[] = [];
  const limit = keep ? pageSize : Math.min(pageSize, bounds.maxRows + 1);
  for await (const { page } of cluster.pages<Table>(bounds.deadline, resource, selection, limit, asTable)) {
    if (!page.columnDefinitions) throw cluster.api.wrongAddress("did not answer with a table, as Kubernetes does");
    const columns = page.columnDefinitions.map(({ name }) =>
      name.toLowerCase().replace(/\(s\)/, "s").replace(/\W+/g, "_"),
    );
    for (const { cells, object } of page.rows ?? []) {
      const filled = columns
        .map((column, index) => [column, cells[index]] as const)
        .filter(([, cell]) => cell !== "<none>");
      const row = { namespace: object?.metadata?.namespace, ...Object.fromEntries(filled) };
      if (!keep || keep(row)) rows.push(row);
    }
    if (rows.length > bounds.maxRows) break;
  }
  return listed(resource.plural, rows, bounds);
}

export interface StoredObject {
  apiVersion?: string;
  kind?: string;
  metadata?: { annotations?: Record<string, string> };
  type?: string;
  data?: object;
}

/** Without the bookkeeping that repeats the object. */
export function showObject(resource: Resource, object: StoredObject) {
  const metadata = { ...object.metadata, managedFields: undefined };
  if (object.kind !== "Secret" && resource.plural !== "secrets") {
    const annotations = metadata.annotations && {
      ...metadata.annotations,
      "kubectl.kubernetes.io/last-applied-configuration": undefined,
    };
    return answer({ ...object, metadata: { ...metadata, annotations } });
  }
  // Deployment tools keep copies of a Secret in its annotations.
  const { apiVersion, kind, type, data = {} } = object;
  const note = "Toolgate never shows a Secret's values or annotations.";
  return answer({
    apiVersion,
    kind,
    metadata: { ...metadata, annotations: undefined },
    type,
    keys: Object.keys(data),
    note,
  });
}

interface StoredEvent {
  metadata: { namespace?: string; creationTimestamp: string };
  involvedObject: { kind?: string; name?: string };
  type?: string;
  reason?: string;
  message?: string;
  count?: number;
  lastTimestamp?: string | null;
  eventTime?: string | null;
  series?: { count: number; lastObservedTime: string };
}

const maxEventsRead = 10_000;

/** The server lists events by name, so all are read to find the newest. */
export async function listEvents(cluster: Cluster, selection: Selection, bounds: Bounds) {
  const events = { group: "", version: "v1", plural: "events" };
  const rows = [];
  let isPartial = false;
  for await (const { page, hasMore } of cluster.pages<{ items: StoredEvent[] }>(
    bounds.deadline,
    events,
    selection,
    pageSize,
  )) {
    for (const { metadata, involvedObject, type, reason, message, count, series, ...times } of page.items)
      rows.push({
        last_seen: series?.lastObservedTime ?? times.lastTimestamp ?? times.eventTime ?? metadata.creationTimestamp,
        ...{ type, reason, namespace: metadata.namespace },
        object: `${involvedObject.kind ?? ""}/${involvedObject.name ?? ""}`,
        count: series?.count ?? count,
        message,
      });
    isPartial = hasMore;
    if (rows.length >= maxEventsRead) break;
  }
  rows.sort((a, b) => Date.parse(b.last_seen) - Date.parse(a.last_seen));
  const output = listed("events", rows, bounds);
  const hint = `Only ${rows.length} events were read, so newer ones may be missing. Give a namespace, name or type.`;
  return isPartial ? { ...output, cut: { rowCount: bounds.maxRows, hint } } : output;
}
