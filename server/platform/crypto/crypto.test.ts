import { scryptSync } from "node:crypto";
import { expect, test } from "vitest";
import { Keyring } from "./keyring";
import { hashPassword, isPasswordCorrect } from "./passwords";

test("a sealed value opens only in its place, under its secret, and unaltered", () => {
  const keyring = new Keyring("one root secret");
  const sealed = keyring.seal("the token", "row 1");
  expect(keyring.open(sealed, "row 1")).toBe("the token");
  expect(keyring.seal("the token", "row 1")).not.toBe(sealed);
  expect(() => keyring.open(sealed, "row 2")).toThrow();
  expect(() => keyring.open(sealed.slice(0, -4), "row 1")).toThrow();
  expect(() => new Keyring("another").open(sealed, "row 1")).toThrow("another root secret");
});

test("a resealed value opens only under the newest secret, still only in its place, and grows once", () => {
  const [first, second, third] = [new Keyring("first"), new Keyring("second"), new Keyring("third")];
  const once = second.reseal(first.seal("the token", "row 1"), first);
  const twice = third.reseal(once, second);
  expect([second.open(once, "row 1"), third.open(twice, "row 1")]).toEqual(["the token", "the token"]);
  expect(twice).toHaveLength(once.length);
  expect(() => third.open(twice, "row 2")).toThrow();
  expect(() => third.open(twice.replace(".resealed", ""), "")).toThrow();
  for (const retired of [first, second])
    expect(() => retired.open(twice.replace(third.keyId, retired.keyId), "row 1")).toThrow();
});

test("a password matches however its accents were composed", async () => {
  const stored = await hashPassword("caf\u00e9 au lait");
  expect(await isPasswordCorrect("cafe\u0301 au lait", stored)).toBe(true);
  expect(await isPasswordCorrect("cafe au lait", stored)).toBe(false);
  expect(await isPasswordCorrect("", undefined)).toBe(false);
});

test("a password that was hashed at the earlier cost still matches", async () => {
  const key = scryptSync("an old password", "salt", 32, { N: 2 ** 14, r: 8, p: 5 });
  const stored = `scrypt$16384$8$5$salt$${key.toString("base64url")}`;
  expect(await isPasswordCorrect("an old password", stored)).toBe(true);
  expect(await isPasswordCorrect("another password", stored)).toBe(false);
});
