import {
  BSON,
  MongoClient,
  MongoServerError,
  MongoServerSelectionError,
  type AbstractCursor,
  type Document,
} from "mongodb";
import { messageOf, ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import type { Deadline } from "@/server/platform/outbound/exchange";
import { shorten } from "@/server/platform/text";
import { writeAddress } from "../address";
import type { DataPolicy, Site } from "../connector";
import { connectorLimits } from "../limits";
import { connectSeconds, readAddress } from "../support/read-address";
import { callersMistake } from "../support/refusals";
import { maxGatheredBytes, msLeft } from "../support/rows";
import { requireSafeView, type Views } from "./policy";

/** The others read local files, go through a proxy, take the machine's own credentials or skip certificate checks. */
const allowedOptions = `authSource authMechanism replicaSet directConnection loadBalanced tls ssl readPreference
  readPreferenceTags readConcernLevel maxStalenessSeconds srvServiceName appName retryReads retryWrites w
  connectTimeoutMS serverSelectionTimeoutMS maxIdleTimeMS`.split(/\s+/);

function addressFor(site: Site) {
  const address = readAddress(site, allowedOptions);
  const { options, path, hosts } = address;
  if (options.getAll("authMechanism").some((one) => !/^(SCRAM-SHA-(1|256)|PLAIN|DEFAULT)$/i.test(one)))
    throw invalidArgument("url", "can have only SCRAM-SHA-256, SCRAM-SHA-1 or PLAIN as `authMechanism`");
  if (!/^\/[^/]+$/.test(path))
    throw invalidArgument("url", "must name a database after the host, as in mongodb://host/shop");
  for (const { host, port = 27017 } of hosts) site.guard.check(host, port);
  const usual = { appName: "toolgate", serverSelectionTimeoutMS: 3000, connectTimeoutMS: connectSeconds * 1000 };
  for (const [name, value] of Object.entries(usual)) if (!options.has(name)) options.set(name, String(value));
  return writeAddress({ ...address, query: options.toString() });
}

export interface CollectionInfo {
  name: string;
  type?: string;
  options?: { viewOn?: string; pipeline?: unknown };
}

/** The one database that the address names. */
export class Database {
  readonly policy: DataPolicy;
  private readonly client: MongoClient;
  private refusedMember: ToolgateError | undefined;

  constructor(private readonly site: Site) {
    const address = addressFor(site);
    this.policy = site.policy;
    try {
      this.client = new MongoClient(address, {
        lookup: site.guard.lookup,
        ...(site.caCertificate && { ca: site.caCertificate }),
        maxPoolSize: 10,
        socketTimeoutMS: (connectorLimits.mostSeconds + connectSeconds) * 1000,
        bsonRegExp: true,
      });
    } catch (error) {
      throw invalidArgument("url", `is no address that MongoDB's driver takes: ${messageOf(error)}`);
    }
    this.client.on("serverHeartbeatSucceeded", ({ reply }) => this.dropRefusedMembers(reply));
    // So that a refusal is not blamed for an outage.
    this.client.on("serverHeartbeatFailed", () => (this.refusedMember = undefined));
  }

  /**
   * The driver connects to every member that a server names, and a literal address passes no lookup.
   * This event comes before the driver reads the reply.
   */
  private dropRefusedMembers(hello: Record<string, unknown>): void {
    const isAllowed = (member: unknown) => {
      const [, host, port] = /^(\[[\da-f:.]+\]|[\w.-]+):(\d+)$/i.exec(String(member)) ?? [];
      try {
        if (host) this.site.guard.check(host, Number(port));
        return host !== undefined;
      } catch (error) {
        this.refusedMember = error as ToolgateError;
        return false;
      }
    };
    for (const list of ["hosts", "passives", "arbiters"])
      if (list in hello) hello[list] = [hello[list]].flat().filter(isAllowed);
  }

  /** Connects if need be, so a call after an outage starts afresh. */
  async use<Result>(
    work: (db: ReturnType<MongoClient["db"]>, admin: ReturnType<MongoClient["db"]>) => Promise<Result>,
  ) {
    try {
      await this.client.connect();
      return await work(this.client.db(), this.client.db("admin"));
    } catch (error) {
      throw error instanceof MongoServerSelectionError ? (this.refusedMember ?? error) : error;
    }
  }

  collections(deadline: Deadline, nameOnly = false): Promise<CollectionInfo[]> {
    // With both, an account that may read only some collections can list those.
    const options = { nameOnly, authorizedCollections: nameOnly, ...timeLimit(deadline) };
    return this.use(async (db) =>
      (await db.listCollections({}, options).toArray()).sort((a, b) => (a.name < b.name ? -1 : 1)),
    );
  }

  /** Asked on each read, since a view can be redefined at any time. */
  async requireSafeViews(names: Iterable<string>, deadline: Deadline): Promise<void> {
    if (!this.policy.masked_columns?.length) return;
    const definitions = (await this.collections(deadline)).filter(({ type }) => type === "view");
    const views: Views = new Map(definitions.map(({ name, options }) => [name, [options?.viewOn, options?.pipeline]]));
    for (const name of names) requireSafeView(this.policy, views, name);
  }

  close = () => this.client.close();
}

export const timeLimit = (deadline: Deadline) => ({ maxTimeMS: msLeft(deadline) });

/** For a cursor opened with `raw`. Stops at `maxRows`, or once the documents are too large together. */
export async function gather(cursor: AbstractCursor, maxRows: number, options: BSON.DeserializeOptions = {}) {
  const documents: Document[] = [];
  let bytes = 0;
  for await (const raw of cursor as AsyncIterable<Buffer>) {
    if (documents.length === maxRows || bytes >= maxGatheredBytes) return { documents, hasMore: true };
    documents.push(BSON.deserialize(raw, { promoteLongs: false, bsonRegExp: true, ...options }));
    bytes += raw.length;
  }
  return { documents, hasMore: false };
}

const [unauthorized, authenticationFailed, timeLimitExceeded, atlasError] = [13, 18, 50, 8000];
/** The server is starting, stopping or changing its role, or can't reach another. */
const passingCodes = new Set([6, 7, 89, 91, 133, 134, 189, 262, 9001, 10107, 11600, 11602, 13435, 13436]);

export function explain(error: unknown): ToolgateError | undefined {
  if (error instanceof MongoServerSelectionError) {
    const causes = [...(error.reason?.servers.values() ?? [])].map((server) => server.error?.cause);
    const refusal = causes.find((cause) => cause instanceof ToolgateError);
    if (refusal || /certificate/i.test(error.message)) return refusal;
    const message = `Could not reach MongoDB: ${error.message}. Check that it is running. Where a replica set's own host names can't be reached, add directConnection=true to the address.`;
    return new ToolgateError("UPSTREAM_ERROR", message, { sent: false }, { retryable: true });
  }
  if (error instanceof BSON.BSONError)
    return new ToolgateError("INVALID_ARGUMENTS", `${error.message}.`, { sent: false });
  if (!(error instanceof MongoServerError)) return undefined;
  const code = Number(error.code);
  const says = `MongoDB answered: ${shorten(error.message, 1000).replace(/\.?$/, ".")}`;
  const details = { sent: false, upstream_code: error.codeName ?? code };
  if (code === authenticationFailed || (code === atlasError && /bad auth/i.test(says)))
    return new ToolgateError("AUTH_EXPIRED", `${says} For a user of another database, add ?authSource=admin.`, details);
  if (code === unauthorized && /requires authentication/.test(says))
    return new ToolgateError("AUTH_REQUIRED", says, details);
  if (code === timeLimitExceeded) return new ToolgateError("UPSTREAM_TIMEOUT", "MongoDB ran out of time for the read.");
  if (passingCodes.has(code)) return new ToolgateError("UPSTREAM_ERROR", says, details, { retryable: true });
  return callersMistake(says, details);
}
