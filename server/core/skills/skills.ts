import type { Core } from "../core";
import { Shelves } from "./shelves";
import { Sweeper } from "./sweeper";
import { Trees } from "./trees";
import { UseCounts } from "./use-counts";

/** What a running gateway holds of skills. */
export class Skills {
  readonly trees = new Trees();
  shelves!: Shelves;
  uses!: UseCounts;
  sweeper!: Sweeper;

  start(core: Core): void {
    this.shelves = new Shelves(core.database.client, core.tenants);
    this.uses = new UseCounts(core.tenants);
    this.sweeper = new Sweeper(core);
  }

  async stop(): Promise<void> {
    await Promise.all([this.uses.stop(), this.sweeper.stop()]);
  }
}
