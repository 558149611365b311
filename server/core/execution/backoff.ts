import type { Core } from "../core";

/** Holds calls back from an upstream that is failing. */
export class Backoff {
  protected core!: Core;

  start(core: Core): void {
    this.core = core;
  }

  stop(): Promise<void> {
    return Promise.resolve();
  }
}
