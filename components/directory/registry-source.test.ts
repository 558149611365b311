import fc from "fast-check";
import { expect, test } from "vitest";
import { toRegistrySource } from "./registry-source";

test("a value never leaves its place in the address's query", () => {
  const server = { url: "https://example.com/mcp?key={key}&v=1", headers: [] };
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), (key) => {
      const { searchParams } = new URL(toRegistrySource(server, () => key).url);
      expect(Object.fromEntries(searchParams)).toEqual({ key, v: "1" });
    }),
    { seed: 1 },
  );
});

test("a base address, a token pasted with its scheme and an empty optional header work as typed", () => {
  const values = { base: "https://example.com:8443/", token: "bearer abc", team: "" };
  const headers = [
    { name: "Authorization", value: "Bearer {token}" },
    { name: "X-Team", value: "{team}" },
  ];
  expect(toRegistrySource({ url: "{base}/mcp", headers }, (name) => values[name])).toEqual({
    kind: "mcp",
    url: "https://example.com:8443/mcp",
    auth: { type: "bearer", token: "Bearer abc" },
  });
});
