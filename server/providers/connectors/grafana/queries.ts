import type { Json } from "@/server/platform/json";
import type { ConnectorOutput } from "../connector";
import { answer } from "../support/rows";
import { isoTime } from "../support/times";

interface Asked {
  query: string;
  instant: boolean;
  maxLines: number;
}

const promql = ({ query, instant }: Asked) => ({ expr: query, instant, range: !instant });

/**
 * The types of data source whose language can't write. Grafana passes any statement on to a SQL data source, and
 * plugins can do anything, so the query's model is built here and never taken from the caller.
 */
export const queryModels = new Map<string, (asked: Asked) => object>([
  ["prometheus", promql],
  ["grafana-amazonprometheus-datasource", promql],
  ["loki", ({ query, instant, maxLines }) => ({ expr: query, queryType: instant ? "instant" : "range", maxLines })],
  ["graphite", ({ query }) => ({ target: query })],
]);

export interface Frame {
  schema?: { name?: string; fields?: { name?: string; type?: string; labels?: Json }[] };
  data?: {
    /** One list for each field. */
    values?: Json[][];
    /** For each field, the rows whose number JSON can't hold. They are null among the values. */
    entities?: (Partial<Record<"NaN" | "Inf" | "NegInf", number[]>> | null)[];
  };
}

function columnsOf({ schema, data }: Frame): Json[][] {
  return (schema?.fields ?? []).map(({ type }, index) => {
    const values = data?.values?.[index] ?? [];
    const { NaN: undefinedRows = [], Inf = [], NegInf = [] } = data?.entities?.[index] ?? {};
    for (const row of undefinedRows) values[row] = "NaN";
    for (const row of Inf) values[row] = "+Inf";
    for (const row of NegInf) values[row] = "-Inf";
    return type === "time" ? values.map((ms) => (typeof ms === "number" ? isoTime(ms) : ms)) : values;
  });
}

/** Grafana's frames as tables, with `maxRows` rows among them all. */
export function showFrames(frames: Frame[], maxRows: number): ConnectorOutput {
  const tables = [];
  let left = maxRows;
  for (const frame of frames) {
    const columns = columnsOf(frame);
    const length = columns[0]?.length ?? 0;
    const rows = Array.from({ length: Math.min(length, left) }, (_, row) => columns.map((column) => column[row]));
    const fields = frame.schema?.fields?.map(({ name, labels }) => ({ name, labels }));
    if (rows.length > 0) tables.push({ name: frame.schema?.name, columns: fields, rows });
    if (length > left) return { ...answer({ frames: tables }), cut: { rowCount: maxRows } };
    left -= length;
  }
  return answer({ frames: tables });
}
