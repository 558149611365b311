import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { toCsv } from "@/server/platform/csv";
import { letCallsFinish } from "@/server/platform/pacing";
import { gatewayService } from "../../catalog/logged-services";
import { Download, downloadOutput } from "../../operations/files";
import { defineOperation, reads } from "../../operations/operation";
import { CallTrace } from "../call-trace";
import { logFilters } from "../log-filters";
import { describeRecords, type LogRow } from "../log-row";
import { matchingRecords } from "../search-tool-logs";

const flatten = (row: LogRow) => ({ ...row, ...row.execution.result_metadata, billing_reason: row.billing.reason });

const csvColumns = [
  ...["log_id", "timestamp", "tool_name", "service", "effect", "status", "refused", "duration_ms"],
  ...["error_code", "error_type", "fault", "upstream_status", "rule", "blocked_by", "approver_id", "approver_name"],
  ...["user_id", "user_name", "key_id", "key_name", "channel", "client", "source_address"],
  ...["connection_id", "session_id", "billable", "billing_reason"],
  ...["argument_count", "input_bytes", "output_bytes", "output_type", "item_count", "truncated"],
  "workflow_execution_id",
] as const satisfies (keyof ReturnType<typeof flatten>)[];

const formats = {
  csv: {
    mediaType: "text/csv",
    head: toCsv([], csvColumns),
    write: (rows: LogRow[]) => toCsv(rows.map(flatten), csvColumns, false),
  },
  jsonl: {
    mediaType: "application/jsonl",
    head: "",
    write: (rows: LogRow[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join(""),
  },
};

export const exportToolLogs = defineOperation({
  name: "export_tool_logs",
  description: "Download every call that search_tool_logs would list, newest first, as CSV or JSON Lines. No payloads.",
  route: "GET /analytics/logs/export",
  input: logFilters.extend({ format: z.enum(["csv", "jsonl"]).default("csv") }),
  output: downloadOutput,
  givesFile: Object.values(formats).map(({ mediaType }) => mediaType),
  scope: null,
  action: "analytics:Logs",
  feature: "analytics",
  annotations: reads,
  async run(context, input) {
    const { format, ...filters } = input;
    const pages = await matchingRecords(context, filters);
    // It takes the log out of the gateway, so it is recorded even when a person does it in the dashboard.
    const trace = new CallTrace(context, "export_tool_logs", input);
    trace.describe({ service: gatewayService, effect: "read" });
    trace.start("never");
    await trace.succeed();

    const { mediaType, head, write } = formats[format];
    // A page is read only once the reader has taken the one before.
    async function* content() {
      if (head) yield head;
      let startedMs = performance.now();
      for await (const records of pages) {
        const text = write(await describeRecords(context.rows, records, filters.scope));
        const pieceMs = performance.now() - startedMs;
        yield text;
        await giveWay(pieceMs);
        startedMs = performance.now();
      }
    }
    const fileName = `toolgate-calls-${new Date().toISOString().slice(0, 10)}.${format}`;
    return new Download(fileName, `${mediaType}; charset=utf-8`, content());
  },
});

const [busyShare, restFactor, maxRestMs] = [0.25, 9, 500];

/** An idle gateway exports at speed. A busy one keeps most of its time for calls. */
async function giveWay(pieceMs: number): Promise<void> {
  const before = performance.eventLoopUtilization();
  await letCallsFinish(pieceMs);
  const isBusy = performance.eventLoopUtilization(before).utilization > busyShare;
  if (isBusy) await sleep(Math.min(pieceMs * restFactor, maxRestMs));
}
