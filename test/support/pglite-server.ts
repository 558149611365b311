import { once } from "node:events";
import { createServer, type AddressInfo, type Socket } from "node:net";
import { PGlite } from "@electric-sql/pglite";
import { Mutex } from "async-mutex";

const [cancelRequest, tlsRequest] = [80877102, 80877103];
const idle = Buffer.from("Z\0\0\0\x05I");

/** Messages up to the startup have no type before their length. */
async function* messagesOf(socket: Socket): AsyncGenerator<Buffer> {
  let [held, typeBytes] = [Buffer.alloc(0), 0];
  for await (const chunk of socket) {
    held = Buffer.concat([held, chunk as Buffer]);
    while (held.length > 4 && held.length >= typeBytes + held.readInt32BE(typeBytes)) {
      const message = held.subarray(0, typeBytes + held.readInt32BE(typeBytes));
      held = held.subarray(message.length);
      const request = typeBytes === 0 && message.readInt32BE(4);
      if (request === cancelRequest || message.toString("latin1", 0, 1) === "X") return;
      if (request === tlsRequest) socket.write("N");
      else {
        typeBytes = 1;
        yield message;
      }
    }
  }
}

/**
 * PostgreSQL inside this process, on a loopback port. It has one session, which its connections take turns on, and it
 * checks no password and cancels nothing. PGlite's own socket server never answers a request for TLS.
 */
export async function startPglite(setup = "") {
  const db = await PGlite.create();
  await db.exec(setup);
  const session = new Mutex();
  const sockets = new Set<Socket>();

  async function serve(socket: Socket) {
    let release: (() => void) | undefined;
    try {
      for await (const message of messagesOf(socket)) {
        release ??= await session.acquire();
        const reply = Buffer.from(await db.runExclusive(() => db.execProtocolRaw(message)));
        socket.write(reply);
        if (!reply.subarray(-idle.length).equals(idle)) continue;
        release();
        release = undefined;
      }
    } finally {
      if (release) await db.exec("ROLLBACK").finally(release);
    }
  }

  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.on("error", () => undefined).on("close", () => sockets.delete(socket)));
    serve(socket).catch(() => socket.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    db,
    host,
    url: `postgresql://postgres@${host}/postgres`,
    async stop() {
      server.close();
      for (const socket of sockets) socket.destroy();
      await session.runExclusive(() => db.close());
    },
  };
}
