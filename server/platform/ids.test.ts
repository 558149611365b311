import { expect, test } from "vitest";
import { newId } from "./ids";

test("ids are distinct version 7 UUIDs that start with their time", () => {
  const before = Date.now();
  const ids = Array.from({ length: 2000 }, newId);
  expect(new Set(ids.map((id) => id.slice(15))).size).toBe(ids.length);
  for (const id of ids) {
    expect(id).toMatch(/^[\da-f]{8}-[\da-f]{4}-7[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/);
    const ms = parseInt(id.slice(0, 13).replace("-", ""), 16);
    expect(ms >= before && ms <= Date.now()).toBe(true);
  }
});
