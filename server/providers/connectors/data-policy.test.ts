import { expect, test } from "vitest";
import { fitToOutline, isWiderDataPolicy } from "./data-policy";

const table = (name: string, columns: string[], more = {}) => ({
  ...{ name, kind: "table" as const, ...more },
  columns: columns.map((column) => ({ name: column, type: "text" })),
});
const outline = [
  table("users", ["email", "a.b"], { otherNames: ["public.users"] }),
  table("hr.pay", ["Amount", "amount"]),
  table("events", ["actor", "actor.email"], { isSampled: true }),
];

test("names are kept as the system spells them", () => {
  const masked_columns = ['"public"."Users"."EMAIL"', "users.email", "users.a.b", "hr.pay.Amount", "events.rare_field"];
  expect(fitToOutline({ tables: ["PUBLIC.USERS", "hr.pay"], masked_columns }, outline)).toEqual({
    tables: ["users", "hr.pay"],
    masked_columns: ["users.email", "users.a.b", "hr.pay.Amount", "events.rare_field"],
  });
});

test.each([
  ["users.emial", /nearest is `users.email`/],
  ["user.email", /table `user`.*nearest is `users`/],
  ["hr.pay.AMOUNT", /column `hr.pay.AMOUNT`/],
  ["events.Actor.email", /nearest is `events.actor.email`/],
])("%s would mask nothing, and is refused", (name, reason) => {
  expect(() => fitToOutline({ masked_columns: [name] }, outline)).toThrow(reason);
});

test("a table that was dropped stops no other edit", () => {
  expect(fitToOutline({ tables: ["gone", "users"] }, outline, { tables: ["gone"] }).tables).toEqual(["gone", "users"]);
});

test("each way to widen a policy is seen as one", () => {
  const before = { tables: ["a"], masked_columns: ["a.b"], max_rows: 10 };
  const edits = [{ tables: undefined }, { tables: ["b"] }, { masked_columns: ["a.c"] }, { max_rows: undefined }];
  for (const edit of [...edits, { writes: "consent" as const }])
    expect(isWiderDataPolicy({ ...before, ...edit }, before)).toBe(true);
  expect(isWiderDataPolicy({ tables: [], masked_columns: ["a.b", "a.c"], max_rows: 9 }, before)).toBe(false);
});
