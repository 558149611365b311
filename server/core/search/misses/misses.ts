import type { OperationContext } from "../../operations/operation";
import type { Hit } from "../ranking/ranking";
import type { Core } from "../../core";

/** Searches that found nothing. */
export class Misses {
  core?: Core;

  start(core: Core): void {
    this.core = core;
  }

  stop(): void {
    this.core = undefined;
  }

  noteSearch(_context: OperationContext, _query: string, _service: string, _hits: readonly Hit[]): void {}
}
