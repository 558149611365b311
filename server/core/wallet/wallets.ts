import type { Core } from "../core";

export class Wallets {
  start(_core: Core): void {}

  stop(): void {}
}
