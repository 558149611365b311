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

test("a password matches however its accents were composed", async () => {
  const stored = await hashPassword("caf\u00e9 au lait");
  expect(await isPasswordCorrect("cafe\u0301 au lait", stored)).toBe(true);
  expect(await isPasswordCorrect("cafe au lait", stored)).toBe(false);
  expect(await isPasswordCorrect("", undefined)).toBe(false);
});
