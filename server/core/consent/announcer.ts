import type { Core } from "../core";

/** Tells webhooks of approvals. */
export class Announcer {
  protected core!: Core;

  start(core: Core): void {
    this.core = core;
  }

  stop(): Promise<void> {
    return Promise.resolve();
  }
}
