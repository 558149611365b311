import type { Core } from "../core";

export class Payments {
  start(_core: Core): void {}

  stop(): void {}
}
