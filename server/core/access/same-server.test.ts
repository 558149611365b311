import { expect, test } from "vitest";
import { isSameServer } from "./same-server";

test.each([
  ["https://api.example.com/a", "http://API.example.com./b", true],
  ["http://localhost:81", "http://127.1:81", true],
  ["http://app.localhost.:81", "http://[::1]:81", true],
  ["http://0.0.0.0:81", "http://[::ffff:127.0.0.2]:81", true],
  ["http://192.0.2.1", "http://[::ffff:c000:201]", true],
  ["http://localhost:81", "http://localhost:82", false],
  ["https://api.example.com", "https://example.com", false],
])("%s and %s: %s", (a, b, isSame) => {
  expect(isSameServer(new URL(a), new URL(b))).toBe(isSame);
});
