import type { Core } from "../core";

export class Alerts {
  start(_core: Core): void {}
  async stop(): Promise<void> {}
}
