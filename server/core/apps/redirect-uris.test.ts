import fc from "fast-check";
import { expect, test } from "vitest";
import { answerUrl, findRedirectFault, matchesRedirect } from "./redirect-uris";

test.each([
  "https://app.example/back?tenant=1",
  "http://localhost/back",
  "http://127.0.0.1:33418",
  "cursor://anysphere.cursor-mcp/oauth/callback",
  "vscode://vscode.github-authentication/did-authenticate",
  "com.example.app:/done",
])("%s may be registered, and matches itself", (uri) => {
  expect([findRedirectFault(uri), matchesRedirect(uri, uri)]).toEqual([undefined, true]);
});

test.each([
  "JavaScript:alert(1)",
  "java\tscript:alert(1)",
  "data:text/html,hello",
  "file:///notes.txt",
  "blob:https://app.example/1",
  "ms-settings:display",
  "C:/program.exe",
  "http://app.example/back",
  "http://localhost.app.example/back",
  "http://127.0.0.1.app.example/back",
  "http://localhost@app.example/back",
  "https://trusted.example@app.example/back",
  "https://app.example/back#",
  "/back",
])("%s may not", (uri) => {
  expect([findRedirectFault(uri), matchesRedirect(uri, uri)]).toEqual([expect.any(String), false]);
});

test("two addresses match only if they are the same, or differ in nothing but a loopback port", () => {
  const parts = fc.tuple(
    fc.constantFrom("http", "https", "editor"),
    fc.constantFrom("localhost", "127.0.0.1", "[::1]", "app.example"),
    fc.constantFrom("", ":4100", ":50211"),
    fc.constantFrom("/back", "/back/", "/Back", "/back?x=1"),
  );
  const write = ([scheme, ...rest]: string[]) => `${scheme}://${rest.join("")}`;
  fc.assert(
    fc.property(parts, parts, fc.nat(3), (registered, other, place) => {
      const given = registered.map((part, index) => (index === place ? other[index] : part));
      fc.pre(!findRedirectFault(write(registered)));
      const isFreePort = place === 2 && registered[0] !== "editor" && registered[1] !== "app.example";
      expect(matchesRedirect(write(registered), write(given))).toBe(isFreePort || given[place] === registered[place]);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("any state comes back as it went, and adds no parameter", () => {
  fc.assert(
    fc.property(fc.string({ minLength: 1 }), (state) => {
      const url = answerUrl(
        { redirectUri: "editor://back?a=1", state, issuer: "https://tools.example" },
        { code: "c" },
      );
      expect([...new URL(url).searchParams.values()]).toEqual(["1", "c", state, "https://tools.example"]);
    }),
    { seed: 1 },
  );
});
