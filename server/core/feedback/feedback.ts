import type { Core } from "../core";

export class Feedback {
  start(_core: Core): void {}

  stop(): void {}
}
