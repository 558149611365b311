import { describeGroupsV5, listGroupsV4, Reader } from "@platformatic/kafka";
import { callersMistake } from "../support/refusals";
import { fetchCommitted, findCoordinator, readAssignment } from "./requests";
import type { Broker, Session } from "./session";
import { exact, keyOf, latest, offsetsAt, partitionsOf, readMetadata, type Partition } from "./topics";

/** Each broker knows only the groups that it coordinates. */
export async function listGroups(session: Session) {
  const { brokers } = await readMetadata(session, []);
  const replies = await Promise.all(
    brokers.map(async (place) => (await session.broker(place)).ask(listGroupsV4.api, [], [])),
  );
  return replies
    .flatMap(({ groups }) => groups)
    .map(({ groupId, groupState, protocolType }) => ({ group: groupId, state: groupState, protocol: protocolType }))
    .sort((a, b) => (a.group < b.group ? -1 : 1));
}

async function readCommitted(session: Session, coordinator: Broker, group: string, topic: string | undefined) {
  const named = (name: string, partitions: Partition[]) => ({
    name,
    partitions: partitions.map((one) => one.partitionIndex),
  });
  if (topic) return coordinator.ask(fetchCommitted, group, [named(topic, await partitionsOf(session, topic))]);
  const committed = await coordinator.ask(fetchCommitted, group, null);
  if (committed.length > 0) return committed;
  // Some servers that speak Kafka's protocol answer only for topics that are named.
  const { topics } = await readMetadata(session, null);
  const all = await coordinator.ask(
    fetchCommitted,
    group,
    topics.map(({ name, partitions }) => named(name, partitions)),
  );
  return all.filter(({ offset }) => offset >= 0n);
}

/** A group's members and each partition's lag, the greatest first. */
export async function describeGroup(session: Session, group: string, topic: string | undefined) {
  const coordinator = await session.broker(await (await session.anyBroker()).ask(findCoordinator, group));
  const committed = await readCommitted(session, coordinator, group, topic);
  const [described] = coordinator.takes(describeGroupsV5.api)
    ? (await coordinator.ask(describeGroupsV5.api, [group], false)).groups
    : [];
  // Kafka describes a group that never existed as dead, and likewise one of the newer protocol.
  const known = described?.groupState === "Dead" ? undefined : described;
  if (!known && committed.every(({ offset }) => offset < 0n))
    throw callersMistake(
      `No consumer group \`${group}\` has committed ${topic ? "to that topic" : "an offset"}. Call list_consumer_groups.`,
    );

  const places = new Map(committed.map(({ topic, partition }) => [keyOf(topic, partition), { topic, partition }]));
  const owners = new Map<string, string>();
  for (const { clientId, memberAssignment } of known?.protocolType === "consumer" ? known.members : [])
    for (const { name, partitions } of readAssignment(Reader.from(memberAssignment)))
      for (const partition of topic === undefined || name === topic ? partitions : []) {
        owners.set(keyOf(name, partition), clientId);
        places.set(keyOf(name, partition), { topic: name, partition });
      }
  const offsets = new Map(
    committed.filter(({ offset }) => offset >= 0n).map((one) => [keyOf(one.topic, one.partition), one.offset]),
  );
  const { topics } = await readMetadata(session, [...new Set([...places.values()].map((place) => place.topic))]);
  const endOf = await offsetsAt(
    session,
    topics.flatMap(({ partitions }) => partitions),
    latest,
  );
  const partitions = [...places].map(([key, place]) => {
    const [offset, end] = [offsets.get(key), endOf({ topic: place.topic, partitionIndex: place.partition })];
    const lag = offset === undefined || end === undefined ? null : Math.max(0, Number(end - offset));
    return { ...place, lag, committed_offset: exact(offset), end_offset: exact(end), consumer: owners.get(key) };
  });
  return {
    state: known?.groupState,
    total_lag: partitions.reduce((sum, { lag }) => sum + (lag ?? 0), 0),
    members: known?.members.map(({ clientId, clientHost }) => ({ client_id: clientId, host: clientHost })),
    partitions: partitions.sort((a, b) => (b.lag ?? -1) - (a.lag ?? -1)),
  };
}
