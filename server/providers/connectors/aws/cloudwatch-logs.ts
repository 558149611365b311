import { setTimeout as sleep } from "node:timers/promises";
import {
  CloudWatchLogsClient,
  DescribeLogGroupsCommand,
  DescribeLogStreamsCommand,
  FilterLogEventsCommand,
  GetQueryResultsCommand,
  StartQueryCommand,
  StopQueryCommand,
  type ResultField,
} from "@aws-sdk/client-cloudwatch-logs";
import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { deadlineIn, type Deadline } from "@/server/platform/outbound/exchange";
import { identifier, matching } from "../../builtin/support/inputs";
import { toolsFor, type Connector } from "../connector";
import { timeField, timeMs } from "../support/times";
import { clientSettings, until } from "./client-settings";
import { explainAwsError, proveKey } from "./failures";
import { cursorField, readPages, toJson } from "./pages";

const tool = toolsFor<CloudWatchLogsClient>();

const hourMs = 3_600_000;
const pollMs = 400;
const stopSeconds = 5;

const log_group = matching(/^[\w./#-]+$/, "must be a log group's name, such as /aws/lambda/orders");
const span = {
  start: timeField.optional().describe("now-15m, a Unix time, or RFC 3339. The default is an hour before `end`."),
  end: timeField.optional().describe("The default is now."),
};

function spanOf({ start, end }: { start?: string | number; end?: string | number }) {
  const now = Date.now();
  const endTime = timeMs(end ?? "now", now);
  const startTime = start === undefined ? endTime - hourMs : timeMs(start, now);
  if (startTime > endTime) throw invalidArgument("start", "must not be after `end`");
  return { startTime, endTime };
}

const dateOf = (milliseconds?: number) => (milliseconds === undefined ? undefined : new Date(milliseconds));

async function awaitQuery(client: CloudWatchLogsClient, queryId: string | undefined, deadline: Deadline) {
  for (;;) {
    const answer = await client
      .send(new GetQueryResultsCommand({ queryId }), until(deadline))
      .catch((error: unknown) => {
        // It would otherwise go on scanning, which AWS bills.
        client.send(new StopQueryCommand({ queryId }), until(deadlineIn(stopSeconds))).catch(() => undefined);
        throw error;
      });
    if (answer.status === "Complete") return answer;
    if (answer.status !== "Scheduled" && answer.status !== "Running")
      throw new ToolgateError("UPSTREAM_ERROR", `The query ended with the status ${answer.status}.`, { sent: true });
    await sleep(pollMs);
  }
}

const rowOf = (fields: ResultField[]) =>
  Object.fromEntries(fields.filter(({ field }) => field !== "@ptr").map(({ field = "", value }) => [field, value]));

const tools = [
  tool({
    action: "list_log_groups",
    description: "List CloudWatch log groups, with their size and retention.",
    effect: "read",
    input: z.strictObject({ prefix: identifier.optional(), cursor: cursorField }),
    rows: true,
    run: (client, { prefix: logGroupNamePrefix, cursor }, bounds) =>
      readPages("log_groups", { cursor, pageSize: 50 }, bounds, async (limit, nextToken) => {
        const command = new DescribeLogGroupsCommand({ logGroupNamePrefix, limit, nextToken });
        const page = await client.send(command, until(bounds.deadline));
        const rows = page.logGroups?.map((one) => ({
          name: one.logGroupName,
          stored_bytes: one.storedBytes,
          retention_days: one.retentionInDays,
        }));
        return [rows, page.nextToken];
      }),
  }),
  tool({
    action: "list_log_streams",
    description: "List the streams of a CloudWatch log group, the most recently written first.",
    effect: "read",
    input: z.strictObject({ log_group, cursor: cursorField }),
    rows: { usual: 50, most: 500 },
    run: (client, { log_group: logGroupName, cursor }, bounds) =>
      readPages("log_streams", { cursor, pageSize: 50 }, bounds, async (limit, nextToken) => {
        const input = { logGroupName, limit, nextToken, orderBy: "LastEventTime", descending: true } as const;
        const page = await client.send(new DescribeLogStreamsCommand(input), until(bounds.deadline));
        const rows = page.logStreams?.map((one) => ({
          name: one.logStreamName,
          last_event_at: dateOf(one.lastEventTimestamp),
        }));
        return [rows, page.nextToken];
      }),
  }),
  tool({
    action: "filter_log_events",
    description: "Read or search the lines of a CloudWatch log group in a span of time, oldest first.",
    effect: "read",
    input: z.strictObject({
      log_group,
      pattern: z
        .string()
        .trim()
        .max(1024)
        .optional()
        .describe("A filter pattern, such as ERROR or { $.status >= 500 }."),
      log_stream: identifier.optional(),
      ...span,
      cursor: cursorField.describe("The last page's next_cursor. Give that page's start and end with it."),
    }),
    rows: true,
    async run(client, { log_group: logGroupName, pattern: filterPattern, log_stream, cursor, ...times }, bounds) {
      if (cursor && !times.end) throw invalidArgument("end", "is required with `cursor`: give the last page's");
      const input = {
        logGroupName,
        filterPattern,
        logStreamNames: log_stream ? [log_stream] : undefined,
        ...spanOf(times),
      };
      const { result, cut } = await readPages(
        "events",
        { cursor, pageSize: 10_000 },
        bounds,
        async (limit, nextToken) => {
          const page = await client.send(
            new FilterLogEventsCommand({ ...input, limit, nextToken }),
            until(bounds.deadline),
          );
          const rows = page.events?.map((one) => ({
            time: dateOf(one.timestamp),
            log_stream: one.logStreamName,
            message: one.message,
          }));
          return [rows, page.nextToken];
        },
      );
      return {
        result: toJson({ start: dateOf(input.startTime), end: dateOf(input.endTime), ...(result as object) }),
        cut,
      };
    },
  }),
  tool({
    action: "query",
    description: "Run a CloudWatch Logs Insights query over log groups, to count, group or sort their lines.",
    effect: "read",
    input: z.strictObject({
      log_groups: z.array(log_group).min(1).max(50),
      query: z
        .string()
        .trim()
        .min(1)
        .max(10_000)
        .describe("Such as filter level = 'error' | stats count() by bin(5m)."),
      ...span,
    }),
    rows: { usual: 500, most: 5000 },
    async run(client, { log_groups: logGroupNames, query: queryString, ...times }, { maxRows, deadline }) {
      const { startTime, endTime } = spanOf(times);
      const seconds = { startTime: Math.floor(startTime / 1000), endTime: Math.ceil(endTime / 1000) };
      const command = new StartQueryCommand({ logGroupNames, queryString, limit: maxRows + 1, ...seconds });
      const { queryId } = await client.send(command, until(deadline));
      const { results = [], statistics } = await awaitQuery(client, queryId, deadline);
      const rows = results.slice(0, maxRows).map(rowOf);
      const result = toJson({
        rows,
        matched_records: statistics?.recordsMatched,
        scanned_bytes: statistics?.bytesScanned,
      });
      return { result, cut: results.length > maxRows ? { rowCount: maxRows } : undefined };
    },
  }),
];

export const connector: Connector<CloudWatchLogsClient> = {
  open: (site) => new CloudWatchLogsClient(clientSettings(site)),
  close: (client) => client.destroy(),
  test: (client, deadline) =>
    proveKey(client.send(new DescribeLogGroupsCommand({ limit: 1 }), until(deadline)), "logs:DescribeLogGroups"),
  explain: explainAwsError,
  tools,
};
