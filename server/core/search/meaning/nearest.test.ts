import fc from "fast-check";
import { expect, test } from "vitest";
import { nearestTools } from "./nearest";
import { quantize, similarity, vectorOf, VectorTable, type Vector } from "./vectors";

const dimensions = 768;
const vector = (numbers: number[]) => vectorOf(quantize(numbers));

function tableOf(vectors: Vector[]) {
  const table = new VectorTable();
  vectors.forEach((one, index) => table.add(String(index), one));
  return table;
}

function randomOf(seed: number) {
  const next = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  return { next, dense: () => Array.from({ length: dimensions }, () => next() + next() + next() - 1.5) };
}

const mix = (a: number[], b: number[], share: number) => a.map((value, index) => value + share * (b[index] ?? 0));

test("a byte a dimension keeps the cosine", () => {
  const cosine = (a: number[], b: number[]) =>
    a.reduce((sum, value, index) => sum + value * (b[index] ?? 0), 0) / Math.hypot(...a) / Math.hypot(...b);
  const property = fc.property(fc.integer({ min: 1, max: 1e9 }), fc.nat(30), (seed, tenths) => {
    const { dense } = randomOf(seed);
    const a = dense();
    const b = mix(dense(), a, tenths / 10);
    return Math.abs(similarity(vector(a), vector(b)) - cosine(a, b)) < 0.003;
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

const { next, dense } = randomOf(7);
const lean = dense();
const sparse = () => Array.from({ length: dimensions }, (): number => (next() < 0.02 ? 1 : 0));

test.each([
  ["dense", dense, 0],
  ["all lean one way", dense, 2],
  ["sparse", sparse, 0],
])("among more vectors than are compared exactly, the near one is found and no other: %s", (_, draw, leaning) => {
  const meanings = Array.from({ length: 2500 }, draw);
  const embed = (meaning: number[]) => vector(mix(meaning, lean, leaning));
  const all = tableOf(meanings.map(embed));
  for (let index = 1; index < meanings.length; index += 250) {
    const query = embed(mix(meanings[index] ?? [], draw(), 0.8));
    expect(nearestTools(query, all, () => 1)).toEqual([{ toolId: String(index), match: "strong", score: 1 }]);
    const hidingIt = nearestTools(query, all, (id) => (id === String(index) ? 0 : 1));
    expect(hidingIt.filter(({ match }) => match === "strong")).toEqual([]);
  }
});

test("a query that is like every tool, or like none, finds nothing", () => {
  const all = tableOf(Array.from({ length: 3 }, () => vector([1, 2, 3])));
  expect(nearestTools(vector([1, 2, 3]), all, () => 1)).toEqual([]);
  expect(nearestTools(vector([0, 0, 0]), all, () => 1)).toEqual([]);
});
