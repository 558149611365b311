import type { Core } from "../core";

export class Pruner {
  start(_core: Core): void {}
  async stop(): Promise<void> {}
}
