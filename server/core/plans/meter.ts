import type { Core } from "../core";

export class Meter {
  start(_core: Core): void {}
  async stop(): Promise<void> {}
}
