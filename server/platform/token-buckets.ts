const maxKeys = 20_000;

/** A bucket for each key, in bounded memory. Past the bound, the keys that were heard from longest ago start afresh. */
export class TokenBuckets {
  /** When each bucket is full again. Two generations, since an LRU cache would take its memory before its first use. */
  private recent = new Map<string, number>();
  private older = new Map<string, number>();

  constructor(private readonly rate: { burst: number; perSecond: number }) {}

  /** Answers 0 if there was a token, and else the milliseconds until there is one. */
  take(key: string, now = performance.now()): number {
    const tokenMs = 1000 / this.rate.perSecond;
    const owedMs = Math.max(0, (this.recent.get(key) ?? this.older.get(key) ?? now) - now);
    const waitMs = Math.max(0, owedMs - (this.rate.burst - 1) * tokenMs);
    if (this.recent.size >= maxKeys / 2) [this.older, this.recent] = [this.recent, new Map<string, number>()];
    this.recent.set(key, now + owedMs + (waitMs === 0 ? tokenMs : 0));
    return waitMs;
  }
}
