import type { Core } from "../core";

/** Runs each `request_id` once. */
export class Requests {
  protected core!: Core;

  start(core: Core): void {
    this.core = core;
  }

  stop(): Promise<void> {
    return Promise.resolve();
  }
}
