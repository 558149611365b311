import type { Core } from "../core";

/** What people have let connected apps do. */
export class Grants {
  core?: Core;

  start(core: Core): void {
    this.core = core;
  }

  stop(): void {
    this.core = undefined;
  }
}
