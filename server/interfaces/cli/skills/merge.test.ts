import fc from "fast-check";
import { expect, test } from "vitest";
import { planMerge } from "./merge";

const marks = (entries) => new Map<string, string>(Object.entries(entries));
const versions = fc.dictionary(fc.constantFrom("a", "b", "c"), fc.constantFrom("1", "2", "3")).map(marks);

test("a pull takes no file that was edited here, and misses none that changed there", () => {
  fc.assert(
    fc.property(versions, versions, versions, (base, local, remote) => {
      const { taken, conflicts } = planMerge(base, local, remote, false);
      for (const path of ["a", "b", "c"]) {
        if (local.get(path) !== base.get(path)) expect(taken).not.toContain(path);
        if (![base.get(path), local.get(path)].includes(remote.get(path)))
          expect([...taken, ...conflicts]).toContain(path);
      }
    }),
    { seed: 1 },
  );
});

test.each([
  ["a name in another letter case", {}, { "readme.md": "1" }, { "README.md": "2" }, "readme.md"],
  ["a file in a folder that became a file", { a: "folder" }, { a: "folder", "a/b": "1" }, { a: "2" }, "a/b"],
  ["a link in place of a folder", { a: "folder" }, { a: "other" }, { a: "folder", "a/b": "1" }, "a"],
])("%s is in the way", (_, base, local, remote, path) => {
  expect(planMerge(marks(base), marks(local), marks(remote), false).conflicts).toEqual([path]);
});
