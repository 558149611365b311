import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { connect, type AddressInfo, type Socket } from "node:net";
import { join } from "node:path";
import { createServer } from "node:tls";
import { Reader, Writer } from "@platformatic/kafka";
import type { Certificate } from "./certificate";
import { startProgram } from "./program";

/** librdkafka's mock cluster of two brokers. `setup` is Python, with `producer(**settings)` and `consumer(group)`. */
export async function startKafka(setup: string) {
  const script = `
import time
from confluent_kafka import Consumer, Producer, TopicPartition
cluster = Producer({"test.mock.num.brokers": 2})
brokers = ",".join(f"{one.host}:{one.port}" for one in cluster.list_topics(timeout=60).brokers.values())
producer = lambda **settings: Producer({"bootstrap.servers": brokers, **settings})
consumer = lambda group: Consumer({"bootstrap.servers": brokers, "group.id": group})
${setup}
with open("brokers", "w") as file: file.write(brokers)
time.sleep(600)`;
  const brokersOf = ({ folder }: { folder: string }) => readFile(join(folder, "brokers"), "utf8");
  const server = await startProgram({
    program: "python",
    args: () => ["-c", script],
    isReady: async (place) => (await brokersOf(place)) !== "",
  });
  const brokers = await brokersOf(server);
  return {
    ...server,
    url: `kafka://${brokers}`,
    ports: brokers.split(",").map((broker) => Number(broker.split(":")[1])),
  };
}

const [metadata, findCoordinator, describeGroups, listGroups, saslHandshake, apiVersions] = [3, 10, 15, 16, 17, 18];
const [listOffsets, describeConfigs, saslAuthenticate] = [2, 32, 36];
const addedApis = [
  [describeGroups, 5],
  [listGroups, 4],
  [describeConfigs, 4],
] as const;

function onFrames(socket: Socket, take: (frame: Buffer) => void): void {
  let held = Buffer.alloc(0);
  socket.on("data", (chunk: Buffer) => {
    for (held = Buffer.concat([held, chunk]); held.length >= 4 && held.length >= 4 + held.readInt32BE();) {
      const end = 4 + held.readInt32BE();
      take(held.subarray(4, end));
      held = held.subarray(end);
    }
  });
}

const framed = (frame: Buffer) => Buffer.concat([Writer.create().appendInt32(frame.length).buffer, frame]);

/** The body of each reply that the mock cluster has none for, after its throttle time. */
const ownReplies: Partial<Record<number, (reply: Writer, broker: number) => Writer>> = {
  [listGroups]: (reply, broker) =>
    reply
      .appendInt16(0)
      .appendArray([broker ? "mailer" : "billing"], (one, name) =>
        one.appendString(name).appendString("consumer").appendString("Stable"),
      ),
  [describeGroups]: (reply) =>
    reply.appendArray(["billing"], (group, name) => {
      const assignment = Writer.create()
        .appendInt16(0)
        .appendInt32(1)
        .appendString("orders", false)
        .appendInt32(1)
        .appendInt32(0);
      group.appendInt16(0).appendString(name).appendString("Stable").appendString("consumer").appendString("range");
      group.appendArray(["billing-1"], (member, id) => {
        member.appendString(`${id}-member`).appendString(null).appendString(id).appendString("/127.0.0.1");
        member.appendBytes(Buffer.alloc(0)).appendBytes(assignment.buffer);
      });
      group.appendInt32(0);
    }),
  [describeConfigs]: (reply) =>
    reply.appendArray(["orders"], (result, topic) => {
      result.appendInt16(0).appendString(null).appendInt8(2).appendString(topic);
      const settings = [
        ["retention.ms", "604800000", 5],
        ["segment.ms", "60000", 1],
        ["preallocate", "false", 5],
      ] as const;
      result.appendArray([...settings], (setting, [name, value, source]) => {
        setting.appendString(name).appendString(value).appendBoolean(false).appendInt8(source).appendBoolean(false);
        setting
          .appendArray([], () => undefined)
          .appendInt8(0)
          .appendString(null);
      });
    }),
};

/** The mock cluster keeps no index of times. Here a time's offset is its second within the minute. */
function offsetsByTime(request: Reader, reply: Writer): void {
  request.skip(9);
  const topic = request.readString(false);
  const count = request.readInt32();
  reply.appendInt32(0).appendInt32(1).appendString(topic, false).appendInt32(count);
  for (let index = 0; index < count; index++) {
    const [partition, , time] = [request.readInt32(), request.readInt32(), request.readInt64()];
    reply
      .appendInt32(partition)
      .appendInt16(0)
      .appendInt64(time)
      .appendInt64((time / 1000n) % 60n)
      .appendInt32(-1);
  }
}

/**
 * Stands before each broker of the mock cluster and adds what that lacks: TLS, SASL PLAIN, and fixed answers about
 * groups, a topic's settings and the offset of a time.
 */
export async function startKafkaFront(
  ports: number[],
  certificate: Certificate,
  login: { username: string; password: string },
) {
  const requestKeys = new Set<number>();
  const frontPorts: number[] = [];

  function advertiseFronts(reply: Buffer): Buffer {
    const placeOf = (port = 0) => Buffer.concat([Buffer.from("127.0.0.1"), Writer.create().appendInt32(port).buffer]);
    for (const [index, port] of ports.entries()) {
      const at = reply.indexOf(placeOf(port));
      if (at >= 0) placeOf(frontPorts[index]).copy(reply, at);
    }
    return reply;
  }

  function addApis(reply: Buffer): Buffer {
    reply.writeInt32BE(reply.readInt32BE(6) + addedApis.length, 6);
    const added = addedApis.map(
      ([key, version]) => Writer.create().appendInt16(key).appendInt16(0).appendInt16(version).buffer,
    );
    return Buffer.concat([reply, ...added]);
  }

  function serve(client: Socket, broker: number): void {
    const upstream = connect(ports[broker] as number, "127.0.0.1");
    for (const [one, other] of [
      [client, upstream],
      [upstream, client],
    ] as const)
      one.on("error", () => undefined).on("close", () => other.destroy());
    const keys = new Map<number, number>();
    let isSignedIn = false;
    onFrames(upstream, (reply) => {
      const key = keys.get(reply.readInt32BE());
      client.write(
        framed(
          key === apiVersions
            ? addApis(reply)
            : key === metadata || key === findCoordinator
              ? advertiseFronts(reply)
              : reply,
        ),
      );
    });
    onFrames(client, (request) => {
      const reader = Reader.from(request);
      const [key, , id] = [reader.readInt16(), reader.readInt16(), reader.readInt32(), reader.readString(false)];
      const reply = Writer.create().appendInt32(id);
      const ownReply = ownReplies[key];
      keys.set(id, key);
      requestKeys.add(key);
      if (key === saslHandshake) {
        reply
          .appendInt16(reader.readString(false) === "PLAIN" ? 0 : 33)
          .appendInt32(1)
          .appendString("PLAIN", false);
      } else if (key === saslAuthenticate) {
        isSignedIn = request.includes(`\0${login.username}\0${login.password}`);
        reply
          .appendTaggedFields()
          .appendInt16(isSignedIn ? 0 : 58)
          .appendString(null);
        reply.appendBytes(Buffer.alloc(0)).appendInt64(0n).appendTaggedFields();
      } else if (!isSignedIn && key !== apiVersions) {
        return void client.destroy();
      } else if (key === listOffsets && request.readBigInt64BE(request.length - 8) >= 0n) {
        offsetsByTime(reader, reply);
      } else if (ownReply) {
        ownReply(reply.appendTaggedFields().appendInt32(0), broker).appendTaggedFields();
      } else return void upstream.write(framed(request));
      client.write(framed(reply.buffer));
    });
  }

  const servers = ports.map((_port, broker) => createServer(certificate, (client) => serve(client, broker)));
  for (const server of servers) {
    await once(server.listen(0, "127.0.0.1"), "listening");
    frontPorts.push((server.address() as AddressInfo).port);
  }
  return { port: frontPorts[0] as number, requestKeys, stop: () => servers.map((server) => server.close()) };
}
