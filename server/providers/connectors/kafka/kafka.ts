import { randomInt } from "node:crypto";
import { describeConfigsV4, murmur2, ProduceAcks, produceV7 } from "@platformatic/kafka";
import { z } from "zod";
import { toolsFor, type Bounds, type Connector, type ConnectorOutput, type ConnectorTool } from "../connector";
import { bytesField, readBytes } from "../support/bytes";
import { answer, contains, listed, msLeft } from "../support/rows";
import { timeField, timeMs } from "../support/times";
import { despite } from "./failures";
import { describeGroup, listGroups } from "./groups";
import { peek } from "./peek";
import { readSettings, Session, type Settings } from "./session";
import { earliest, exact, latest, leaderOf, offsetsAt, partitionsOf, readMetadata, type Partition } from "./topics";

/** Each call has a session of its own. */
const tool = <Input extends z.ZodObject>(definition: ConnectorTool<Session, Input>) =>
  toolsFor<Settings>()({
    ...definition,
    run: (settings, args, bounds: Bounds): Promise<ConnectorOutput> =>
      new Session(settings, bounds.deadline).run((session) => definition.run(session, args, bounds)),
  });

const topic = z
  .string()
  .trim()
  .regex(/^[\w.-]{1,249}$/, "must be a topic's name");
const partition = z.int32().min(0);
const search = z.string().trim().max(249).optional().describe("Only those whose name contains this.");
const [topicResource, topicsOwnSetting] = [2, 1] as const;
// The protocol takes null for all, which the client's types leave out.
const everySetting = null as unknown as string[];
const keySettings = /^(retention\.(ms|bytes)|cleanup\.policy|min\.insync\.replicas|max\.message\.bytes)$/;

/** Those that matter most, and all that the topic sets for itself. Nothing where the account may not read them. */
async function readTopicSettings(session: Session, resourceName: string) {
  const broker = await session.anyBroker();
  if (!broker.takes(describeConfigsV4.api)) return undefined;
  const { results } = await despite(
    /AUTHORIZATION_FAILED/,
    broker.ask(
      describeConfigsV4.api,
      [{ resourceType: topicResource, resourceName, configurationKeys: everySetting }],
      false,
      false,
    ),
  );
  const shown = results[0]?.configs.filter(
    ({ name, configSource }) => configSource === topicsOwnSetting || keySettings.test(name),
  );
  return shown?.length ? Object.fromEntries(shown.map(({ name, value }) => [name, value])) : undefined;
}

/** A key goes where Kafka's own producer would put it. */
function choosePartition(partitions: Partition[], key: Buffer | undefined): Partition {
  const led = partitions.filter(({ leader }) => leader);
  if (key || led.length === 0) return partitions[(murmur2(key ?? "") & 0x7fffffff) % partitions.length] as Partition;
  return led[randomInt(led.length)] as Partition;
}

const tools = [
  tool({
    action: "list_topics",
    description: "List Kafka topics, with their number of partitions, replication and partitions that are unhealthy.",
    effect: "read",
    rows: true,
    input: z.strictObject({ search }),
    async run(session, args, bounds) {
      const { topics } = await readMetadata(session, null);
      const rows = topics
        .filter(({ name }) => contains(name, args.search))
        .map(({ name, isInternal, partitions }) => ({
          name,
          partitions: partitions.length,
          replication_factor: partitions[0]?.replicaNodes.length,
          internal: isInternal || undefined,
          under_replicated:
            partitions.filter((one) => one.isrNodes.length < one.replicaNodes.length).length || undefined,
          without_leader: partitions.filter(({ leader }) => !leader).length || undefined,
        }));
      return listed("topics", rows, bounds, { total: rows.length });
    },
  }),
  tool({
    action: "describe_topic",
    description:
      "Describe a Kafka topic: retention and other settings, and each partition's leader, replicas and offsets.",
    effect: "read",
    rows: true,
    input: z.strictObject({ topic }),
    async run(session, args, bounds) {
      const partitions = await partitionsOf(session, args.topic);
      const [firstOf, endOf, settings] = await Promise.all([
        offsetsAt(session, partitions, earliest),
        offsetsAt(session, partitions, latest),
        readTopicSettings(session, args.topic),
      ]);
      const rows = partitions.map((one) => ({
        partition: one.partitionIndex,
        leader: one.leader ? one.leaderId : null,
        replicas: one.replicaNodes,
        in_sync: one.isrNodes,
        first_offset: exact(firstOf(one)),
        end_offset: exact(endOf(one)),
      }));
      return listed("partitions", rows, bounds, { ...args, settings });
    },
  }),
  tool({
    action: "list_brokers",
    description: "List the Kafka cluster's brokers, with each one's address and rack.",
    effect: "read",
    rows: true,
    input: z.strictObject({}),
    async run(session, _args, bounds) {
      const { brokers, clusterId } = await readMetadata(session, []);
      const rows = brokers.map(({ nodeId, host, port, rack }) => ({ id: nodeId, host, port, rack }));
      return listed("brokers", rows, bounds, { cluster_id: clusterId });
    },
  }),
  tool({
    action: "list_consumer_groups",
    description: "List Kafka consumer groups by name, with their state.",
    effect: "read",
    rows: true,
    input: z.strictObject({ search }),
    async run(session, args, bounds) {
      const rows = (await listGroups(session)).filter(({ group }) => contains(group, args.search));
      return listed("groups", rows, bounds, { total: rows.length });
    },
  }),
  tool({
    action: "describe_consumer_group",
    description:
      "Show a Kafka consumer group's lag, which is how far it is behind: in total and for each partition, " +
      "the worst first, with committed offsets and members.",
    effect: "read",
    rows: true,
    input: z.strictObject({ group: z.string().trim().min(1).max(1000), topic: topic.optional() }),
    async run(session, { group, topic }, bounds) {
      const { partitions, ...described } = await describeGroup(session, group, topic);
      return listed("partitions", partitions, bounds, { group, ...described });
    },
  }),
  tool({
    action: "peek_messages",
    description:
      "Read messages from a Kafka topic without consuming them: no group is joined and no offset is committed. " +
      "The latest come newest first, all others oldest first. Bytes that are no text come as { base64 }. " +
      "To see all of a value that was cut, lower max_rows.",
    effect: "read",
    rows: { usual: 20, most: 500 },
    input: z
      .strictObject({
        topic,
        partition: partition.optional(),
        from: z.enum(["latest", "earliest"]).optional().describe("The default is latest."),
        offset: z.int().min(0).optional().describe("Start there. Needs `partition`."),
        since: timeField.optional(),
      })
      .refine(({ from, offset, since }) => [from, offset, since].filter((one) => one !== undefined).length < 2, {
        error: "can have only one of `from`, `offset` and `since`",
      })
      .refine((args) => args.offset === undefined || args.partition !== undefined, {
        path: ["partition"],
        error: "is required with `offset`",
      }),
    async run(session, { topic, partition, from = "latest", offset, since }, { maxRows }) {
      const start = {
        from,
        offset: offset === undefined ? undefined : BigInt(offset),
        sinceMs: since === undefined ? undefined : timeMs(since),
      };
      return peek(session, await partitionsOf(session, topic, partition), start, maxRows);
    },
  }),
  tool({
    action: "produce_message",
    description: "Produce (publish, send) one message to an existing Kafka topic. A write: it needs confirmation.",
    effect: "write",
    input: z.strictObject({
      topic,
      value: bytesField
        .nullable()
        .describe("Text, with JSON as a string; { base64 } for other bytes; null for a tombstone."),
      key: bytesField.optional(),
      headers: z.record(z.string(), bytesField).default({}),
      partition: partition.optional().describe("The default follows from the key, as with Kafka's own producer."),
    }),
    async run(session, { topic, partition, ...given }, { deadline }) {
      const key = given.key === undefined ? undefined : readBytes(given.key);
      const chosen = choosePartition(await partitionsOf(session, topic, partition), key);
      const headers = new Map(
        Object.entries(given.headers).map(([name, value]) => [readBytes(name), readBytes(value)]),
      );
      // The client writes an absent value as a tombstone, which its types don't tell.
      const value = (given.value === null ? undefined : readBytes(given.value)) as Buffer;
      const message = { topic, partition: chosen.partitionIndex, key, value, headers };
      const leader = await leaderOf(session, chosen);
      session.isSent = true;
      const reply = await leader.ask(produceV7.api, ProduceAcks.ALL, msLeft(deadline), [message], {
        producerEpoch: -1,
        partitionLeaderEpoch: -1,
      });
      const offset = (reply as produceV7.ProduceResponse).responses[0]?.partitionResponses[0]?.baseOffset;
      return answer({ topic, partition: message.partition, offset: exact(offset) });
    },
  }),
];

export const connector: Connector<Settings> = {
  open: readSettings,
  close: () => undefined,
  test: (settings, deadline) =>
    new Session(settings, deadline).run(async (session) => {
      const { brokers } = await readMetadata(session, []);
      const reached = await Promise.allSettled(brokers.map((place) => session.broker(place)));
      const warnings = brokers
        .filter((_place, index) => reached[index]?.status === "rejected")
        .map(
          ({ host, port }) => `The cluster names a broker at ${host}:${port}, which Toolgate can't or may not reach.`,
        );
      if (settings.sasl?.mechanism === "PLAIN" && !settings.tls)
        warnings.push("The password is sent unencrypted. Use kafkas:// if the brokers have TLS.");
      return { connected_as: settings.sasl?.username, warnings };
    }),
  tools,
};
