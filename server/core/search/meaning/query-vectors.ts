import { LRUCache } from "lru-cache";
import { isRefusedInput } from "../../models/model-client";
import { meaningLimits } from "../tuning/limits";
import type { Embedder } from "./embedder";
import { vectorOf, type Vector } from "./vectors";

export type Trouble = "slow" | "failing" | "refused";

const requestSeconds = 10;
const [firstRetryMs, lastRetryMs] = [1000, 30_000];

/** Queries' vectors. Once the endpoint has let a search down, none waits for it until it has answered in time again. */
export class QueryVectors {
  private readonly known = new LRUCache<string, Vector | "refused">({ max: meaningLimits.cachedQueries });
  private readonly asking = new Map<string, Promise<Vector | Trouble>>();
  private outage: { trouble: Trouble; waitMs: number; retryAt: number } | undefined;

  constructor(
    private readonly embedder: Embedder,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  get isDown(): boolean {
    return this.outage !== undefined;
  }

  async of(text: string): Promise<Vector | Trouble> {
    const known = this.known.get(text);
    if (known) return known;
    const { outage } = this;
    if (!outage) return this.asking.get(text) ?? this.ask(text);
    if (this.asking.size === 0 && performance.now() >= outage.retryAt) void this.ask(text);
    return outage.trouble;
  }

  /** A late answer is still kept, for the next search with this text. */
  private ask(text: string): Promise<Vector | Trouble> {
    const asking = new Promise<Vector | Trouble>((resolve) => {
      let isSettled = false;
      const settle = (outcome: Vector | Trouble, cause?: unknown) => {
        if (isSettled) return;
        isSettled = true;
        clearTimeout(timer);
        if (outcome === "slow" || outcome === "failing") this.noteOutage(outcome, cause);
        else this.outage = undefined;
        resolve(outcome);
      };
      const { queryWaitMs } = meaningLimits;
      const timer = setTimeout(() => settle("slow", `A search got no answer in ${queryWaitMs / 1000} s.`), queryWaitMs);
      void this.fetch(text)
        .then(settle, (error: unknown) => settle("failing", error))
        .finally(() => this.asking.delete(text));
    });
    this.asking.set(text, asking);
    return asking;
  }

  private async fetch(text: string): Promise<Vector | "refused"> {
    try {
      const vector = vectorOf((await this.embedder.embed([text], requestSeconds))[0] as Int8Array);
      this.known.set(text, vector);
      return vector;
    } catch (error) {
      if (!isRefusedInput(error)) throw error;
      // One caller's odd query must not turn meaning off for the others. Its complaint may quote the query.
      this.known.set(text, "refused", { ttl: lastRetryMs });
      return "refused";
    }
  }

  private noteOutage(trouble: Trouble, cause: unknown): void {
    const now = performance.now();
    // Searches that fail together count once.
    if (this.outage && now < this.outage.retryAt) return;
    const waitMs = Math.min(this.outage ? this.outage.waitMs * 2 : firstRetryMs, lastRetryMs);
    this.outage = { trouble, waitMs, retryAt: now + waitMs };
    this.onFailure(cause);
  }
}
