import type Sqlite from "better-sqlite3";
import { systemCodeOf } from "../../errors";
import type { RecordEntry, RecordSink } from "../database";
import type { Postings, TallyRow } from "../spending/postings";
import { connectSqlite } from "./connection";
import { prepareMoneyReads, toPostingRows } from "./posting-statements";
import { prepareRecordWrite, toRecordRow, type Batch } from "./record-statements";
import type { RecordThread } from "./record-thread";

// Past this, the disk is too slow for the event loop to wait on.
const quickCommitMs = 1;
// Only the thread's connection checkpoints the log, so it gets a turn now and then.
const maxDirectInARow = 100;

/**
 * Commits in a worker thread, but for a lone call on a quick disk: waking the thread and being woken by it would take
 * longer than the commit, and nobody else is there to be held up.
 */
export class SqliteRecordSink implements RecordSink {
  private readonly connection: Sqlite.Database;
  private readonly writeDirectly: (batch: Batch) => void;
  private moneyReads: ReturnType<typeof prepareMoneyReads> | undefined;
  private directInARow = 0;
  private wasAlone = false;
  /** A running average of lone commits. */
  private commitMs = 0;

  constructor(
    file: string,
    private readonly thread: RecordThread,
  ) {
    this.connection = connectSqlite(file).exec("PRAGMA busy_timeout = 0; PRAGMA wal_autocheckpoint = 0");
    this.writeDirectly = prepareRecordWrite(this.connection);
  }

  async write(entries: RecordEntry[], postings?: Postings): Promise<void> {
    const batch = { rows: entries.map(toRecordRow), postings: postings && toPostingRows(postings) };
    const isAlone = Math.max(entries.length, postings?.opened.length ?? 0) === 1;
    const isQuiet = this.wasAlone && isAlone;
    this.wasAlone = isAlone;
    const startedMs = performance.now();
    const mayWait = isQuiet && this.commitMs < quickCommitMs && this.directInARow++ < maxDirectInARow;
    if (!mayWait || !this.tryDirectly(batch)) {
      this.directInARow = 0;
      await this.thread.write(batch);
    }
    if (isQuiet) this.commitMs += (performance.now() - startedMs - this.commitMs) / 16;
  }

  readTallies(memberIds: string[], names: string[]): Promise<TallyRow[]> {
    return (this.moneyReads ??= prepareMoneyReads(this.connection)).readTallies(memberIds, names);
  }

  findHolds(ids: string[]): Promise<string[]> {
    return (this.moneyReads ??= prepareMoneyReads(this.connection)).findHolds(ids);
  }

  async close(): Promise<void> {
    this.connection.close();
    await this.thread.close();
  }

  /** The event loop never waits for a lock: its holder may be a transaction that needs the loop to finish. */
  private tryDirectly(batch: Batch): boolean {
    try {
      this.writeDirectly(batch);
      return true;
    } catch (error) {
      if (systemCodeOf(error)?.startsWith("SQLITE_BUSY")) return false;
      throw error;
    }
  }
}
