import { setTimeout as sleep } from "node:timers/promises";
import type { LogRow } from "@/server/core/analytics/log-row";
import { stringifyJson } from "@/server/platform/json";
import { limits } from "@/server/platform/limits";
import { Failure } from "../failure";
import type { Gateway } from "../gateway/gateway";
import { patiently } from "../gateway/patiently";
import { note, print } from "../output/print";
import { oneLine } from "../output/table";
import { briefly, type LogFilters } from "./log-row";

// Each look counts as a call of the plan, so a quiet log is looked at less often.
const [shortestPauseMs, longestPauseMs] = [1000, 10_000];
/** The log is in the order of starts, so a slow call arrives behind calls that are printed already. */
const lookBackMs = (limits.maxTimeoutSeconds + 60) * 1000;
const pageSize = 100;

const startOf = (row: LogRow) => Date.parse(row.timestamp);
const isOwnLook = ({ tool_name, client }: LogRow) =>
  tool_name === "search_tool_logs" && client?.startsWith("toolgate-cli/");

export async function follow(gateway: Gateway, filters: LogFilters, isJson: boolean): Promise<never> {
  const printed = new Map<string, LogRow>();
  /** Oldest first. A write that was still running comes again when it has ended. */
  function printNew(rows: LogRow[]): number {
    const fresh = rows.filter((row) => printed.get(row.log_id)?.status !== row.status).reverse();
    for (const row of fresh) printed.set(row.log_id, row);
    const shown = fresh.filter((row) => !isOwnLook(row));
    for (const row of shown) print(isJson ? stringifyJson(row) : asLine(row, filters));
    return shown.length;
  }

  const first = await gateway.run("search_tool_logs", filters);
  // The gateway's clock, which refuses a period that ends in its future.
  let [asOf, readAt] = [Date.parse(first.as_of), performance.now()];
  const oldest = first.next_cursor ? first.logs.at(-1) : undefined;
  let from = Math.max(asOf - lookBackMs, oldest ? startOf(oldest) + 1 : 0);
  note("Following the log. Each look counts as one call of the plan. Ctrl+C stops.");
  printNew(first.logs);

  let isCutOff = false;
  for (let pauseMs = shortestPauseMs; ;) {
    await sleep(pauseMs);
    for (const [id, row] of printed) if (startOf(row) < from) printed.delete(id);
    const to = asOf + Math.floor((performance.now() - readAt) * 0.99);
    try {
      const found = await readUnprinted(gateway, { ...filters, ...periodOf(from, to), limit: pageSize }, printed);
      [asOf, readAt, isCutOff] = [found.asOf, found.readAt, false];
      from = Math.max(from, to - lookBackMs);
      pauseMs = printNew(found.rows) > 0 ? shortestPauseMs : Math.min(pauseMs * 1.25, longestPauseMs);
    } catch (error) {
      if (!(error instanceof Failure) || !(error.body.error.retryable || error.code === "GATEWAY_UNREACHABLE"))
        throw error;
      if (!isCutOff) note(`${error.message} Trying again, and missing nothing.`);
      isCutOff = true;
    }
  }
}

const periodOf = (from: number, to: number) => ({
  start_time: new Date(from).toISOString(),
  end_time: new Date(to).toISOString(),
});

/** Pages only until the period's count is accounted for, so a busy log is not read again and again. */
async function readUnprinted(gateway: Gateway, filters: LogFilters, printed: Map<string, LogRow>) {
  const hasEnded = (row: LogRow | undefined) => row !== undefined && row.status !== "unknown";
  const endedCount = [...printed.values()].filter(hasEnded).length;
  const rows: LogRow[] = [];
  for (let cursor: string | undefined; ;) {
    const page = await patiently(() => gateway.run("search_tool_logs", { ...filters, cursor }));
    rows.push(...page.logs.filter(({ log_id }) => !hasEnded(printed.get(log_id))));
    if (!page.next_cursor || endedCount + rows.length >= page.total_count)
      return { rows, asOf: Date.parse(page.as_of), readAt: performance.now() };
    cursor = page.next_cursor;
  }
}

function asLine(row: LogRow, filters: LogFilters): string {
  const { time, tool, outcome, ms, member, log_id } = briefly(row, filters);
  const cells = [time, tool.padEnd(32), outcome.padEnd(9), `${ms ?? "-"} ms`.padStart(8), member ?? [], log_id];
  return oneLine(cells.flat().join("  "));
}
