import { endOfTurn } from "../end-of-turn";
import type { Entry, RecordEntry, RecordSink } from "./database";
import { MoveWriter } from "./spending/move-writer";

interface Waiting {
  entry: Entry;
  resolve: () => void;
  reject: (error: unknown) => void;
}

// Bounds a batch's memory; one entry may still be larger.
const maxBatchCharacters = 16_000_000;

const isPlain = (entry: Entry): entry is RecordEntry => entry.moves === undefined;

/** Group commit: whatever arrives during one synced write shares the next. */
export class RecordWriter {
  /** Whether the latest batch could not be stored. */
  isFailing = false;
  onCommit?: (entries: number, ms: number, hasFailed: boolean) => void;
  private readonly queue: Waiting[] = [];
  private latest: Promise<unknown> | undefined;
  private draining: Promise<void> | undefined;
  private readonly moves: MoveWriter;

  constructor(private readonly sink: RecordSink) {
    this.moves = new MoveWriter(sink);
  }

  get waitingCount(): number {
    return this.queue.length;
  }

  /** Resolves once the entry is on disk. */
  store(entry: Entry): Promise<void> {
    return (this.latest = new Promise<void>((resolve, reject) => {
      this.queue.push({ entry, resolve, reject });
      this.draining ??= this.drain();
    }));
  }

  /** Resolves once the entries that are waiting now have been written, or have failed. */
  async catchUp(): Promise<void> {
    await this.latest?.catch(() => undefined);
  }

  async flush(): Promise<void> {
    await this.draining;
  }

  private async drain(): Promise<void> {
    while (this.queue.length > 0) {
      await endOfTurn();
      // A tick comes after every promise that is ready, so the calls that waited for the same turn join the batch.
      await new Promise((resolve) => process.nextTick(resolve));
      const batch = this.takeBatch();
      const entries = batch.map(({ entry }) => entry);
      const startedMs = performance.now();
      try {
        await (entries.every(isPlain) ? this.sink.write(entries) : this.moves.write(entries));
        this.isFailing = false;
        for (const { resolve } of batch) resolve();
      } catch (error) {
        this.isFailing = true;
        for (const { reject } of batch) reject(error);
      }
      this.onCommit?.(entries.length, performance.now() - startedMs, this.isFailing);
    }
    this.draining = undefined;
  }

  private takeBatch(): Waiting[] {
    let characters = 0;
    const overflow = this.queue.findIndex(({ entry: { payload } }) => {
      characters += (payload?.request?.length ?? 0) + (payload?.response?.length ?? 0);
      return characters > maxBatchCharacters;
    });
    return this.queue.splice(0, overflow === -1 ? this.queue.length : overflow + 1);
  }
}
