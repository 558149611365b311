import type { Document } from "mongodb";
import pLimit from "p-limit";
import { z } from "zod";
import type { Json, JsonObject } from "@/server/platform/json";
import type { Deadline } from "@/server/platform/outbound/exchange";
import { nearestNames, quoted } from "@/server/platform/text";
import { toolsFor, type Bounds, type Connector, type ConnectorOutput, type DataPolicy } from "../connector";
import { callersMistake } from "../support/refusals";
import { answer, listed } from "../support/rows";
import { Database, explain, gather, timeLimit } from "./database";
import { fromExtendedJson, toExtendedJson } from "./extended-json";
import { sampleFields, sampleLimits } from "./fields";
import { GuardedPipeline, isRestricted, masksOf, mayRead, requireReadable } from "./policy";

const tool = toolsFor<Database>();

const collection = z
  .string()
  .trim()
  .regex(/^[^$\0]{1,255}$/, "must be a collection's name")
  .describe("From list_collections.");
const document = z.record(z.string(), z.custom<Json>());
const filter = document
  .default({})
  .describe('Extended JSON, such as {"_id": {"$oid": "…"}} or {"at": {"$gte": {"$date": "2026-05-01T00:00:00Z"}}}.');

const findInput = z.strictObject({
  collection,
  filter,
  projection: document.optional().describe('Such as {"name": 1}.'),
  sort: z
    .record(z.string(), z.literal([1, -1]))
    .optional()
    .describe('Such as {"at": -1}.'),
  skip: z.int().min(0).default(0),
  limit: z.int().min(1).optional().describe("When fewer than max_rows are wanted."),
});

function findStages({ filter, sort = {}, skip, limit, projection = {} }: z.output<typeof findInput>): JsonObject[] {
  const unlessEmpty = (stage: string, body: JsonObject) => (Object.keys(body).length > 0 ? [{ [stage]: body }] : []);
  const window = [{ $skip: skip }, ...(limit ? [{ $limit: limit }] : [])] as JsonObject[];
  return [{ $match: filter }, ...unlessEmpty("$sort", sort), ...window, ...unlessEmpty("$project", projection)];
}

const countStages = (filter: JsonObject): JsonObject[] => [{ $match: filter }, { $count: "count" }];

const guarded = (policy: DataPolicy, name: string, stages: Json) => new GuardedPipeline(policy, name, stages);

const readableCollections = async (database: Database, deadline: Deadline) =>
  (await database.collections(deadline, true)).filter(({ name }) => mayRead(database.policy, name));

/** MongoDB reads a misspelt collection as an empty one. */
async function requireCollection(database: Database, name: string, deadline: Deadline) {
  const all = await readableCollections(database, deadline);
  const found = all.find((one) => one.name === name);
  if (found) return found;
  const nearest = nearestNames(
    name,
    all.map((one) => one.name),
    3,
  );
  const advice = nearest.length > 0 ? `Try ${quoted(nearest)}, or call` : "Call";
  throw callersMistake(`There is no collection \`${name}\`. ${advice} list_collections.`);
}

async function aggregate(database: Database, name: string, read: GuardedPipeline, { maxRows, deadline }: Bounds) {
  await database.requireSafeViews(read.collections, deadline);
  const stages = fromExtendedJson([...read.stages, { $limit: maxRows + 1 }]) as Document[];
  return database.use((db) =>
    gather(
      db.collection(name).aggregate(stages, { raw: true, batchSize: maxRows + 2, ...timeLimit(deadline) }),
      maxRows,
    ),
  );
}

/** It knows operators that a pipeline doesn't, such as `$near` and a projection's `$elemMatch`. */
function findDirectly(database: Database, args: z.output<typeof findInput>, { maxRows, deadline }: Bounds) {
  const [filter, projection] = fromExtendedJson([args.filter, args.projection ?? {}]) as [Document, Document];
  const limit = Math.min(args.limit ?? Infinity, maxRows + 1);
  const options = { projection, sort: args.sort, skip: args.skip, limit, batchSize: limit + 1, raw: true };
  return database.use((db) =>
    gather(db.collection(args.collection).find(filter, { ...options, ...timeLimit(deadline) }), maxRows),
  );
}

type Found = Awaited<ReturnType<typeof gather>>;

async function show(database: Database, name: string, read: GuardedPipeline, found: Found, bounds: Bounds) {
  const rowCount = found.documents.length;
  if (rowCount === 0) await requireCollection(database, name, bounds.deadline);
  const result = {
    ...(read.masks.length > 0 && { masked_fields: read.masks }),
    documents: toExtendedJson(found.documents),
  };
  const hint = rowCount < bounds.maxRows ? "The documents are large. Project fewer fields, or skip these." : undefined;
  return { result, cut: found.hasMore ? { rowCount, hint } : undefined } satisfies ConnectorOutput;
}

const pick = (source: unknown, names: string) =>
  source
    ? Object.fromEntries(names.split(" ").map((name) => [name, (source as Record<string, unknown>)[name]]))
    : undefined;

const tools = [
  tool({
    action: "list_collections",
    description: "List the collections and views of the MongoDB database, which are its tables.",
    effect: "read",
    rows: true,
    input: z.strictObject({}),
    async run(database, _args, bounds) {
      const found = await readableCollections(database, bounds.deadline);
      return listed(
        "collections",
        found.map(({ name, type }) => ({ name, type })),
        bounds,
      );
    },
  }),
  tool({
    action: "describe_collection",
    description:
      "Show a MongoDB collection's schema: the fields and types in a sample of its documents, its indexes and its size.",
    effect: "read",
    input: z.strictObject({ collection }),
    admit: (args, policy) => requireReadable(policy, args.collection),
    async run(database, { collection: name }, { deadline }) {
      const { type } = await requireCollection(database, name, deadline);
      await database.requireSafeViews([name], deadline);
      const masks = masksOf(database.policy, name);
      const { fields, sampled, hasMore } = await sampleFields(database, name, sampleLimits.documents, masks, deadline);
      const stored = async () =>
        database.use(async (db) => ({
          estimated_documents: await db.collection(name).estimatedDocumentCount(timeLimit(deadline)),
          indexes: (await db.collection(name).indexes(timeLimit(deadline))).map((index) => ({
            ...pick(index, "name key unique sparse"),
            ttl_seconds: index.expireAfterSeconds,
            // Its filter could hold a masked value.
            partial: index.partialFilterExpression && true,
          })),
        }));
      return answer({
        name,
        type,
        ...(type !== "view" && (await stored())),
        sampled_documents: sampled,
        fields: fields.map(({ whyUnmaskable, ...field }) => ({
          ...field,
          masked: (!whyUnmaskable && masks.includes(field.name)) || undefined,
        })),
        has_more_fields: hasMore || undefined,
      });
    },
  }),
  tool({
    action: "find",
    description:
      "Query a MongoDB collection: find documents by a filter, with projection and sort. " +
      "Ids, dates, decimals and large integers are Extended JSON both ways. For groups and joins, use aggregate.",
    effect: "read",
    rows: true,
    input: findInput,
    admit: (args, policy) => void guarded(policy, args.collection, findStages(args)),
    async run(database, args, bounds) {
      const read = guarded(database.policy, args.collection, findStages(args));
      if (read.masks.length > 0)
        return show(database, args.collection, read, await aggregate(database, args.collection, read, bounds), bounds);
      await database.requireSafeViews(read.collections, bounds.deadline);
      return show(database, args.collection, read, await findDirectly(database, args, bounds), bounds);
    },
  }),
  tool({
    action: "count",
    description: "Count the documents of a MongoDB collection that match a filter.",
    effect: "read",
    input: z.strictObject({ collection, filter }),
    admit: (args, policy) => void guarded(policy, args.collection, countStages(args.filter)),
    async run(database, { collection: name, filter }, bounds) {
      const { documents } = await aggregate(
        database,
        name,
        guarded(database.policy, name, countStages(filter)),
        bounds,
      );
      if (documents.length === 0) await requireCollection(database, name, bounds.deadline);
      return { result: { count: toExtendedJson(documents[0]?.count ?? 0) } };
    },
  }),
  tool({
    action: "aggregate",
    description:
      "Run a read-only MongoDB aggregation pipeline, to group, sum, join or reshape documents. " +
      "Values are Extended JSON both ways. $out, $merge and JavaScript are refused.",
    effect: "read",
    rows: true,
    input: z.strictObject({
      collection,
      pipeline: z.array(document).max(100).describe('Such as [{"$group": {"_id": "$status", "n": {"$sum": 1}}}].'),
    }),
    admit: (args, policy) => void guarded(policy, args.collection, args.pipeline),
    async run(database, { collection: name, pipeline }, bounds) {
      const read = guarded(database.policy, name, pipeline);
      return show(database, name, read, await aggregate(database, name, read, bounds), bounds);
    },
  }),
  tool({
    action: "current_operations",
    description: "List the operations running on MongoDB now, longest first, to find slow queries and waits for locks.",
    effect: "read",
    rows: { usual: 100, most: 1000 },
    input: z.strictObject({
      min_seconds: z.int().min(0).default(0).describe("Only those running at least this long."),
    }),
    run: (database, { min_seconds }, bounds) =>
      database.use(async (db, admin) => {
        const { policy } = database;
        // Someone else's command can hold any value of any collection.
        const isOpen = !isRestricted(policy);
        const readable = isOpen ? [] : await readableCollections(database, bounds.deadline);
        const ns = isOpen ? { $exists: true } : { $in: readable.map(({ name }) => `${db.databaseName}.${name}`) };
        const shown = `opid op ns secs_running planSummary waitingForLock client appName${isOpen ? " msg command" : ""}`;
        const stages = [
          { $currentOp: { allUsers: true, truncateOps: true } },
          {
            $match: {
              ns,
              op: { $ne: "none" },
              secs_running: { $gte: min_seconds },
              "command.hello": { $exists: false },
            },
          },
          { $sort: { microsecs_running: -1 } },
          { $limit: bounds.maxRows + 1 },
          { $project: Object.fromEntries(shown.split(" ").map((name) => [name, 1])) },
        ];
        const operations = await admin.aggregate(stages, timeLimit(bounds.deadline)).toArray();
        return listed("operations", operations.map(toExtendedJson), bounds);
      }),
  }),
  tool({
    action: "server_status",
    description:
      "Show the MongoDB server's health: uptime, connections, operation counts, memory, cache and replica set role.",
    effect: "read",
    input: z.strictObject({}),
    run: (database, _args, { deadline }) =>
      database.use(async (_db, admin) => {
        const status = toExtendedJson(await admin.command({ serverStatus: 1, ...timeLimit(deadline) })) as JsonObject;
        const cache = (status.wiredTiger as { cache?: JsonObject } | undefined)?.cache;
        return answer({
          ...pick(status, "host version process uptime localTime opcounters mem globalLock asserts"),
          connections: pick(status.connections, "current available active totalCreated rejected"),
          network: pick(status.network, "bytesIn bytesOut numRequests"),
          repl: pick(status.repl, "setName isWritablePrimary secondary primary me hosts"),
          cache: cache && {
            bytes: cache["bytes currently in the cache"],
            max_bytes: cache["maximum bytes configured"],
          },
        });
      }),
  }),
];

export const connector: Connector<Database> = {
  open: (site) => new Database(site),
  close: (database) => database.close(),
  async test(database, deadline) {
    const collections = await database.collections(deadline, true);
    return database.use(async (db) => {
      const { version } = (await db.command({ buildInfo: 1 })) as { version: string };
      const status = (await db.command({ connectionStatus: 1 })) as {
        authInfo: { authenticatedUsers: { user: string }[] };
      };
      const warnings =
        collections.length > 0 ? [] : [`The database \`${db.databaseName}\` has no collections. Check its name.`];
      return { version, connected_as: status.authInfo.authenticatedUsers[0]?.user, warnings };
    });
  },
  async outline(database, deadline) {
    const collections = (await database.collections(deadline, true)).filter(({ name }) => mayRead({}, name));
    return pLimit(4).map(collections, async ({ name, type }) => ({
      name,
      kind: type === "view" ? ("view" as const) : ("table" as const),
      isSampled: true,
      // A sample of a view would run all of it.
      columns: type === "view" ? [] : (await sampleFields(database, name, sampleLimits.documents, [], deadline)).fields,
    }));
  },
  explain,
  tools,
};
