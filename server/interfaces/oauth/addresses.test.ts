import { expect, test } from "vitest";
import { issuerFor, requireOwnResource } from "./addresses";

const fixed: any = { isUrlFixed: true, publicUrl: "http://localhost:3000" };
const unfixed = { ...fixed, isUrlFixed: false };

test("a public address is the only issuer and resource; without one, any loopback name is as good", () => {
  const request: any = { headers: { host: "127.0.0.1:3000" } };
  expect([issuerFor(fixed, request), issuerFor(unfixed, request)]).toEqual([fixed.publicUrl, "http://127.0.0.1:3000"]);
  const naming = (core, resource: string) => () => requireOwnResource(core, core.publicUrl, [resource]);
  expect(naming(unfixed, "http://127.0.0.1:3000/mcp")).not.toThrow();
  expect(naming(unfixed, "http://127.0.0.1:3001/mcp")).toThrow("gives tokens for");
  expect(naming(fixed, "http://127.0.0.1:3000/mcp")).toThrow("gives tokens for");
});
