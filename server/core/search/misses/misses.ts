import type { Core } from "../../core";

/** Searches that found nothing. */
export class Misses {
  core?: Core;

  start(core: Core): void {
    this.core = core;
  }

  stop(): void {
    this.core = undefined;
  }
}
