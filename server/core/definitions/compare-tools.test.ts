import fc from "fast-check";
import { expect, test } from "vitest";
import { compareTools } from "./compare-tools";
import { reconcile } from "./pending-changes";

const definitions = fc.uniqueArray(
  fc.record({
    sourceKey: fc.constantFrom("a", "b", "c", "d"),
    description: fc.constantFrom("one", "two"),
    effect: fc.constantFrom("read", "write"),
    inputSchema: fc.constantFrom('{"a":1,"b":2}', '{"b":2,"a":1}', "{}"),
    binding: fc.constant("{}"),
  }),
  { selector: ({ sourceKey }) => sourceKey },
);
const known = (stored, isMissing = false) => ({ id: stored.sourceKey, stored, isMissing });

test("accepting all that a refresh found leaves nothing for the next to find", async () => {
  await fc.assert(
    fc.asyncProperty(definitions, definitions, fc.boolean(), async (approved, listed, wereMissing) => {
      const found = await compareTools(
        approved.map((one) => known(one, wereMissing)),
        listed,
      );
      const tools = new Map(approved.map((one) => [one.sourceKey, known({ ...one }, wereMissing)]));
      for (const id of found.returnedIds) tools.get(id).isMissing = false;
      for (const id of found.nowWritingIds) tools.get(id).stored.effect = "write";
      for (const { kind, stored } of found.differences) {
        if (kind === "removed") tools.delete(stored.sourceKey);
        else tools.set(stored.sourceKey, known(stored));
      }
      expect(Object.values(await compareTools([...tools.values()], listed)).flat()).toEqual([]);

      const waiting = found.differences.map(({ kind, stored }) => ({ ...stored, kind, id: stored.sourceKey }));
      expect(await reconcile(waiting, found.differences)).toEqual({ fresh: [], outdatedIds: [] });
    }),
    { seed: 1, numRuns: 300 },
  );
});
