import type { Core } from "../../core";

export class Runs {
  start(core: Core): void {
    void core;
  }

  stop(): void {
    return;
  }
}
