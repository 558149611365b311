import {
  GetFunctionCommand,
  InvokeCommand,
  LambdaClient,
  ListAliasesCommand,
  ListEventSourceMappingsCommand,
  ListFunctionsCommand,
  type FunctionConfiguration,
} from "@aws-sdk/client-lambda";
import { z } from "zod";
import { asBuffer } from "@/server/platform/bytes";
import { ToolgateError } from "@/server/platform/errors";
import { stringifyJson } from "@/server/platform/json";
import { shorten } from "@/server/platform/text";
import { matching } from "../../builtin/support/inputs";
import { readPayload } from "../../payload";
import { toolsFor, type Connector } from "../connector";
import { clientSettings, until } from "./client-settings";
import { explainAwsError, proveKey } from "./failures";
import { cursorField, readPages, toJson } from "./pages";

const tool = toolsFor<LambdaClient>();

// One spelling for each function, so that a policy on the name can't be passed by an ARN or a suffix.
const function_name = matching(/^[\w-]{1,64}$/, "must be a function's name, not its ARN");
const qualifier = matching(/^[\w$-]{1,128}$/, "must be a version or an alias")
  .optional()
  .describe("A version or an alias.");

const summaryOf = (one: FunctionConfiguration) => ({
  ...{ name: one.FunctionName, description: one.Description, runtime: one.Runtime },
  ...{ memory_mb: one.MemorySize, timeout_seconds: one.Timeout, modified_at: one.LastModified },
});

const tools = [
  tool({
    action: "list_functions",
    description: "List the Lambda functions in the region.",
    effect: "read",
    input: z.strictObject({ cursor: cursorField }),
    rows: true,
    run: (client, { cursor }, bounds) =>
      readPages("functions", { cursor, pageSize: 50 }, bounds, async (MaxItems, Marker) => {
        const page = await client.send(new ListFunctionsCommand({ MaxItems, Marker }), until(bounds.deadline));
        return [page.Functions?.map(summaryOf), page.NextMarker];
      }),
  }),
  tool({
    action: "get_function",
    description:
      "Describe a Lambda function: its state, last deployment, concurrency, log group and the names of its environment variables.",
    effect: "read",
    input: z.strictObject({ function_name, qualifier }),
    async run(client, args, { deadline }) {
      const command = new GetFunctionCommand({ FunctionName: args.function_name, Qualifier: args.qualifier });
      const { Configuration: one = {}, Concurrency, Tags } = await client.send(command, until(deadline));
      const result = toJson({
        ...summaryOf(one),
        ...{
          version: one.Version,
          handler: one.Handler,
          role: one.Role,
          state: one.State,
          state_reason: one.StateReason,
        },
        ...{ last_update: one.LastUpdateStatus, last_update_reason: one.LastUpdateStatusReason },
        reserved_concurrency: Concurrency?.ReservedConcurrentExecutions,
        dead_letter_target: one.DeadLetterConfig?.TargetArn,
        log_group: one.LoggingConfig?.LogGroup,
        // The values are where a function's secrets live.
        environment_names: Object.keys(one.Environment?.Variables ?? {}),
        tags: Tags,
      });
      return { result };
    },
  }),
  tool({
    action: "list_aliases",
    description: "List a Lambda function's aliases, and the versions that each sends traffic to.",
    effect: "read",
    input: z.strictObject({ function_name, cursor: cursorField }),
    rows: true,
    run: (client, { function_name: FunctionName, cursor }, bounds) =>
      readPages("aliases", { cursor, pageSize: 50 }, bounds, async (MaxItems, Marker) => {
        const page = await client.send(
          new ListAliasesCommand({ FunctionName, MaxItems, Marker }),
          until(bounds.deadline),
        );
        const rows = page.Aliases?.map(({ Name, FunctionVersion, RoutingConfig }) => ({
          ...{ name: Name, version: FunctionVersion },
          other_versions: RoutingConfig?.AdditionalVersionWeights,
        }));
        return [rows, page.NextMarker];
      }),
  }),
  tool({
    action: "list_event_sources",
    description: "List the queues and streams that trigger a Lambda function, with each one's state and last result.",
    effect: "read",
    input: z.strictObject({ function_name, cursor: cursorField }),
    rows: true,
    run: (client, { function_name: FunctionName, cursor }, bounds) =>
      readPages("event_sources", { cursor, pageSize: 100 }, bounds, async (MaxItems, Marker) => {
        const command = new ListEventSourceMappingsCommand({ FunctionName, MaxItems, Marker });
        const page = await client.send(command, until(bounds.deadline));
        const rows = page.EventSourceMappings?.map((one) => ({
          ...{ id: one.UUID, source: one.EventSourceArn, state: one.State },
          ...{ last_result: one.LastProcessingResult, batch_size: one.BatchSize },
        }));
        return [rows, page.NextMarker];
      }),
  }),
  tool({
    action: "invoke",
    description:
      "Run a Lambda function with a JSON payload, and get its answer and the end of its log. Needs confirmation.",
    effect: "write",
    input: z.strictObject({
      function_name,
      qualifier,
      payload: z.unknown().optional().describe("The event."),
      wait: z.boolean().default(true).describe("False queues the event, which Lambda retries if the function fails."),
    }),
    async run(client, { function_name: FunctionName, qualifier: Qualifier, payload = {}, wait }, { deadline }) {
      const how = wait ? ({ LogType: "Tail" } as const) : ({ InvocationType: "Event" } as const);
      const command = new InvokeCommand({ FunctionName, Qualifier, Payload: stringifyJson(payload), ...how });
      const { Payload, LogResult, FunctionError, ExecutedVersion } = await client.send(command, until(deadline));
      if (!wait) return { result: { queued: true } };
      const text = Payload ? asBuffer(Payload).toString() : "";
      const log_tail = Buffer.from(LogResult ?? "", "base64").toString();
      const answer = { payload: text ? readPayload(text) : null, log_tail, version: ExecutedVersion ?? null };
      if (!FunctionError) return { result: answer };
      throw new ToolgateError("UPSTREAM_ERROR", `The function ran and failed: ${shorten(text, 500)}`, {
        ...answer,
        sent: true,
      });
    },
  }),
];

export const connector: Connector<LambdaClient> = {
  open: (site) => new LambdaClient(clientSettings(site)),
  close: (client) => client.destroy(),
  test: (client, deadline) =>
    proveKey(client.send(new ListFunctionsCommand({ MaxItems: 1 }), until(deadline)), "lambda:ListFunctions"),
  explain: explainAwsError,
  tools,
};
