import type { Core } from "../core";
import { Companions } from "./recommendations/companions";
import { GatewayFaults } from "./reports/gateway-faults";

/** What feedback holds in memory. */
export class Feedback {
  faults!: GatewayFaults;
  companions!: Companions;

  start({ tenants, usage }: Core): void {
    this.faults = new GatewayFaults(tenants);
    this.companions = new Companions(usage);
  }

  stop(): Promise<void> {
    return this.faults.save();
  }
}
