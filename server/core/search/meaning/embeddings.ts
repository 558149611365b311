import type { Core } from "../../core";

/** Tools' vectors, for organizations that have set an endpoint. */
export class Embeddings {
  core?: Core;

  start(core: Core): void {
    this.core = core;
  }

  stop(): void {
    this.core = undefined;
  }
}
