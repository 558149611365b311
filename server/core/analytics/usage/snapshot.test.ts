import { expect, test } from "vitest";
import type { Grouped } from "./group";
import { packSnapshot, unpackSnapshot } from "./snapshot";

test.each([0, 1, 100, 101, 250])("a snapshot of %i groups comes back whole", async (count) => {
  const groups = Array.from({ length: count }, (_, at) => ({ key: `"工具" ${at}`, count: at }));
  const grouped = { total: { count }, groups } as Grouped;
  expect(unpackSnapshot(await packSnapshot(grouped))).toEqual(grouped);
});
