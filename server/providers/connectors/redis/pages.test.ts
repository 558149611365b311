import fc from "fast-check";
import { expect, test } from "vitest";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { gather } from "./pages";

test("following the cursor gives every row once, whatever the sizes of the server's pages", async () => {
  const pageSizes = fc.array(fc.nat(12), { minLength: 1, maxLength: 8 });
  const property = fc.asyncProperty(pageSizes, fc.integer({ min: 1, max: 20 }), async (sizes, maxRows) => {
    const pages = sizes.map((size, page) => Array.from({ length: size }, (_, row) => [Buffer.from(`${page}.${row}`)]));
    const readPage = (start = "0") => {
      const next = Number(start) + 1;
      return Promise.resolve({ rows: pages[next - 1] ?? [], next: next < pages.length ? String(next) : undefined });
    };
    const seen = [];
    let cursor: string | undefined;
    do {
      const { rows, next_cursor } = await gather(readPage, cursor, { maxRows, deadline: deadlineIn(60) });
      expect(rows.length).toBeLessThanOrEqual(maxRows);
      seen.push(...rows);
      cursor = next_cursor;
    } while (cursor);
    expect(seen).toEqual(pages.flat());
  });
  await fc.assert(property, { seed: 1 });
});

test("no row is lost when a page comes back in another order", async () => {
  const read = (names: string, cursor: string | undefined, maxRows: number) => {
    const rows = names.split(" ").map((name) => [Buffer.from(name)]);
    return gather(() => Promise.resolve({ rows }), cursor, { maxRows, deadline: deadlineIn(60) });
  };
  const { next_cursor } = await read("a b c", undefined, 2);
  expect((await read("a b c", next_cursor, 3)).rows.join()).toBe("c");
  expect((await read("a c b", next_cursor, 3)).rows.join()).toBe("a,c,b");
});
