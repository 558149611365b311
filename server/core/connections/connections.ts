import type { Core } from "../core";

/** The live links of the connections in use. */
export class Connections {
  protected core!: Core;

  start(core: Core): void {
    this.core = core;
  }

  stop(): Promise<void> {
    return Promise.resolve();
  }
}
