import {
  DeleteItemCommand,
  DescribeTableCommand,
  DynamoDBClient,
  GetItemCommand,
  ListTablesCommand,
  PutItemCommand,
  QueryCommand,
  ScanCommand,
  UpdateItemCommand,
  type KeySchemaElement,
  type ScanCommandOutput,
} from "@aws-sdk/client-dynamodb";
import { z } from "zod";
import type { JsonObject } from "@/server/platform/json";
import { matching } from "../../builtin/support/inputs";
import { toolsFor, type Bounds, type Connector, type ConnectorOutput } from "../connector";
import { fromItem, toItem } from "./attribute-values";
import { clientSettings, until } from "./client-settings";
import { explainAwsError, proveKey } from "./failures";
import { cursorField, readPages, toJson } from "./pages";

const tool = toolsFor<DynamoDBClient>();

const attributes = z.record(z.string(), z.unknown()) as z.ZodType<JsonObject>;
const tags = 'Plain JSON. Bytes are {"$binary": base64}, and a set is {"$set": [...]}.';
const table = matching(/^[\w.-]{3,255}$/, "must be a table's name");
const key = attributes.describe(`The partition key, and any sort key. ${tags}`);
const expression = z.string().trim().min(1).max(4096);
const placeholders = {
  names: z.record(z.string(), z.string()).optional().describe('For the expressions, as {"#s": "status"}.'),
  values: attributes.optional().describe('For the expressions, as {":s": "open"}.'),
};
const condition = expression.optional().describe("It is written only if this holds, as attribute_not_exists(id).");
const reading = {
  index: table.optional(),
  filter: expression.optional().describe("Applied after max_rows items are read."),
  projection: expression.optional().describe("The attributes to return."),
  ...placeholders,
  start_after: attributes.optional().describe("The last page's last_evaluated."),
};

const unlessEmpty = <Value extends object>(object: Value | undefined) =>
  object && Object.keys(object).length > 0 ? object : undefined;

function commonInput(args: { table: string; names?: Record<string, string>; values?: JsonObject; condition?: string }) {
  return {
    TableName: args.table,
    ConditionExpression: args.condition,
    ExpressionAttributeNames: unlessEmpty(args.names),
    ExpressionAttributeValues: unlessEmpty(args.values && toItem(args.values, "values")),
  };
}

function readingInput(args: z.output<z.ZodObject<typeof reading>> & { table: string }, { maxRows }: Bounds) {
  return {
    ...commonInput(args),
    ...{ IndexName: args.index, FilterExpression: args.filter, ProjectionExpression: args.projection, Limit: maxRows },
    ExclusiveStartKey: args.start_after && toItem(args.start_after, "start_after"),
  };
}

function pageOf({ Items = [], ScannedCount = 0, LastEvaluatedKey }: ScanCommandOutput): ConnectorOutput {
  const result = { items: Items.map(fromItem), scanned_count: ScannedCount };
  if (!LastEvaluatedKey) return { result };
  const cut = { rowCount: Items.length, hint: "There may be more: pass last_evaluated as start_after." };
  return { result: { ...result, last_evaluated: fromItem(LastEvaluatedKey) }, cut };
}

/** So that nobody confirms a write whose values can't be sent. */
function checkValues(args: { item?: JsonObject; key?: JsonObject; values?: JsonObject }): void {
  for (const name of ["item", "key", "values"] as const) toItem(args[name] ?? {}, name);
}

const tools = [
  tool({
    action: "list_tables",
    description: "List the DynamoDB tables in the region.",
    effect: "read",
    input: z.strictObject({ cursor: cursorField }),
    rows: true,
    run: (client, { cursor }, bounds) =>
      readPages("tables", { cursor, pageSize: 100 }, bounds, async (Limit, ExclusiveStartTableName) => {
        const page = await client.send(
          new ListTablesCommand({ Limit, ExclusiveStartTableName }),
          until(bounds.deadline),
        );
        return [page.TableNames?.map((name) => ({ name })), page.LastEvaluatedTableName];
      }),
  }),
  tool({
    action: "describe_table",
    description: "Describe a DynamoDB table: its keys, indexes, status, size and capacity.",
    effect: "read",
    input: z.strictObject({ table }),
    async run(client, args, { deadline }) {
      const { Table = {} } = await client.send(new DescribeTableCommand({ TableName: args.table }), until(deadline));
      const keysOf = (schema?: KeySchemaElement[]) =>
        schema?.map(({ AttributeName: name, KeyType }) => ({
          name,
          role: KeyType === "HASH" ? "partition" : "sort",
          type: Table.AttributeDefinitions?.find((one) => one.AttributeName === name)?.AttributeType,
        }));
      const indexes = [...(Table.GlobalSecondaryIndexes ?? []), ...(Table.LocalSecondaryIndexes ?? [])];
      const result = toJson({
        ...{ name: Table.TableName, status: Table.TableStatus, created_at: Table.CreationDateTime },
        key_schema: keysOf(Table.KeySchema),
        indexes: indexes.map((index) => ({ name: index.IndexName, key_schema: keysOf(index.KeySchema) })),
        ...{ approximate_items: Table.ItemCount, approximate_bytes: Table.TableSizeBytes },
        billing_mode: Table.BillingModeSummary?.BillingMode ?? "PROVISIONED",
        read_capacity: Table.ProvisionedThroughput?.ReadCapacityUnits,
        write_capacity: Table.ProvisionedThroughput?.WriteCapacityUnits,
      });
      return { result };
    },
  }),
  tool({
    action: "get_item",
    description: "Read one item of a DynamoDB table by its key, as it is now. The item is null if there is none.",
    effect: "read",
    input: z.strictObject({ table, key }),
    async run(client, args, { deadline }) {
      const input = { TableName: args.table, Key: toItem(args.key, "key"), ConsistentRead: true };
      const { Item } = await client.send(new GetItemCommand(input), until(deadline));
      return { result: { item: Item ? fromItem(Item) : null } };
    },
  }),
  tool({
    action: "query",
    description: "Query the items of a DynamoDB table or index that share a partition key.",
    effect: "read",
    input: z.strictObject({
      table,
      key_condition: expression.describe("Such as customer = :c AND placed > :d."),
      descending: z.boolean().default(false),
      ...reading,
    }),
    rows: true,
    async run(client, args, bounds) {
      const input = { KeyConditionExpression: args.key_condition, ScanIndexForward: !args.descending };
      return pageOf(
        await client.send(new QueryCommand({ ...readingInput(args, bounds), ...input }), until(bounds.deadline)),
      );
    },
  }),
  tool({
    action: "scan",
    description: "Scan a DynamoDB table, a page at a time. Use query where the partition key is known.",
    effect: "read",
    input: z.strictObject({ table, ...reading }),
    rows: { usual: 100, most: 1000 },
    run: async (client, args, bounds) =>
      pageOf(await client.send(new ScanCommand(readingInput(args, bounds)), until(bounds.deadline))),
  }),
  tool({
    action: "put_item",
    description: "Put an item into a DynamoDB table, replacing any with its key. Needs confirmation.",
    effect: "write",
    input: z.strictObject({ table, item: attributes.describe(tags), condition, ...placeholders }),
    admit: checkValues,
    async run(client, args, { deadline }) {
      const command = new PutItemCommand({
        ...commonInput(args),
        Item: toItem(args.item, "item"),
        ReturnValues: "ALL_OLD",
      });
      const { Attributes } = await client.send(command, until(deadline));
      return { result: { replaced: unlessEmpty(Attributes && fromItem(Attributes)) ?? null } };
    },
  }),
  tool({
    action: "update_item",
    description: "Change attributes of one DynamoDB item, creating it if there is none. Needs confirmation.",
    effect: "write",
    input: z.strictObject({
      table,
      key,
      update: expression.describe("Such as SET #s = :s."),
      condition,
      ...placeholders,
    }),
    admit: checkValues,
    async run(client, args, { deadline }) {
      const input = { ...commonInput(args), Key: toItem(args.key, "key"), UpdateExpression: args.update };
      const { Attributes = {} } = await client.send(
        new UpdateItemCommand({ ...input, ReturnValues: "ALL_NEW" }),
        until(deadline),
      );
      return { result: { item: fromItem(Attributes) } };
    },
  }),
  tool({
    action: "delete_item",
    description: "Delete one item of a DynamoDB table by its key, and show what it held. Needs confirmation.",
    effect: "write",
    input: z.strictObject({ table, key, condition, ...placeholders }),
    admit: checkValues,
    async run(client, args, { deadline }) {
      const command = new DeleteItemCommand({
        ...commonInput(args),
        Key: toItem(args.key, "key"),
        ReturnValues: "ALL_OLD",
      });
      const { Attributes } = await client.send(command, until(deadline));
      return { result: { deleted: unlessEmpty(Attributes && fromItem(Attributes)) ?? null } };
    },
  }),
];

export const connector: Connector<DynamoDBClient> = {
  open: (site) =>
    new DynamoDBClient({ ...clientSettings(site), accountIdEndpointMode: "disabled", endpointDiscoveryEnabled: false }),
  close: (client) => client.destroy(),
  test: (client, deadline) =>
    proveKey(client.send(new ListTablesCommand({ Limit: 1 }), until(deadline)), "dynamodb:ListTables"),
  explain: explainAwsError,
  tools,
};
