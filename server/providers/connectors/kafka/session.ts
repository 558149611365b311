import { isIP, type Socket } from "node:net";
import { Connection, protocolAPIsById, type API, type ConnectionOptions } from "@platformatic/kafka";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { limits } from "@/server/platform/limits";
import { replyTooLarge, type Deadline } from "@/server/platform/outbound/exchange";
import { within } from "../../mcp/waiting";
import type { Site } from "../connector";
import { explainFailure } from "../failures";
import { connectSeconds, readAddress, withoutBrackets } from "../support/read-address";
import { msLeft } from "../support/rows";
import { explain } from "./failures";
import { apiVersions } from "./requests";

export interface Place {
  host: string;
  port: number;
}

const mechanisms = ["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] as const;

export function readSettings(site: Site) {
  const { scheme, hosts, username, password, path, options } = readAddress(site, ["mechanism"]);
  const mechanism = mechanisms.find((one) => one === (options.get("mechanism") ?? "plain").toUpperCase());
  if (!mechanism) throw invalidArgument("url", "can have only plain, scram-sha-256 or scram-sha-512 as `mechanism`");
  if (path.length > 1) throw invalidArgument("url", "must have no path. A tool takes the topic as an argument");
  return {
    guard: site.guard,
    seeds: hosts.map(({ host, port = 9092 }) => ({ host: withoutBrackets(host), port })),
    tls: scheme === "kafkas" ? { ca: site.caCertificate } : undefined,
    sasl: username ? { mechanism, username, password } : undefined,
  };
}

export type Settings = ReturnType<typeof readSettings>;

/** One broker, with the versions of each request that it takes. */
export class Broker {
  apis: Awaited<ReturnType<typeof apiVersions.async>> | undefined;
  readonly connection: Connection;
  private readonly broken: Promise<never>;
  private unansweredBytes = 0;

  constructor(options: ConnectionOptions) {
    this.connection = new Connection("toolgate", options);
    this.broken = new Promise((_resolve, reject) => this.connection.on("error", reject));
    this.broken.catch(() => undefined);
  }

  async connect({ host, port }: Place, { guard }: Settings): Promise<this> {
    guard.check(host, port);
    const connecting = this.connection.connect(host, port);
    const { socket } = this.connection;
    // The client takes no lookup of ours. This event gives each address before it is connected to.
    socket.on("lookup", (failure: Error | null, address) => {
      if (!failure) endOnThrow(socket, () => guard.check(address, port));
    });
    this.contain(socket, host);
    await connecting;
    this.apis = await this.ask(apiVersions);
    return this;
  }

  /** The client would gather a reply of any size, and throws out of its listener on one that is not Kafka's. */
  private contain(socket: Socket, host: string): void {
    const emit = socket.emit.bind(socket) as (event: string, ...args: unknown[]) => boolean;
    socket.emit = (event: string, ...args: unknown[]) => {
      if (event !== "data") return emit(event, ...args);
      endOnThrow(socket, () => {
        this.unansweredBytes += (args[0] as Buffer).length;
        if (this.unansweredBytes > limits.upstreamReplyBytes) throw replyTooLarge({ origin: host });
        emit(event, ...args);
      });
      return true;
    };
  }

  takes({ key, version }: { key: number; version: number }): boolean {
    return this.apis?.some((api) => api.key === key && api.min <= version && version <= api.max) ?? true;
  }

  async ask<Args extends unknown[], Reply>(api: API<Args, Reply>, ...args: Args): Promise<Reply> {
    if (!this.takes(api)) {
      const message = `This broker doesn't take the request ${protocolAPIsById[api.key]} v${api.version}, as Kafka does from 2.7 on.`;
      throw new ToolgateError("UPSTREAM_ERROR", message, { sent: false });
    }
    try {
      return await Promise.race([api.async(this.connection, ...args), this.broken]);
    } finally {
      this.unansweredBytes = 0;
    }
  }
}

function endOnThrow(socket: Socket, work: () => void): void {
  try {
    work();
  } catch (error) {
    socket.destroy(error as Error);
  }
}

/**
 * The connections of one call. It uses the client's requests directly: its consumer would join a group, and its
 * producer would retry and create topics.
 */
export class Session {
  /** Set just before a write leaves. */
  isSent = false;
  private readonly connecting = new Map<string, Promise<Broker>>();
  private readonly brokers: Broker[] = [];
  private first: Promise<Broker> | undefined;
  private isOver = false;

  constructor(
    private readonly settings: Settings,
    readonly deadline: Deadline,
  ) {}

  /** Whichever of the address's brokers answers first. */
  anyBroker(): Promise<Broker> {
    return (this.first ??= Promise.any(this.settings.seeds.map((seed) => this.broker(seed))));
  }

  broker(place: Place): Promise<Broker> {
    const name = `${place.host}:${place.port}`;
    const connecting = this.connecting.get(name) ?? this.connect(place);
    this.connecting.set(name, connecting);
    return connecting;
  }

  private async connect(place: Place): Promise<Broker> {
    if (this.isOver) throw new Error("The call is over.");
    const { tls, sasl } = this.settings;
    const times = { connectTimeout: connectSeconds * 1000, requestTimeout: msLeft(this.deadline) + 1000 };
    const broker = new Broker({ tls, tlsServerName: !isIP(place.host), sasl, ...times });
    this.brokers.push(broker);
    return broker.connect(place, this.settings);
  }

  async run<Result>(work: (session: Session) => Promise<Result>): Promise<Result> {
    try {
      return await within(this.deadline, "Kafka", true, work(this));
    } catch (error) {
      const peer = `Kafka at ${[...this.connecting.keys()].at(-1) ?? "its address"}`;
      throw explainFailure(error, { explain: () => explain(error, this.isSent) }, peer, this.isSent);
    } finally {
      this.isOver = true;
      // Closing clears the client's timers, but would wait for a silent broker.
      for (const { connection } of this.brokers) {
        connection.close(() => undefined);
        (connection.socket as Socket | undefined)?.destroy();
      }
    }
  }
}
