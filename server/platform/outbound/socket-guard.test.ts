import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { connect, createServer, type AddressInfo, type ListenOptions, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { socketGuard } from "./socket-guard";

const loopback = () => Promise.resolve([{ address: "127.0.0.1", family: 4 }]);

async function listen(options: ListenOptions = { host: "127.0.0.1", port: 0 }) {
  const accepted: Socket[] = [];
  const server = createServer((socket) => accepted.push(socket.end("hello"))).listen(options);
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return { accepted, port: (server.address() as AddressInfo).port };
}

const greetingOf = async (socket: Socket) => String(await once(socket, "data"));

test("a socket reaches a private address only where that is allowed, in each form that drivers use", async () => {
  const { accepted, port } = await listen();
  const forms = (isAllowed: boolean) => {
    const guard = socketGuard(isAllowed, loopback);
    return [
      guard.socket().connect(port, "127.0.0.1"),
      guard.socket().connect({ port, host: "db.test" }),
      connect({ port, host: "db.test", lookup: guard.lookup }),
      connect({ port, host: "db.test", lookup: guard.lookup, autoSelectFamily: false }),
    ].map((socket) => {
      socket.write("early");
      return greetingOf(socket).catch((error: unknown) => error);
    });
  };
  for (const refusal of await Promise.all(forms(false))) expect(refusal).toMatchObject({ code: "ADDRESS_NOT_ALLOWED" });
  expect(accepted).toEqual([]);
  expect(await Promise.all(forms(true))).toEqual(["hello", "hello", "hello", "hello"]);
});

test("a Unix socket is refused", async () => {
  const path = join(mkdtempSync(join(tmpdir(), "toolgate-")), "db");
  const { accepted } = await listen({ path });
  const guard = socketGuard(true);
  await expect(greetingOf(guard.socket().connect(path))).rejects.toThrow("no Unix socket");
  await expect(greetingOf(guard.socket().connect({ path }))).rejects.toThrow("no Unix socket");
  expect(() => guard.check(path, 5432)).toThrow("no Unix socket");
  expect(accepted).toEqual([]);
});
