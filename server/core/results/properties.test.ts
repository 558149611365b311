import fc from "fast-check";
import { expect, test } from "vitest";
import { isJsonObject, parseJson, stringifyJson } from "@/server/platform/json";
import { eachItem, parseResultPath, readPath, writeResultPath } from "@/server/platform/result-path";
import { cutToFit, sizeOf } from "./cut";
import { project } from "./projection";
import { readPiece } from "./read-piece";
import { jsonValue as value } from "./testing/json-values";

const seeded = { seed: 1, numRuns: 300 };
const cap = fc.integer({ min: 96, max: 1500 });
const childrenOf = (item) =>
  Array.isArray(item) ? [...item.entries()] : isJsonObject(item) ? Object.entries(item) : [];
const lengthOf = (item) => (typeof item === "string" ? item.length : childrenOf(item).length);

/** Checks that `part` is the start of `whole` at every level, and answers where it falls short. */
function shortfalls(part, whole, place = []) {
  const [kept, total] = [lengthOf(part), lengthOf(whole)];
  expect([typeof part, Array.isArray(part)]).toEqual([typeof whole, Array.isArray(whole)]);
  if (typeof part === "string") expect([...part]).toEqual([...whole].slice(0, [...part].length));
  else if (total === 0) expect(part).toEqual(whole);
  const inner = childrenOf(part).flatMap(([step, child], index) => {
    expect(step).toBe(childrenOf(whole)[index][0]);
    return shortfalls(child, whole[step], [...place, step]);
  });
  return kept < total ? [...inner, { place, kept, total }] : inner;
}

test("a cut result fits, is a part of the original in whole characters, and reports each loss", () => {
  fc.assert(
    fc.property(value, cap, (whole, budget) => {
      const { value: part, cuts } = cutToFit(whole, budget);
      expect(sizeOf(whole, Infinity)).toBe(stringifyJson(whole).length);
      expect(stringifyJson(part).length).toBeLessThanOrEqual(budget);
      expect(cuts).toMatchObject(shortfalls(part, whole));
      expect(cuts.length > 0).toBe(stringifyJson(whole).length > budget);
    }),
    seeded,
  );
});

test("small members outlive the large ones beside them, and a list keeps whole items", () => {
  const rows = Array.from({ length: 100 }, (_, id) => ({ id, name: "row" }));
  const { value: part } = cutToFit({ rows, log: "x".repeat(5000), next: "page-2" }, 300);
  expect(part).toEqual({ rows: rows.slice(0, 6), log: expect.stringMatching(/^x{100,}$/), next: "page-2" });
});

/** Reads a value as a client would: each cut's path and offset give the next piece. */
function readAll(whole, path, limit, offset = 0, asText = false) {
  const { value: piece, cuts } = readPiece(whole, { path, offset, asText, cap: limit });
  expect(stringifyJson(piece).length).toBeLessThanOrEqual(limit);
  const holder = { piece: parseJson(stringifyJson(piece)) };
  for (const cut of cuts) {
    const cutPath = parseResultPath(cut.path);
    const rest = readAll(whole, cutPath, limit, cut.offset, asText);
    const inside = cutPath
      .slice(path.length)
      .map((step, at) => (at === 0 && step >= 0 && Array.isArray(piece) ? step - offset : step));
    const steps = ["piece", ...inside];
    const parent = steps.slice(0, -1).reduce((item, step) => item[step], holder);
    const start = parent[steps.at(-1)];
    parent[steps.at(-1)] = isJsonObject(start) ? { ...start, ...rest } : start.concat(rest);
  }
  return holder.piece;
}

test("following the cuts gives back the whole, as a value or as text", () => {
  fc.assert(
    fc.property(value, cap, (whole, limit) => {
      expect(stringifyJson(readAll(whole, [], limit))).toBe(stringifyJson(whole));
      expect(readAll(whole, [], limit, 0, true)).toBe(stringifyJson(whole));
    }),
    seeded,
  );
});

test("a cut under [] names the item that it is in", () => {
  const whole = { rows: [{ body: "a" }, { body: "b".repeat(900) }, {}] };
  const request = { path: parseResultPath("rows[].body"), offset: 1, asText: false, cap: 200 };
  expect(readPiece(whole, request).cuts).toMatchObject([
    { path: "rows[1].body", total: 900 },
    { path: "rows[].body", offset: 2, total: 3 },
  ]);
});

const pathsIn = (item) =>
  childrenOf(item).flatMap(([step, child]) =>
    [[], ...pathsIn(child)].map((rest) => [typeof step === "number" ? eachItem : step, ...rest]),
  );

function expectPart(part, whole) {
  if (!Array.isArray(part) && !isJsonObject(part)) return expect([whole, null]).toContain(part);
  for (const [step, child] of childrenOf(part)) expectPart(child, whole[step]);
}

test("a projection holds what its paths name, and nothing that the original lacks", () => {
  fc.assert(
    fc.property(value, fc.array(fc.nat(), { minLength: 1, maxLength: 3 }), (inner, choices) => {
      const whole = { inner, other: 1 };
      const all = pathsIn({ inner });
      const paths = choices.map((choice) => all[choice % all.length]);
      const { value: part, projection } = project(whole, [...paths.map(writeResultPath), "nowhere"]);
      expect([projection.missing, Object.keys(part)]).toEqual([["nowhere"], ["inner"]]);
      expectPart(part, whole);
      for (const path of paths) {
        expect(parseResultPath(writeResultPath(path))).toEqual(path);
        expect(readPath(part, path)).toEqual(readPath(whole, path));
      }
    }),
    seeded,
  );
});
