import fc from "fast-check";
import { BSON, Double, Long } from "mongodb";
import { expect, test } from "vitest";
import { parseJson, stringifyJson } from "@/server/platform/json";
import { fromExtendedJson, toExtendedJson } from "./extended-json";

const stored = (value: unknown) =>
  BSON.deserialize(BSON.serialize({ value }), { promoteLongs: false }).value as unknown;
const shownAndSentBack = (value: unknown) =>
  stored(fromExtendedJson(parseJson(stringifyJson(toExtendedJson(stored(value))))));

test("a value that was shown is the same value when it is sent back", () => {
  const longs = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n });
  // JSON has no negative zero, and MongoDB takes it as equal to zero.
  const doubles = fc.double().filter((value) => !Object.is(value, -0));
  const property = fc.property(longs, doubles, fc.date({ noInvalidDate: true }), (long, double, date) => {
    expect(String(shownAndSentBack(Long.fromBigInt(long)))).toBe(String(long));
    expect(shownAndSentBack(new Double(double))).toBe(double);
    expect(shownAndSentBack(date)).toEqual(date);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a plain number keeps the digits that it was written with", () => {
  const read = (text: string) => String(fromExtendedJson(parseJson(text)));
  for (const text of ["9007199254740993", "1234567890123456800", "12345678901234567890123", "0.12345678901234567891"])
    expect(read(text)).toBe(text);
});
