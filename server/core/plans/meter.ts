import type { Core } from "../core";
import { countCalls, countFormerRecords } from "./call-counts";

export class Meter {
  private core!: Core;
  private firstCount!: Promise<void>;

  start(core: Core): void {
    this.core = core;
    this.firstCount = countFormerRecords(core.database);
  }

  stop(): Promise<void> {
    return this.firstCount;
  }

  async usedByEach(organizationIds: string[], month: string): Promise<Map<string, number>> {
    await this.firstCount;
    return countCalls(this.core.database.client, organizationIds, month);
  }
}
