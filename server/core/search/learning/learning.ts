import type { Core } from "../../core";

/** Which tools were run after which searches. */
export class Learning {
  core?: Core;

  start(core: Core): void {
    this.core = core;
  }

  stop(): void {
    this.core = undefined;
  }
}
