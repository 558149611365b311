import fc from "fast-check";
import { expect, test } from "vitest";
import { forEachTerm, packLists, toTermList, unpackLists } from "./term-list";

test("a list gives back each term with its strength, in order", () => {
  const pair = fc.tuple(fc.oneof(fc.nat(300), fc.nat(2 ** 30)), fc.integer({ min: 1, max: 255 }));
  const property = fc.property(fc.array(pair, { maxLength: 100, size: "max" }), (pairs) => {
    const strengths = new Map(pairs);
    const read = [];
    forEachTerm(
      toTermList(strengths.keys(), (term) => strengths.get(term)),
      (term, strength) => read.push([term, strength]),
    );
    expect(read).toEqual([...strengths].sort(([a], [b]) => a - b));
  });
  fc.assert(property, { seed: 1 });
});

test("packed lists come back as they were", () => {
  const lists = fc.array(fc.array(fc.oneof(fc.nat(300), fc.nat(2 ** 30))));
  fc.assert(
    fc.property(lists, (given) => void expect(unpackLists(packLists(given))).toEqual(given)),
    { seed: 1 },
  );
});
