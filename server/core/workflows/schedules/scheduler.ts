import type { Core } from "../../core";

export class Scheduler {
  start(core: Core): void {
    void core;
  }

  stop(): void {
    return;
  }
}
