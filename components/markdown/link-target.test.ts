import { expect, test } from "vitest";
import { linkTarget } from "./link-target";

test.each([
  ["./a%20b.md#top", { kind: "file", path: "docs/a b.md" }],
  ["../assets/logo.png?raw=1", { kind: "file", path: "assets/logo.png" }],
  ["100%.md", { kind: "file", path: "docs/100%.md" }],
  ["#Quick-Start", { kind: "heading", id: "user-content-quick-start" }],
  ["HTTPS://example.com/a", { kind: "web", url: "HTTPS://example.com/a" }],
])("%s leads where its author meant", (address, target) => {
  expect(linkTarget(address, "docs/guide.md")).toEqual(target);
});

test.each([
  "../../x",
  "%2e%2e/%2e%2e/x",
  "/api/v1/keys",
  "//example.com/a",
  "javascript:void(0)",
  "data:text/html,a",
  "",
])("%j leads nowhere", (address) => {
  expect(linkTarget(address, "docs/guide.md")).toEqual({ kind: "none" });
});
