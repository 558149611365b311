import fc from "fast-check";
import { expect, test } from "vitest";
import { toColumns } from "./columns";
import { countIn, select } from "./select";

const names = fc.nat(20).map(String);
const durations = fc.oneof(fc.constantFrom(0, 0.01, 2.55, 2.56, 2.57, 40_000_000), fc.nat(1000));
const row = fc.record({ memberId: names, toolName: names, service: names, durationMs: fc.option(durations) });
const fields = { member: "memberId", tool: "toolName", service: "service" };
const filters = fc.record({
  conditions: fc.array(fc.tuple(fc.constantFrom(...Object.keys(fields)), fc.array(names, { maxLength: 8 })), {
    maxLength: 3,
  }),
  minDurationMs: fc.option(fc.oneof(durations, fc.constantFrom(2.555, 1e12)), { nil: undefined, freq: 2 }),
});

test("looking records up finds what testing each one does", () => {
  const property = fc.property(fc.array(row, { size: "medium" }), filters, fc.nat(1), (rows, filter, start) => {
    const columns = toColumns(rows as never, ["member", "tool", "durations"]);
    const slice = { columns, start: Math.min(start, rows.length), end: rows.length };
    const { conditions, minDurationMs } = filter;
    const passes = (record) =>
      conditions.every(([name, wanted]) => wanted.includes(record[fields[name]])) &&
      (minDurationMs === undefined || (record.durationMs ?? -1) >= minDurationMs);
    const expected = [...rows.keys()].filter((place) => place >= start && passes(rows[place]));
    expect([...select(slice, filter as never)]).toEqual(expected);
    expect(countIn(slice, filter as never)).toBe(expected.length);
  });
  fc.assert(property, { seed: 1, numRuns: 1500 });
});
