import fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import { ToolgateError } from "@/server/platform/errors";
import { parameter, toolOf } from "../testing/documents";
import { startRecordingServer } from "../testing/recording-server";

const upstream = await startRecordingServer();
afterAll(upstream.close);

const refused = { code: "INVALID_ARGUMENTS", details: { sent: false } };
const list = ["a", "b"];
const map = { x: 1, y: 2 };

describe("styles", () => {
  test.each([
    ["simple", false, "a,b", "x,1,y,2"],
    ["simple", true, "a,b", "x=1,y=2"],
    ["label", false, ".a,b", ".x,1,y,2"],
    ["label", true, ".a.b", ".x=1.y=2"],
    ["matrix", false, ";v=a,b", ";v=x,1,y,2"],
    ["matrix", true, ";v=a;v=b", ";x=1;y=2"],
  ])("in a path: %s, explode %s", async (style, explode, ofList, ofMap) => {
    const tool = toolOf({ parameters: [parameter("path", "v", { style, explode })] }, { path: "/{v}" });
    expect((await upstream.call(tool, { v: list })).url).toBe(`/${ofList}`);
    expect((await upstream.call(tool, { v: map })).url).toBe(`/${ofMap}`);
  });

  test.each([
    [{}, "v=a&v=b", "x=1&y=2"],
    [{ explode: false }, "v=a,b", "v=x,1,y,2"],
    [{ style: "spaceDelimited" }, "v=a b", "v=x 1 y 2"],
    [{ style: "pipeDelimited" }, "v=a|b", "v=x|1|y|2"],
    [{ style: "deepObject" }, "v[0]=a&v[1]=b", "v[x]=1&v[y]=2"],
    [{ content: { "application/json": {} } }, 'v=["a","b"]', 'v={"x":1,"y":2}'],
  ])("in a query: %j", async (rest, ofList, ofMap) => {
    const tool = toolOf({ parameters: [parameter("query", "v", rest)] });
    expect(decodeURIComponent((await upstream.call(tool, { v: list })).url)).toBe(`/things?${ofList}`);
    expect(decodeURIComponent((await upstream.call(tool, { v: map })).url)).toBe(`/things?${ofMap}`);
  });

  test("in headers and cookies", async () => {
    const version = parameter("header", "Version", { schema: { default: "2024-01-01" } });
    const parameters = [parameter("header", "X-Tags"), version, parameter("cookie", "a"), parameter("cookie", "b")];
    const { headers } = await upstream.call(toolOf({ parameters }), { "X-Tags": list, a: "1; b=2", b: false });
    expect(headers).toMatchObject({ "x-tags": "a,b", version: "2024-01-01", cookie: "a=1%3B%20b%3D2; b=false" });
  });

  test("in 2.0", async () => {
    const parameters = [undefined, "ssv", "tsv", "pipes", "multi"].map((collectionFormat) => ({
      in: "query",
      name: collectionFormat ?? "csv",
      type: "array",
      collectionFormat,
    }));
    const tool = toolOf({ parameters }, { openapi: undefined, swagger: "2.0", host: "kitchen.example" });
    const { url } = await upstream.call(tool, { csv: list, ssv: list, tsv: list, pipes: list, multi: list });
    expect(url).toBe("/things?csv=a,b&ssv=a%20b&tsv=a%09b&pipes=a%7Cb&multi=a&multi=b");
  });

  test("false, zero and empty text are sent; null and what is left out are not", async () => {
    const parameters = ["a", "b", "c", "d", "constructor"].map((name) => parameter("query", name));
    const { url } = await upstream.call(toolOf({ parameters }), { a: false, b: 0, c: "", d: null });
    expect(url).toBe("/things?a=false&b=0&c=");
  });

  test("a path may carry a query, a fragment and a placeholder for several segments", async () => {
    const tool = toolOf({}, { path: "/v1/{+name}:run?beta=true#second" });
    expect((await upstream.call(tool, { name: "a b/c" })).url).toBe("/v1/a%20b/c:run?beta=true");
    await expect(upstream.call(tool, { name: "a/../b" })).rejects.toMatchObject(refused);
    await expect(upstream.call(tool, { name: "a//b" })).rejects.toMatchObject(refused);
  });
});

describe("an argument stays in its place", () => {
  const pieces = [
    ".",
    "..",
    "/",
    "\\",
    "?",
    "#",
    "&",
    "=",
    ";",
    ",",
    "%2e",
    "%",
    "+",
    " ",
    "\t",
    "\r\n",
    "\0",
    "\ud800",
    "é",
    "😀",
    "a",
  ];
  const awkward = fc.array(fc.constantFrom(...pieces), { maxLength: 4 }).map((some) => some.join(""));
  type Sent = Awaited<ReturnType<typeof upstream.call>>;

  function exactOrRefused(
    tool: ReturnType<typeof toolOf>,
    check: (sent: Sent, value: string) => void,
    wrap = (v: string): unknown => v,
  ) {
    const property = fc.asyncProperty(awkward, async (value) => {
      const before = upstream.requests.length;
      try {
        check(await upstream.call(tool, { v: wrap(value) }), value);
      } catch (error) {
        if (!(error instanceof ToolgateError)) throw error;
        expect(error).toMatchObject(refused);
        expect(upstream.requests.length).toBe(before);
      }
    });
    return fc.assert(property, { seed: 1, numRuns: 150 });
  }

  test.each([
    ["simple", ""],
    ["label", "."],
  ])("in a %s path", (style, prefix) =>
    exactOrRefused(
      toolOf({ parameters: [parameter("path", "v", { style })] }, { path: "/a/{v}/z" }),
      ({ url }, value) => {
        expect(url).not.toMatch(/[?#;]/);
        expect(url.split("/").map(decodeURIComponent)).toEqual(["", "a", prefix + value, "z"]);
      },
    ),
  );

  test("in a query", () =>
    exactOrRefused(toolOf({ parameters: [parameter("query", "v", { allowReserved: true })] }), ({ url }, value) => {
      expect([...new URL(url, upstream.origin).searchParams]).toEqual([["v", value]]);
    }));

  test("as a key of a deep object", () =>
    exactOrRefused(
      toolOf({ parameters: [parameter("query", "v", { style: "deepObject" })] }),
      ({ url }, value) => expect([...new URL(url, upstream.origin).searchParams]).toEqual([[`v[${value}]`, "1"]]),
      (value) => ({ [value]: 1 }),
    ));

  test("in a header", () =>
    exactOrRefused(toolOf({ parameters: [parameter("header", "v")] }), ({ headers }, value) => {
      expect(headers.v).toBe(value);
    }));

  test.each(["", ".", "..", "../x", "%2e%2e", "..%2fx", "x\\..", null, []])("%j is no path segment", async (v) => {
    const tool = toolOf({ parameters: [parameter("path", "v")] }, { path: "/a/{v}" });
    await expect(upstream.call(tool, { v })).rejects.toMatchObject(refused);
  });

  test("what only looks awkward is sent", async () => {
    expect((await upstream.call(toolOf({}, { path: "/{v}" }), { v: ".a/b..?#" })).url).toBe("/.a%2Fb..%3F%23");
  });

  test("an item can't pose as two, nor a key as another parameter", async () => {
    const parameters = [parameter("query", "v", { style: "pipeDelimited" }), parameter("query", "filter")];
    await expect(upstream.call(toolOf({ parameters }), { v: ["a|b"] })).rejects.toMatchObject(refused);
    await expect(upstream.call(toolOf({ parameters }), { filter: { V: 1 } })).rejects.toMatchObject(refused);
  });
});

describe("the credential", () => {
  const inQuery = { credential: { type: "api_key", in: "query", name: "key", key: "s&cret" } } as const;
  const inHeaders = { credential: { type: "headers", headers: { "X-Key": "secret", Cookie: "sid=secret" } } } as const;
  const declared = [parameter("query", "key"), parameter("header", "x_key"), parameter("cookie", "sid")];
  const optional = toolOf({ parameters: [...declared, parameter("query", "filter"), parameter("cookie", "theme")] });

  test("travels beside the arguments and the base URL's query", async () => {
    const { url } = await upstream.call(optional, { filter: "x" }, { ...inQuery, base: "/v1/?tenant=a&key=old" });
    expect(url).toBe("/v1/things?tenant=a&key=s%26cret&filter=x");
    const { headers } = await upstream.call(optional, { theme: "dark" }, inHeaders);
    expect(headers).toMatchObject({ "x-key": "secret", cookie: "sid=secret; theme=dark" });
  });

  test.each([
    [{ key: "mine" }, inQuery],
    [{ filter: { "KEY[]": "mine" } }, inQuery],
    [{ x_key: "mine" }, inHeaders],
    [{ sid: "mine" }, inHeaders],
    [{ filter: "b" }, { base: "?filter=a" }],
  ])("and the base URL are safe from %j", async (args, options) => {
    await expect(upstream.call(optional, args, options)).rejects.toMatchObject(refused);
  });

  test("takes the place of a required argument of its name", async () => {
    const tool = toolOf({ parameters: [parameter("query", "key", { required: true })] });
    expect((await upstream.call(tool, { key: "mine" }, inQuery)).url).toBe("/things?key=s%26cret");
  });
});
