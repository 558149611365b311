import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeColumn, encodeColumn, TimeColumn } from "./columns";

test("times are stored as they are and come back exactly, however long a block's span", () => {
  const instants = fc.array(
    fc.oneof(
      fc.nat(1000),
      fc.maxSafeNat().map((ms) => ms % 2 ** 34),
    ),
    { minLength: 1 },
  );
  const property = fc.property(instants, (distances) => {
    const times = Float64Array.from(distances, (ms) => 1_800_000_000_000 + ms).sort();
    const stored = encodeColumn(new TimeColumn(times));
    expect(new Float64Array(stored.buffer)).toEqual(times);
    const column = decodeColumn("times", Buffer.from(stored)) as TimeColumn;
    expect(times.map((_, place) => column.at(place))).toEqual(times);
    for (const ms of times) expect(column.placeOf(ms)).toBe(times.indexOf(ms));
    expect([column.placeOf(0), column.placeOf(Infinity)]).toEqual([0, times.length]);
  });
  fc.assert(property, { seed: 1 });
});
