import { createAPI, ResponseError, Writer, type Reader } from "@platformatic/kafka";

// The client has these three requests only in versions that brokers before Kafka 3, and some that speak its protocol, lack.

/** The client's own parsers throw likewise. */
function unlessFailed<Reply>(key: number, version: number, codes: number[], reply: Reply): Reply {
  const code = codes.find((one) => one !== 0);
  if (code === undefined) return reply;
  throw new ResponseError(key, version, { "/": [code, null] }, reply);
}

const readList = <Item>(reader: Reader, readItem: () => Item) => reader.readArray(readItem, false, false);

export const apiVersions = createAPI<[], { key: number; min: number; max: number }[]>(
  18,
  0,
  () => Writer.create(),
  (_id, key, version, reader) => {
    const code = reader.readInt16();
    const apis = readList(reader, () => ({
      key: reader.readInt16(),
      min: reader.readInt16(),
      max: reader.readInt16(),
    }));
    return unlessFailed(key, version, [code], apis);
  },
  false,
  false,
);

export const findCoordinator = createAPI<[group: string], { host: string; port: number }>(
  10,
  2,
  (group: string) => Writer.create().appendString(group, false).appendInt8(0),
  (_id, key, version, reader) => {
    const [, code] = [reader.readInt32(), reader.readInt16(), reader.readNullableString(false), reader.readInt32()];
    return unlessFailed(key, version, [code], { host: reader.readString(false), port: reader.readInt32() });
  },
  false,
  false,
);

export interface TopicPartitions {
  name: string;
  partitions: number[];
}

export interface Committed {
  topic: string;
  partition: number;
  /** Negative where the group has none. */
  offset: bigint;
}

/** With no topics, all that the group has committed to. */
export const fetchCommitted = createAPI<[group: string, topics: TopicPartitions[] | null], Committed[]>(
  9,
  5,
  (group: string, topics: TopicPartitions[] | null) => {
    const writeTopic = (writer: Writer, { name, partitions }: TopicPartitions) =>
      writer
        .appendString(name, false)
        .appendArray(partitions, (inner, index) => inner.appendInt32(index), false, false);
    const writer = Writer.create().appendString(group, false);
    return topics ? writer.appendArray(topics, writeTopic, false, false) : writer.appendInt32(-1);
  },
  (_id, key, version, reader) => {
    const codes: number[] = [];
    reader.readInt32();
    const committed = readList(reader, () => {
      const topic = reader.readString(false);
      return readList(reader, () => {
        const [partition, offset] = [
          reader.readInt32(),
          reader.readInt64(),
          reader.readInt32(),
          reader.readNullableString(false),
        ];
        codes.push(reader.readInt16());
        return { topic, partition, offset };
      });
    });
    return unlessFailed(key, version, [reader.readInt16(), ...codes], committed.flat());
  },
  false,
  false,
);

/** The consumer protocol's record of what a member was given. */
export function readAssignment(reader: Reader): TopicPartitions[] {
  if (reader.remaining === 0) return [];
  reader.readInt16();
  return readList(reader, () => ({
    name: reader.readString(false),
    partitions: readList(reader, () => reader.readInt32()),
  }));
}
