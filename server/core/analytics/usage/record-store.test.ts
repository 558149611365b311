import { expect, test } from "vitest";
import { RecordStore } from "./record-store";

test("a block stays cached until one is packed in its place", async () => {
  const [early, late] = [
    { id: "early", from: 0, to: 10 },
    { id: "late", from: 10, to: 20 },
  ];
  let stored = [early, late];
  const store = new RecordStore({
    async all(sql, [first, to, from]) {
      if (sql.includes("StaleSpan")) return [];
      if (sql.includes("fromMs")) return stored.filter((block) => block.from < to && block.to > from);
      return stored.filter(({ id }) => id === first).map(() => ({ times: Buffer.alloc(8) }));
    },
  });
  const timesOf = async (block) => (await store.columnsOf(block, ["times"]))?.times;
  await store.layoutOf("organization", { from: 0, to: 30 });
  const cached = [await timesOf(early), await timesOf(late)];
  expect(await timesOf(late)).toBe(cached[1]);

  stored = [early, { id: "repacked", from: 10, to: 25 }];
  await store.layoutOf("organization", { from: 15, to: 30 });
  expect(await timesOf(early)).toBe(cached[0]);
  expect(await timesOf(late)).toBeUndefined();
});
