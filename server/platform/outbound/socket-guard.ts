import { Socket, type LookupFunction, type TcpSocketConnectOpts } from "node:net";
import { ToolgateError } from "../errors";
import { guardedLookup, refusalOfHost, systemResolver, type Resolver } from "./address-guard";
import type { OutboundScope } from "./outbound-client";

/** The address guard, in the forms that drivers take. Each refuses with a `ToolgateError`. */
export interface SocketGuard {
  /** Not yet connected. Its `connect` is guarded. */
  socket(): Socket;
  /** For a driver that makes its own sockets. Node looks up no literal address, so `check` those. */
  lookup: LookupFunction;
  check(host: string, port: number): void;
}

export type ConnectOptions = TcpSocketConnectOpts & Pick<OutboundScope, "isOwnLink"> & { host: string };

type Connect = (this: Socket, ...args: unknown[]) => Socket;

/** Read at each use, since a data-plane agent puts its allow list there. */
export const currentConnect = () => Reflect.get(Socket.prototype, "connect") as Connect;

const noUnixSocket = () =>
  new ToolgateError("ADDRESS_NOT_ALLOWED", "Toolgate connects to no Unix socket. Give a host and a port.", {
    reason: "unix_socket",
  });

/** Every form of `connect`'s arguments as options. Throws for a Unix socket. */
function optionsOf([first, second]: unknown[]): ConnectOptions {
  const given = typeof first === "object" ? first : { port: first, host: typeof second === "string" ? second : "" };
  const { path, host, port } = given as { path?: string; host?: string; port?: unknown };
  if (path || Number.isNaN(Number(port))) throw noUnixSocket();
  return { ...given, host: host || "localhost", port: Number(port) };
}

/** A socket's `connect` that first passes its options through `guard`. A refusal arrives as the socket's `error`. */
export function guardedConnect(guard: (options: ConnectOptions) => ConnectOptions, next?: Connect) {
  return function (this: Socket, ...given: unknown[]): Socket {
    // `net.connect` hands its arguments over as one list.
    const args = Array.isArray(given[0]) ? (given[0] as unknown[]) : given;
    let options: ConnectOptions;
    try {
      options = guard(optionsOf(args));
    } catch (error) {
      // As for a failed lookup: what is written meanwhile waits, and fails for the real reason.
      Object.assign(this, { connecting: true });
      process.nextTick(() => this.destroy(error as Error));
      return this;
    }
    return (next ?? currentConnect()).call(
      this,
      options,
      args.find((arg) => typeof arg === "function"),
    );
  };
}

export function socketGuard(allowPrivateNetwork: boolean, resolver: Resolver = systemResolver): SocketGuard {
  const lookup = guardedLookup(resolver, allowPrivateNetwork);
  const check = (host: string) => {
    if (host.includes("/") || host.includes("\0") || host.endsWith(".sock")) throw noUnixSocket();
    const refusal = refusalOfHost(host.replace(/^\[|\]$/g, ""), allowPrivateNetwork);
    if (refusal) throw refusal;
  };
  const connect = guardedConnect((options) => {
    check(options.host);
    return { ...options, lookup, autoSelectFamily: true };
  });
  return { lookup, check, socket: () => Object.assign(new Socket(), { connect }) };
}
