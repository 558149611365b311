import type { CallPayload, CallRecord, PrismaClient } from "./generated/sqlite/client";
import type { Moves } from "./spending/moves";
import type { Postings, TallyRow } from "./spending/postings";

/** Both databases' clients come from one schema, so one's types stand for both. */
export type Client = PrismaClient;

export interface RecordEntry {
  record: CallRecord;
  payload: Pick<CallPayload, "request" | "response">;
  moves?: Moves;
}

/** Money may also move without a record. */
export type Entry = RecordEntry | { record?: undefined; payload?: undefined; moves: Moves };

/** Stores a batch in one synced transaction. An entry replaces an earlier one with its id. */
export interface RecordSink {
  write(entries: RecordEntry[], postings?: Postings): Promise<void>;
  readTallies(memberIds: string[], names: string[]): Promise<TallyRow[]>;
  /** Those of the ids that a hold still has. */
  findHolds(ids: string[]): Promise<string[]>;
  close(): Promise<void>;
}

export interface ChangeListener {
  onChange(message: string): void;
  /** While the channel is down, changes go unheard, so nothing may be cached. */
  onChannelState(isUp: boolean): void;
  /** Every change that was committed before `asOfMs`, on the clock of `performance.now()`, has been heard. */
  onCaughtUp?(asOfMs: number): void;
}

export type SqlValue = string | number | Date | Uint8Array | null;

/** What a worker thread needs to connect by itself. */
export interface DatabaseAddress {
  kind: "sqlite" | "postgresql";
  /** A file, or a connection string. */
  location: string;
}

export interface Database extends DatabaseAddress {
  /** Sees every organization. Tenants' rows go through `scopeToOrganization`. */
  client: Client;
  records: RecordSink;
  /**
   * Runs one write off the event loop, where Prisma's SQLite driver would run it. Each `?` takes a value. Answers how
   * many rows it changed.
   */
  writeAside(sql: string, values: SqlValue[]): Promise<number>;
  /** Tells the other replicas, if and when `transaction` commits. */
  announce(transaction: Pick<Client, "$executeRaw">, message: string): Promise<void>;
  /** How long its server has answered without a break, or undefined while it doesn't. The embedded one has none. */
  reachableForMs?(): number | undefined;
  listen(listener: ChangeListener): Promise<void>;
  close(): Promise<void>;
}

export function isUniqueViolation(error: unknown): boolean {
  return error instanceof Error && "code" in error && error.code === "P2002";
}
