import { listOffsetsV5, metadataV9 } from "@platformatic/kafka";
import { ToolgateError } from "@/server/platform/errors";
import { toJsonNumber } from "@/server/platform/json";
import { callersMistake } from "../support/refusals";
import { despite } from "./failures";
import type { Place, Session } from "./session";

export interface Partition extends metadataV9.MetadataResponsePartition {
  topic: string;
  leader: Place | undefined;
}

export const [latest, earliest] = [-1n, -2n];

export const exact = (offset: bigint | undefined) => (offset === undefined ? null : toJsonNumber(String(offset)));

/** With `null`, of every topic. No topic is created, and one that doesn't exist is left out. */
export async function readMetadata(session: Session, names: string[] | null) {
  const broker = await session.anyBroker();
  const tolerated = /^(UNKNOWN_TOPIC_OR_PARTITION|(LEADER|REPLICA)_NOT_AVAILABLE|LISTENER_NOT_FOUND)$/;
  const reply = await despite(tolerated, broker.ask(metadataV9.api, names, false, false));
  const places = new Map(reply.brokers.map((one) => [one.nodeId, one]));
  const topics = reply.topics
    .filter(({ partitions }) => partitions.length > 0)
    .map(({ name, isInternal, partitions }) => ({
      name: String(name),
      isInternal,
      partitions: partitions
        .map((one): Partition => ({ ...one, topic: String(name), leader: places.get(one.leaderId) }))
        .sort((a, b) => a.partitionIndex - b.partitionIndex),
    }));
  return { ...reply, topics: topics.sort((a, b) => (a.name < b.name ? -1 : 1)) };
}

export async function partitionsOf(session: Session, name: string, only?: number): Promise<Partition[]> {
  const [topic] = (await readMetadata(session, [name])).topics;
  if (!topic) throw callersMistake(`There is no topic \`${name}\`. Call list_topics.`);
  const partitions = topic.partitions.filter(({ partitionIndex }) => only === undefined || partitionIndex === only);
  if (partitions.length > 0) return partitions;
  throw callersMistake(`The topic \`${name}\` has partitions 0 to ${topic.partitions.length - 1}.`);
}

export function leaderOf(session: Session, { leader, partitionIndex }: Partition) {
  if (leader) return session.broker(leader);
  throw new ToolgateError(
    "UPSTREAM_ERROR",
    `Partition ${partitionIndex} has no leader now.`,
    { sent: false },
    { retryable: true },
  );
}

export const keyOf = (topic: string, partition: number) => `${topic}/${partition}`;

/** Each partition's first offset at or after `time`, unless it has no such message or no leader. */
export async function offsetsAt(session: Session, partitions: Partition[], time: bigint) {
  const offsets = new Map<string, bigint>();
  const asking = [...new Set(partitions.flatMap(({ leader }) => leader ?? []))].map(async (leader) => {
    const topics = new Map<string, listOffsetsV5.ListOffsetsRequestTopic>();
    for (const { topic: name, partitionIndex } of partitions.filter((one) => one.leader === leader)) {
      const topic = topics.get(name) ?? { name, partitions: [] };
      topic.partitions.push({ partitionIndex, currentLeaderEpoch: -1, timestamp: time });
      topics.set(name, topic);
    }
    const reply = await (await session.broker(leader)).ask(listOffsetsV5.api, -1, 0, [...topics.values()]);
    for (const topic of reply.topics)
      for (const { partitionIndex, offset } of topic.partitions)
        if (offset >= 0n) offsets.set(keyOf(topic.name, partitionIndex), offset);
  });
  await Promise.all(asking);
  return ({ topic, partitionIndex }: Pick<Partition, "topic" | "partitionIndex">) =>
    offsets.get(keyOf(topic, partitionIndex));
}
