import { setTimeout as sleep } from "node:timers/promises";
import { digest } from "@/server/platform/crypto/tokens";
import { ToolgateError } from "@/server/platform/errors";
import { letCallsFinish, mapInTurns } from "@/server/platform/pacing";
import { shorten } from "@/server/platform/text";
import type { Catalog, CatalogTool } from "../../catalog/catalog";
import { wordsOf } from "../../catalog/tool-names";
import { isRefusedInput } from "../../models/model-client";
import { meaningLimits } from "../tuning/limits";
import type { Embedder } from "./embedder";
import type { VectorStore } from "./vector-store";
import { vectorOf, VectorTable, type Vector } from "./vectors";

const digestsPerRead = 100;
const followMs = 500;
const [firstRetryMs, lastRetryMs] = [1000, 60_000];

/** All that is sent of a tool. */
function textOf({ service, sourceName, description }: CatalogTool): string {
  const text = `${service.displayName}: ${wordsOf(sourceName).join(" ")}. ${description}`;
  return shorten(text.trim(), meaningLimits.toolTextCharacters);
}

const digests = new WeakMap<CatalogTool, string>();

/** By the digest of a text, the tools that have it. */
type Plan = Map<string, [CatalogTool, ...CatalogTool[]]>;

async function planOf(catalog: Catalog): Promise<Plan> {
  const plan: Plan = new Map();
  await mapInTurns(catalog.tools.values(), (tool) => {
    if (!tool.isOffered || !tool.service.enabled) return;
    const key = digests.get(tool) ?? digest(textOf(tool));
    digests.set(tool, key);
    if (!plan.get(key)?.push(tool)) plan.set(key, [tool]);
  });
  return plan;
}

/** Keeps a vector in memory for each tool of a catalog: a stored one, or else one that it asks for and stores. */
export class ToolVectors {
  table = new VectorTable();
  /** How many tools should have a vector, and how many of them the endpoint won't take. */
  counts = { tools: 0, refused: 0 };
  /** Attempts that have failed since the last one that worked. */
  failures = 0;
  private plan: Plan = new Map();
  private readonly vectors = new Map<string, Vector>();
  private readonly refused = new Set<string>();
  /** When a request with each text last failed. Those go last, in case one of them breaks the endpoint. */
  private readonly failedAt = new Map<string, number>();
  private batchSize: number = meaningLimits.textsPerRequest;
  private isStale = false;
  private working: Promise<void> | undefined;

  constructor(
    private readonly loadCatalog: () => Promise<Catalog>,
    private readonly embedder: Embedder,
    private readonly store: VectorStore,
    private readonly signal: AbortSignal,
    private readonly onFailure: (error: unknown) => void,
  ) {}

  get isBehind(): boolean {
    return this.working !== undefined;
  }

  /** Brings them up to the catalog, in the background. */
  update(): void {
    this.isStale = true;
    this.working ??= this.work();
  }

  /** For after `signal` has aborted. */
  async stopped(): Promise<void> {
    await this.working;
  }

  private async work(): Promise<void> {
    do {
      try {
        await this.catchUp();
        this.failures = 0;
      } catch (error) {
        this.isStale = true;
        await this.backOff(error);
      }
      await this.store.release().catch(() => undefined);
    } while (this.isStale && !this.signal.aborted);
    this.working = undefined;
  }

  private async backOff(error: unknown): Promise<void> {
    const { signal } = this;
    if (signal.aborted) return;
    this.onFailure(error);
    const askedMs = error instanceof ToolgateError ? Number(error.details.retry_after_seconds ?? 0) * 1000 : 0;
    const waitMs = Math.min(Math.max(askedMs, firstRetryMs * 2 ** this.failures++), lastRetryMs);
    await sleep(waitMs, undefined, { signal, ref: false }).catch(() => undefined);
  }

  private async catchUp(): Promise<void> {
    this.isStale = false;
    await this.adopt(await planOf(await this.loadCatalog()));
    const unread = this.missingOf([...this.plan.keys()]);
    if (unread.length === 0) return;
    while (unread.length > 0) {
      this.signal.throwIfAborted();
      await this.hold(await this.store.read(unread.splice(0, digestsPerRead)));
      await letCallsFinish(0);
    }
    const missing = this.missingOf([...this.plan.keys()]);
    missing.sort((a, b) => (this.failedAt.get(a) ?? 0) - (this.failedAt.get(b) ?? 0));
    // A newer catalog starts it over, so that nothing is sent of a service that has just been removed.
    while (missing.length > 0 && !this.isOvertaken()) {
      const batch = missing.splice(0, this.batchSize);
      await this.fetch(batch);
      missing.unshift(...this.missingOf(batch));
      await letCallsFinish(0);
    }
    if (this.isOvertaken()) return;
    this.failedAt.clear();
    // In the catalog's order, and not that of their arrival, so that every replica ranks alike.
    await this.adopt(this.plan);
    await this.store.sweep(this.plan);
  }

  private isOvertaken(): boolean {
    return this.isStale || this.signal.aborted;
  }

  private missingOf(keys: string[]): string[] {
    return keys.filter((key) => !this.vectors.has(key) && !this.refused.has(key));
  }

  private async adopt(plan: Plan): Promise<void> {
    const [table, counts] = [new VectorTable(), { tools: 0, refused: 0 }];
    await mapInTurns(plan, ([key, tools]) => {
      const vector = this.vectors.get(key);
      counts.tools += tools.length;
      if (this.refused.has(key)) counts.refused += tools.length;
      if (vector) for (const { id } of tools) table.add(id, vector);
    });
    for (const key of this.vectors.keys()) if (!plan.has(key)) this.vectors.delete(key);
    [this.plan, this.table, this.counts] = [plan, table, counts];
  }

  private async hold(found: Map<string, Int8Array>): Promise<void> {
    await mapInTurns(found, ([key, values]) => {
      const vector = vectorOf(values);
      this.vectors.set(key, vector);
      for (const { id } of this.plan.get(key) ?? []) this.table.add(id, vector);
    });
  }

  /** One replica asks the endpoint, and the others read what it stores. */
  private async fetch(batch: string[]): Promise<void> {
    const mayAsk = await this.store.claim();
    await this.hold(await this.store.read(batch));
    const keys = this.missingOf(batch);
    if (keys.length === 0) return;
    if (!mayAsk) return sleep(followMs, undefined, { signal: this.signal });
    try {
      const texts = keys.map((key) => textOf(this.plan.get(key)?.[0] as CatalogTool));
      const answers = await this.embedder.embed(texts, meaningLimits.requestSeconds);
      const found = new Map(keys.map((key, index) => [key, answers[index] as Int8Array]));
      await this.store.write(found);
      await this.hold(found);
      this.failures = 0;
    } catch (error) {
      const isTooSlow = error instanceof ToolgateError && error.code === "UPSTREAM_TIMEOUT";
      // Endpoints cap a request's texts, some at ten, and a small machine takes long over many.
      if (isTooSlow || isRefusedInput(error)) this.batchSize = Math.ceil(keys.length / 2);
      if (!isRefusedInput(error)) {
        for (const key of keys) this.failedAt.set(key, performance.now());
        throw error;
      }
      if (keys.length === 1) await this.passOver(keys[0] as string, error);
    }
  }

  /** One text that the endpoint won't take must not hold up the rest. */
  private async passOver(key: string, error: unknown): Promise<void> {
    // If it won't take the plainest text either, the fault is not this one's.
    await this.embedder.probe();
    this.refused.add(key);
    this.counts.refused += this.plan.get(key)?.length ?? 0;
    this.batchSize = meaningLimits.textsPerRequest;
    this.onFailure(error);
  }
}
