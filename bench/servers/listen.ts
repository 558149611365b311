import type { Server } from "node:http";
import type { AddressInfo } from "node:net";

/** Listens on a free loopback port, and prints the address for the benchmark to read. */
export function listenOnLoopback(server: Server): void {
  // A pooled connection must outlast the other targets' turns, or a call could race its closing.
  server.keepAliveTimeout = 0;
  server.listen(0, "127.0.0.1", () => {
    console.log(`Listening at http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  });
}
