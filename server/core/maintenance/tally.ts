import { hash } from "node:crypto";
import type { Batch } from "./snapshot";

/** Each table's number of rows and a sum of their digests, which the order of the rows doesn't change. */
export class Tally {
  private readonly tables = new Map<string, { rows: number; sum: bigint }>();
  rows = 0;

  static async of(batches: AsyncIterable<Batch>): Promise<Tally> {
    const tally = new Tally();
    for await (const batch of batches) tally.add(batch);
    return tally;
  }

  add({ table, rows }: Batch): void {
    const totals = this.tables.get(table) ?? { rows: 0, sum: 0n };
    for (const row of rows) totals.sum += BigInt(`0x${hash("sha256", JSON.stringify(row))}`);
    totals.rows += rows.length;
    this.rows += rows.length;
    this.tables.set(table, totals);
  }

  tablesUnlike(other: Tally): string[] {
    return [...new Set([...this.tables.keys(), ...other.tables.keys()])].filter((table) => {
      const [ours, theirs] = [this.tables.get(table), other.tables.get(table)];
      return ours?.rows !== theirs?.rows || ours?.sum !== theirs?.sum;
    });
  }
}
