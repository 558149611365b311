import type { Core } from "../../core";

export class Usage {
  start(_core: Core): void {}
  async stop(): Promise<void> {}
}
