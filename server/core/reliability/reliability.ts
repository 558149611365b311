import type { Core } from "../core";

/** How each tool has fared lately. */
export class Reliability {
  core?: Core;

  start(core: Core): void {
    this.core = core;
  }

  stop(): void {
    this.core = undefined;
  }
}
