import type { Core } from "../core";

export class Skills {
  start(_core: Core): void {}
  async stop(): Promise<void> {}
}
