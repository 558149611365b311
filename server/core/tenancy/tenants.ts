import { Mutex, withTimeout, type MutexInterface } from "async-mutex";
import type { ChangeListener, Database } from "@/server/platform/database/database";
import {
  scopeToOrganization,
  type ScopedClient,
  type ScopedTransaction,
} from "@/server/platform/database/organization-scope";
import type { RecordWriter } from "@/server/platform/database/record-writer";
import { ToolgateError } from "@/server/platform/errors";
import { limits } from "@/server/platform/limits";

type WholeTopic =
  | "access"
  | "ai"
  | "catalog"
  | "connections"
  | "defaults"
  | "members"
  | "pauses"
  | "search"
  | "skills"
  | "wallet"
  | "workflows";

/**
 * What a change can make stale: all that is cached under a topic, or after a slash, one key of it. Plans are the
 * instance's, so that topic drops every organization's callers.
 */
export type Topic = WholeTopic | `${WholeTopic}/${string}` | "plans";

type Watch = (organizationId: string, key?: string) => void;

// A change's message starts with an organization's id.
const noteMark = "!";
const transactionLimits = { maxWait: 30_000, timeout: limits.transactionSeconds * 1000 };
/** A change holds on every replica within a second, so caches are trusted only while this fresh. */
const trustedForMs = 900;
const changesWaiting = new ToolgateError(
  "OVERLOADED",
  "Too many of your organization's changes are waiting for their turn. Nothing was changed. Retry shortly.",
  { retry_after_seconds: 5 },
);

/** Each organization's rows and caches. A change drops the caches that it affects before it is acknowledged. */
export class Tenants implements ChangeListener {
  private readonly clients = new Map<string, ScopedClient>();
  private readonly caches: Record<WholeTopic, Map<string, Map<string, Promise<unknown>>>> = {
    access: new Map(),
    ai: new Map(),
    catalog: new Map(),
    connections: new Map(),
    defaults: new Map(),
    members: new Map(),
    pauses: new Map(),
    search: new Map(),
    skills: new Map(),
    wallet: new Map(),
    workflows: new Map(),
  };
  private readonly watchers: [WholeTopic, Watch][] = [];
  private readonly hearers: ((note: string) => void)[] = [];
  private isCaching = true;
  private changeCount = 0;
  /** On the clock of `performance.now()`. Absent where there are no other replicas to hear. */
  private trustedUntilMs: number | undefined;
  private readonly doubters: (() => void)[] = [];
  private readonly turns = new Map<string, MutexInterface>();

  constructor(
    private readonly database: Database,
    private readonly records: RecordWriter,
  ) {}

  rows(organizationId: string): ScopedClient {
    let client = this.clients.get(organizationId);
    if (!client) this.clients.set(organizationId, (client = scopeToOrganization(this.database.client, organizationId)));
    return client;
  }

  /** Holds the promise and not its value, so a load that a change overtakes is dropped with the rest. */
  cached<T>(
    organizationId: string,
    topic: WholeTopic,
    key: string,
    load: (rows: ScopedClient) => Promise<T>,
  ): Promise<T> {
    // The channel is late. Waiting for its verdict costs less than loading everything again would.
    if (this.isInDoubt())
      return new Promise((resolve) => this.doubters.push(() => resolve(this.cached(organizationId, topic, key, load))));
    const known = this.caches[topic].get(organizationId)?.get(key);
    if (known) return known as Promise<T>;
    const loading = load(this.rows(organizationId));
    if (this.isCaching) {
      const cache = this.caches[topic].get(organizationId) ?? new Map<string, Promise<unknown>>();
      this.caches[topic].set(organizationId, cache.set(key, loading));
      loading.catch(() => cache.delete(key));
    }
    return loading;
  }

  /** One organization's changes take turns, so what `write` reads stays true until it commits. */
  async change<T>(
    organizationId: string,
    topics: Topic[],
    write: (rows: ScopedTransaction, revision: number) => Promise<T>,
  ): Promise<T> {
    const message = [organizationId, ...topics].join(" ");
    // SQLite has one writer and no queue for it, so a run of changes would starve the calls' records.
    await this.records.catchUp();
    const endTurn = this.database.kind === "postgresql" ? await this.turnOf(organizationId).acquire() : undefined;
    try {
      return await this.rows(organizationId).$transaction(async (rows) => {
        const { revision } = await rows.organization.update({
          where: { id: organizationId },
          data: { revision: { increment: 1 } },
        });
        const result = await write(rows, revision);
        if (topics.length > 0) await this.database.announce(rows, message);
        return result;
      }, transactionLimits);
    } finally {
      endTurn?.();
      // After a failure too: a commit whose answer was lost may have happened.
      this.onChange(message);
    }
  }

  /** This moment, for `mayHaveChangedSince`. */
  get mark(): number {
    return this.changeCount;
  }

  mayHaveChangedSince(mark: number): boolean {
    return mark !== this.changeCount || !this.isCaching || this.isInDoubt();
  }

  /** `watch` runs after a change, on this replica or another, has dropped that topic's caches. */
  onStale(topic: WholeTopic, watch: Watch): void {
    this.watchers.push([topic, watch]);
  }

  /** Sends a short note, which makes nothing stale, to every replica that is listening. */
  broadcast(note: string): Promise<void> {
    return this.database.announce(this.database.client, noteMark + note);
  }

  onBroadcast(hear: (note: string) => void): void {
    this.hearers.push(hear);
  }

  onChange(message: string): void {
    if (message.startsWith(noteMark)) {
      for (const hear of this.hearers) hear(message.slice(noteMark.length));
      return;
    }
    this.changeCount++;
    const [organizationId = "", ...topics] = message.split(" ");
    if (topics.includes("plans")) for (const caches of [this.caches.access, this.caches.members]) caches.clear();
    // A change of access that names the members whom it concerns spares the others a reload of their rules.
    if (topics.includes("access") && !topics.some((topic) => topic.startsWith("members/"))) topics.push("members");
    const stale = topics.map((topic) => topic.split("/"));
    const keysOf = (wanted: string) => stale.filter(([topic]) => topic === wanted).map(([, key]) => key);
    for (const [topic, caches] of Object.entries(this.caches))
      for (const key of keysOf(topic)) {
        if (key) caches.get(organizationId)?.delete(key);
        else caches.delete(organizationId);
      }
    for (const [topic, watch] of this.watchers) for (const key of keysOf(topic)) watch(organizationId, key);
  }

  onChannelState(isUp: boolean): void {
    const hasMissedChanges = isUp && !this.isCaching;
    this.changeCount++;
    this.isCaching = isUp;
    for (const caches of Object.values(this.caches)) caches.clear();
    this.onCaughtUp(performance.now());
    if (hasMissedChanges)
      for (const organizationId of this.clients.keys()) for (const [, watch] of this.watchers) watch(organizationId);
  }

  onCaughtUp(asOfMs: number): void {
    this.trustedUntilMs = asOfMs + trustedForMs;
    for (const resume of this.doubters.splice(0)) resume();
  }

  private isInDoubt(): boolean {
    return this.trustedUntilMs !== undefined && this.isCaching && performance.now() > this.trustedUntilMs;
  }

  /** Waiting for the row's lock instead, one organization's changes could hold every connection of the pool. */
  private turnOf(organizationId: string): MutexInterface {
    let turn = this.turns.get(organizationId);
    if (!turn)
      this.turns.set(organizationId, (turn = withTimeout(new Mutex(), transactionLimits.timeout, changesWaiting)));
    return turn;
  }
}
