import fc from "fast-check";
import { expect, test } from "vitest";
import { nameTools } from "./tool-names";

test.each([
  ["getPetById", "shop_get_pet_by_id"],
  ["issues/list-for-repo", "shop_issues_list_for_repo"],
  ["getHTTPStatus", "shop_get_http_status"],
  ["listURLs", "shop_list_urls"],
  ["créer_facture", "shop_creer_facture"],
])("%s is named %s", async (sourceName, name) => {
  expect(await nameTools("shop", [sourceName], [])).toEqual([name]);
});

const sourceName = fc.oneof(
  fc.constantFrom("get_a", "getA", "get-a", "GET A", "天気", "x".repeat(90)),
  fc.string({ unit: "grapheme" }),
);

test("names are valid, unique, and never one that is taken", async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(sourceName), async (sourceNames) => {
      const names = await nameTools("shop", sourceNames, ["shop_get_a"]);
      expect(new Set([...names, "shop_get_a"]).size).toBe(sourceNames.length + 1);
      for (const name of names) expect(name).toMatch(/^shop_[a-z0-9_]{1,59}$/);
    }),
    { seed: 1 },
  );
});

test("names don't depend on the order of the upstream's list", async () => {
  await fc.assert(
    fc.asyncProperty(fc.uniqueArray(sourceName), async (sourceNames) => {
      expect((await nameTools("shop", sourceNames.toReversed(), [])).toReversed()).toEqual(
        await nameTools("shop", sourceNames, []),
      );
    }),
    { seed: 1 },
  );
});
