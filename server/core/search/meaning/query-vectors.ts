import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { isRefusedInput } from "../../models/model-client";
import { meaningLimits } from "../tuning/limits";
import { probeText, type Embedder } from "./embedder";
import { vectorOf, type Vector } from "./vectors";

export type Trouble = "slow" | "failing" | "refused";

const requestSeconds = 10;
const [firstRetryMs, lastRetryMs] = [1000, 30_000];

/** Queries' vectors. Once the endpoint has let a search down, none waits for it until it answers a probe in time. */
export class QueryVectors {
  private readonly known = new LRUCache<string, Vector | "refused">({ max: meaningLimits.cachedQueries });
  private readonly asking = new Map<string, Promise<Vector | Trouble>>();
  private outage: Trouble | undefined;
  private retryMs = firstRetryMs;

  constructor(
    private readonly embedder: Embedder,
    private readonly signal: AbortSignal,
    private readonly onFailure: (cause: unknown) => void,
  ) {}

  get isDown(): boolean {
    return this.outage !== undefined;
  }

  of(text: string): Vector | Trouble | Promise<Vector | Trouble> {
    return this.known.get(text) ?? this.outage ?? this.asking.get(text) ?? this.ask(text);
  }

  private ask(text: string): Promise<Vector | Trouble> {
    const asking = this.fetchInTime(text).then((outcome) => {
      this.asking.delete(text);
      if (outcome !== "slow" && outcome !== "failing") this.retryMs = firstRetryMs;
      else if (!this.outage) void this.sitOut(outcome);
      return outcome;
    });
    this.asking.set(text, asking);
    return asking;
  }

  private async sitOut(trouble: Trouble): Promise<void> {
    for (this.outage = trouble; this.outage;) {
      await sleep(this.retryMs, undefined, { ref: false });
      if (this.signal.aborted) return;
      this.retryMs = Math.min(this.retryMs * 2, lastRetryMs);
      const outcome = await this.fetchInTime(probeText);
      this.outage = typeof outcome === "string" ? outcome : undefined;
    }
  }

  /** A late answer is still kept, for the next search with this text. */
  private fetchInTime(text: string): Promise<Vector | Trouble> {
    const { queryWaitMs } = meaningLimits;
    return new Promise((resolve) => {
      let isLate = false;
      const timer = setTimeout(() => {
        isLate = true;
        this.onFailure(`It gave no answer in ${queryWaitMs / 1000} s, which is as long as a search waits.`);
        resolve("slow");
      }, queryWaitMs);
      this.fetch(text)
        .finally(() => clearTimeout(timer))
        .then(resolve, (error: unknown) => {
          if (!isLate) this.onFailure(error);
          resolve("failing");
        });
    });
  }

  private async fetch(text: string): Promise<Vector | "refused"> {
    try {
      const vector = vectorOf((await this.embedder.embed([text], requestSeconds))[0] as Int8Array);
      this.known.set(text, vector);
      return vector;
    } catch (error) {
      if (!isRefusedInput(error) || text === probeText) throw error;
      // One caller's odd query must not turn meaning off for the others.
      this.known.set(text, "refused", { ttl: lastRetryMs });
      return "refused";
    }
  }
}
