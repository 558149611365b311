import { posix } from "node:path";
import { unescape } from "node:querystring";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeLiteral } from "../openapi/import/path-template";
import { findAmbiguity, isUnder, tidyPath } from "./request-path";

const pieces = ["/", "/", ".", "..", "a", "%2e", "%2f", "%25", "%5c", "2e", "2F", "\\", ";", "%3b", " ", "．", "?"];

test("an allowed path stays under its prefix, however often a server decodes and resolves it", () => {
  let allowed = 0;
  const staysInside = (tail: string[]) => {
    const path = tidyPath(`/open/${tail.join("")}`);
    if (findAmbiguity(path) || !isUnder("/open", path)) return;
    allowed++;
    let seen = new URL(`http://localhost${encodeLiteral(path)}`).pathname;
    for (let proxies = 0; proxies < 5; proxies++) {
      seen = unescape(seen).normalize("NFKC").replaceAll("\\", "/");
      expect(posix.normalize(seen.replace(/;[^/]*/g, ""))).toMatch(/^\/open\//);
    }
  };
  fc.assert(fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 6 }), staysInside), {
    seed: 1,
    numRuns: 5000,
  });
  expect(allowed).toBeGreaterThan(500);
});
