import { fetchV12, IS_CONTROL, type KafkaRecord } from "@platformatic/kafka";
import pLimit from "p-limit";
import type { ConnectorOutput } from "../connector";
import { showBytes, showPairs, startOf } from "../support/bytes";
import { callersMistake } from "../support/refusals";
import { answer, maxGatheredBytes } from "../support/rows";
import { isoTime } from "../support/times";
import { mendCodecs } from "./compression";
import type { Session } from "./session";
import { earliest, exact, latest, leaderOf, offsetsAt, type Partition } from "./topics";

mendCodecs();

/** A broker sends one batch at least, whatever its size. */
const fetchBytes = 256 * 1024;
const hasBrokersTime = 0b1000;

interface Message extends KafkaRecord {
  partition: number;
  offset: bigint;
  timeMs: number;
}

/** The messages from `start` up to `end`, without the markers of transactions. */
async function* read(session: Session, partition: Partition, start: bigint, end: bigint): AsyncGenerator<Message> {
  const { topic, partitionIndex } = partition;
  for (let next = start; next < end;) {
    const asked = { partition: partitionIndex, fetchOffset: next, partitionMaxBytes: fetchBytes };
    const topics = [{ topicId: topic, partitions: [{ ...asked, currentLeaderEpoch: -1, lastFetchedEpoch: -1 }] }];
    const leader = await leaderOf(session, partition);
    const { responses } = await leader.ask(fetchV12.api, 0, 0, fetchBytes, 0, 0, -1, topics, [], "");
    const from = next;
    for (const batch of responses[0]?.partitions[0]?.records ?? []) {
      next = batch.firstOffset + BigInt(batch.lastOffsetDelta) + 1n;
      for (const record of batch.attributes & IS_CONTROL ? [] : batch.records) {
        const offset = batch.firstOffset + BigInt(record.offsetDelta);
        const time =
          batch.attributes & hasBrokersTime ? batch.maxTimestamp : batch.firstTimestamp + record.timestampDelta;
        if (offset >= from && offset < end)
          yield { ...record, partition: partitionIndex, offset, timeMs: Number(time) };
      }
    }
    if (next <= from) return;
  }
}

function show({ partition, offset, timeMs, key, value, headers }: Message, maxValueBytes: number) {
  const bytes = (part: Buffer | null) => part && showBytes(part);
  const isCut = value !== null && value.length > maxValueBytes;
  return {
    partition,
    offset: exact(offset),
    timestamp: timeMs >= 0 && timeMs < 8.64e15 ? isoTime(timeMs) : null,
    key: bytes(key),
    value: bytes(isCut ? startOf(value, maxValueBytes) : value),
    value_cut_from_bytes: isCut ? value.length : undefined,
    headers: headers.length > 0 ? showPairs(headers) : undefined,
  };
}

export interface Start {
  from: "latest" | "earliest";
  offset?: bigint;
  sinceMs?: number;
}

/** Each partition gives its own first or last messages, and the first or last of them all by time are kept. */
export async function peek(
  session: Session,
  partitions: Partition[],
  start: Start,
  maxRows: number,
): Promise<ConnectorOutput> {
  await Promise.all(partitions.map(async (partition) => leaderOf(session, partition)));
  const firstOf = await offsetsAt(session, partitions, earliest);
  const endOf = await offsetsAt(session, partitions, latest);
  const sinceOf = start.sinceMs === undefined ? undefined : await offsetsAt(session, partitions, BigInt(start.sinceMs));
  const isNewestFirst = start.from === "latest" && start.offset === undefined && !sinceOf;
  const maxValueBytes = Math.floor(maxGatheredBytes / maxRows);
  let kept: { order: number; row: ReturnType<typeof show> }[] = [];
  let hasMore = false;

  await pLimit(4).map(partitions, async (partition) => {
    const [first = 0n, end = 0n] = [firstOf(partition), endOf(partition)];
    if (start.offset !== undefined && (start.offset < first || start.offset > end))
      throw callersMistake(`That partition's offsets run from ${first}, and its next message will get ${end}.`);
    // Markers of transactions take up offsets too.
    const recent = end - BigInt(2 * maxRows + 10);
    const from =
      start.offset ?? (sinceOf ? (sinceOf(partition) ?? end) : isNewestFirst && recent > first ? recent : first);
    const own: typeof kept = [];
    let clock = -Infinity;
    for await (const message of read(session, partition, from, end)) {
      // Producers' clocks differ, and must not reorder a partition.
      clock = Math.max(clock, message.timeMs);
      own.push({ order: isNewestFirst ? -clock : clock, row: show(message, maxValueBytes) });
      if (!isNewestFirst && own.length > maxRows) break;
    }
    kept = [...kept, ...(isNewestFirst ? own.reverse() : own)].sort((a, b) => a.order - b.order);
    hasMore ||= kept.length > maxRows || (isNewestFirst && from > first);
    kept = kept.slice(0, maxRows);
  });

  const output = answer({ messages: kept.map(({ row }) => row) });
  const hint = "Raise max_rows, or go on with `partition` and `offset`.";
  return (hasMore as boolean) ? { ...output, cut: { rowCount: kept.length, hint } } : output;
}
