import type { Core } from "../core";

/** The calls that this replica is running. */
export class CallsInFlight {
  protected core!: Core;

  start(core: Core): void {
    this.core = core;
  }

  stop(): Promise<void> {
    return Promise.resolve();
  }
}
