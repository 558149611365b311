import { LRUCache } from "lru-cache";
import type { Database } from "@/server/platform/database/database";
import { windowsOf, type Windows } from "./windows";

export interface Attempt {
  /** 0 if it may go ahead, or else how long until one may. */
  waitMs: number;
  /** For an attempt that turned out not to count, such as a right password. */
  takeBack: () => Promise<void>;
}

// So that a flood of refused attempts costs the database one statement a second.
const refusalRememberedMs = 1000;

/** Allows each key `limit` attempts in `seconds`, across replicas. */
export class Throttle {
  private readonly windows: Windows;
  /** When each one's window ends. */
  private refused: LRUCache<string, number> | undefined;

  /** `name` sets its counts apart from every other throttle's. */
  constructor(
    private readonly database: Database,
    name: string,
    readonly limit: number,
    seconds: number,
  ) {
    this.windows = windowsOf(database, name, seconds * 1000);
  }

  async attempt(key: string): Promise<Attempt> {
    const refusedUntilMs = this.refused?.get(key) ?? 0;
    if (refusedUntilMs > Date.now()) return refusal(refusedUntilMs);
    const { added, endsMs } = await this.windows.take(key, { limit: this.limit, wanted: 1 });
    if (added === 0) {
      if (this.database.kind !== "sqlite")
        (this.refused ??= new LRUCache({ max: 1000, ttl: refusalRememberedMs })).set(key, endsMs);
      return refusal(endsMs);
    }
    return {
      waitMs: 0,
      takeBack: async () => {
        await this.windows.giveBack(key, endsMs, 1);
        this.refused?.delete(key);
      },
    };
  }
}

const refusal = (endsMs: number): Attempt => ({
  waitMs: Math.max(1, endsMs - Date.now()),
  takeBack: () => Promise.resolve(),
});
