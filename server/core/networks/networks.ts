import type { Core } from "../core";

export class Networks {
  start(core: Core): void {
    void core;
  }

  stop(): void {
    return;
  }
}
