import { expect, test } from "vitest";
import { flagChooser } from "./garbage";
import { megabyte } from "./limits";

/** After each look, which is a size and an unused part in megabytes. */
function favoursSize(...looks: [number, number][]): boolean[] {
  const flagsFor = flagChooser();
  return looks.map(([size, unused]) =>
    flagsFor({ heapBytes: size * megabyte, oldBytes: size * megabyte, unusedOldBytes: unused * megabyte })
      .split(" ")
      .includes("--optimize-for-size"),
  );
}

const sparse = (size: number) => Array.from({ length: 4 }, (): [number, number] => [size, 20]);

test("a small heap is never compacted, and a large one only once it has stayed sparse", () => {
  expect(favoursSize(...sparse(60))).not.toContain(true);
  expect(favoursSize(...sparse(120))).toEqual([false, false, false, true]);
});

test("compacting goes on with full pages, and ends when the heap grows quickly or becomes small", () => {
  expect(favoursSize(...sparse(120), [130, 0], [125, 0], [200, 0]).slice(4)).toEqual([true, true, false]);
  expect(favoursSize(...sparse(120), [60, 20]).at(-1)).toBe(false);
});
