import { mentions } from "./access";
import { policyNameOf, type Catalog, type Relation } from "./catalog";
import { maskedUse, refuse } from "./refusals";
import type { Mask } from "./scope";

interface Target {
  relation: Relation;
  masks: Map<string, Mask>;
  /** For a view, a masked column of any table under it. */
  maskBelow?: Mask;
  updated: string[];
}

/** A table that is written to has no stand-in, so whether the write fails, and how, must not hang on a masked value. */
export async function requireWritable({ relation, masks, maskBelow, updated }: Target, catalog: Catalog) {
  const table = policyNameOf(relation);
  const refuseWrite = (reason: string, column?: string) =>
    refuse(`\`${table}\` can't be changed${reason}`, { table, ...(column && { column }) });
  if (relation.kind === "system") throw refuseWrite(": it is the server's own, and may hold its settings.");
  if (maskBelow)
    throw refuseWrite(`: it is a view over the masked \`${maskBelow.column}\`. Change its table.`, maskBelow.column);
  // Its `tableoid` and its errors name the partition that a row is in.
  for (const [name, { column }] of masks)
    if (relation.splitKeys?.some((key) => mentions(key, name)))
      throw maskedUse(column, "to pick the partitions that a write changes");

  if (masks.size === 0 || updated.length === 0) return;
  for (const tied of await catalog.findTiedColumns(relation)) {
    const [mask] = tied.flatMap((name) => masks.get(name) ?? []);
    const guess = tied.find((name) => updated.some((one) => mentions(one, name)) && !masks.has(name));
    if (mask && guess !== undefined)
      throw refuseWrite(
        ` in \`${guess}\`: the database holds it against the masked \`${mask.column}\`, so a failure would tell of that value.`,
        mask.column,
      );
  }
}
