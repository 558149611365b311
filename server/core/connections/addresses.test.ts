import { expect, test } from "vitest";
import { displayUrl, secretsInAddress } from "./addresses";

test("a key that stands alone in a query is a secret, and a plain flag is none", () => {
  const key = "R4nd0mT0k3nV4lu3Xy12Zq98";
  const url = new URL(`https://tools.example/mcp?${key}&verbose`);
  expect(displayUrl(url)).toBe("https://tools.example/mcp?…&verbose=…");
  expect(secretsInAddress(url)).toEqual([key]);
});
