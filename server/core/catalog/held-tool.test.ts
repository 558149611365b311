import fc from "fast-check";
import { expect, test } from "vitest";
import { holdTools } from "./held-tool";

test("a held tool gives back its own schema and binding, whatever their size and characters", () => {
  const text = fc
    .tuple(fc.string({ unit: "binary" }), fc.constantFrom(0, 1, 50, 500, 5000, 150_000))
    .map(([piece, count]) => piece.repeat(count));
  const property = fc.property(fc.array(fc.record({ inputSchema: text, binding: text })), (definitions) => {
    const rows = definitions.map((one, id) => ({ ...one, id: String(id), updatedAt: new Date(0) }));
    const held = holdTools(rows).map(({ id, inputSchema, binding }) => ({ id, inputSchema, binding }));
    expect(held).toEqual(definitions.map((one, id) => ({ ...one, id: String(id) })));
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
});
