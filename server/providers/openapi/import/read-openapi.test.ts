import { describe, expect, test } from "vitest";
import { stringifyJson } from "@/server/platform/json";
import { body, documentOf, importPaths, object, parameter, ref, text, toolOf } from "../testing/documents";
import { readOpenApi } from "./read-openapi";

const ovens = { "/ovens": { get: {} } };
const yaml = `openapi: 3.0
info: { title: Kitchen }
servers: [{ url: "https://kitchen.example" }]
x-id: &id { in: query, name: id }
paths:
  /ovens:
    get:
      description: |
        Two
        lines
      parameters:
        - <<: *id
          schema: { type: integer, maximum: 9223372036854775807, multipleOf: 1.0 }
        - in: query
          name: version
          schema: { type: string, enum: [1.10, 2024-01-01, no], properties: { 1.10: {} } }
`;

function failureOf(source: string | Parameters<typeof readOpenApi>[0]) {
  try {
    return readOpenApi(typeof source === "string" ? { text: source } : source);
  } catch (error) {
    return error;
  }
}

describe("reading the text", () => {
  test("YAML keeps digits, dates and words as they are written", () => {
    expect(stringifyJson(readOpenApi({ text: yaml }).tools[0]?.inputSchema.properties)).toBe(
      '{"id":{"type":"integer","maximum":9223372036854775807,"multipleOf":1.0},' +
        '"version":{"type":"string","enum":["1.10","2024-01-01","no"],"properties":{"1.10":{}}}}',
    );
  });

  test.each([yaml, documentOf(ovens).replaceAll("{", "{\n")])("a BOM and CRLF change nothing", (clean) => {
    expect(readOpenApi({ text: `\uFEFF${clean.replaceAll("\n", "\r\n")}` })).toEqual(readOpenApi({ text: clean }));
  });

  test.each([
    ['{\n"openapi": "3.0.0",\n"paths": tru\n}', /not valid JSON at line 3/],
    ["openapi: 3.0.0\npaths: {}\npaths: {}", /not valid YAML at line 3.*duplicate/],
    ["<html>Swagger UI</html>", /no OpenAPI description/],
    ["", /empty/],
    ["swagger: '1.2'", /version 1\.2/],
    [documentOf({}), /no operations/],
  ])("a malformed document is refused with its cause: %j", (source, message) => {
    expect(failureOf(source)).toMatchObject({ code: "INVALID_ARGUMENTS", message: expect.stringMatching(message) });
  });

  const bomb = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join("\n");
  test.each([
    ["an alias bomb", `a0: &a0 x\n${bomb}`],
    ["an alias inside itself", "a: &a [*a]"],
    ["deep YAML", `a: ${"[".repeat(5000)}${"]".repeat(5000)}`],
    ["deep JSON", `{"a": ${"[".repeat(5000)}${"]".repeat(5000)}}`],
  ])("%s is too large", (_name, source) => {
    expect(failureOf(source)).toMatchObject({ code: "TOO_LARGE" });
  });
});

describe("the base URL", () => {
  const documentUrl = "http://docs.example:8080/specs/api.json?token=1";
  const swagger = { openapi: undefined, swagger: "2.0" };
  const variables = { region: { default: "eu" }, version: { default: 2 } };

  test.each([
    [{ servers: [{ url: "https://{region}.example/v{version}", variables }] }, "https://eu.example/v2"],
    [{ servers: [{ url: "v2" }] }, "http://docs.example:8080/specs/v2"],
    [{ servers: [] }, "http://docs.example:8080/"],
    [{ ...swagger, host: "api.example", basePath: "/v1", schemes: ["http", "https"] }, "https://api.example/v1"],
    [{ ...swagger, basePath: "/v1" }, "http://docs.example:8080/v1"],
  ])("of %j is %s", (rest, baseUrl) => {
    expect(readOpenApi({ text: documentOf(ovens, rest), documentUrl }).baseUrl).toBe(baseUrl);
  });

  test.each([{ servers: [{ url: "/kitchen/v2" }] }, { servers: [{ url: "https://{tenant}.example" }] }, swagger])(
    "is asked for when %j gives no host",
    (rest) => {
      const asked = { code: "INVALID_ARGUMENTS", message: expect.stringContaining("`url`") };
      expect(failureOf(documentOf(ovens, rest))).toMatchObject(asked);
    },
  );

  test("an override takes every operation, and says so of one with its own host", () => {
    const paths = {
      "/a": { get: { servers: [{ url: "https://uploads.example" }] } },
      "/b": { servers: [{ url: "https://kitchen.example/v2" }], get: {} },
      ...ovens,
    };
    const { tools, warnings } = readOpenApi({ text: documentOf(paths), baseUrlOverride: "https://proxy.example/k" });
    expect(tools.map(({ binding }) => binding.server)).toEqual([undefined, "/k/v2/", undefined]);
    expect(warnings).toEqual([expect.stringContaining("uploads.example")]);
  });
});

describe("operations", () => {
  test("are named, described and classed", () => {
    const { tools } = importPaths({
      "/ovens/{id}": {
        get: { operationId: "getOven", summary: "Read an oven", description: "With its racks." },
        head: {},
        delete: { deprecated: true, summary: "Remove" },
      },
    });
    expect(tools).toMatchObject([
      { sourceName: "getOven", description: "Read an oven\n\nWith its racks.", effect: "read" },
      { sourceName: "head_ovens_by_id", description: "HEAD /ovens/{id}", effect: "read" },
      { sourceName: "delete_ovens_by_id", description: "Deprecated. Remove", effect: "write" },
    ]);
  });

  test.each([
    [{ requestBody: body({ $ref: "https://elsewhere.example/a.json#/A" }) }, "another file"],
    [{ requestBody: body(object({ a: ref("Missing") })) }, "points at nothing"],
    [{ requestBody: body(ref("Loop")) }, "defined as itself"],
    [{ requestBody: body({}, "multipart/related") }, "multipart/related"],
    [{ parameters: [parameter("query", "a", { style: "label" })] }, "style"],
    [{ parameters: [parameter("header", "a b")] }, "name of a header"],
    [{ parameters: [null] }, "not an object"],
  ])("one that can't be imported is one warning: %j", (post, reason) => {
    const components = { schemas: { Loop: { allOf: [ref("Loop"), text] } } };
    const { tools, warnings } = importPaths({ "/bad": { post }, ...ovens }, { components });
    expect(tools.map(({ sourceName }) => sourceName)).toEqual(["get_ovens"]);
    expect(warnings).toEqual([expect.stringMatching(`^POST /bad was not imported: .*${reason}`)]);
  });

  test("that multiply a large schema past the catalog's limit are too large", { timeout: 20_000 }, () => {
    const components = { schemas: { Large: { description: "x".repeat(1_000_000) } } };
    const paths = Array.from({ length: 200 }, (_, n) => [`/a${n}`, { post: { requestBody: body(ref("Large")) } }]);
    expect(failureOf(documentOf(Object.fromEntries(paths), { components }))).toMatchObject({ code: "TOO_LARGE" });
  });

  test("a body that can't be built from its schema is named, and taken ready-made", () => {
    const { tools, warnings } = importPaths({ "/a": { post: { requestBody: body(object({}), "application/xml") } } });
    expect(warnings).toEqual([expect.stringContaining("application/xml")]);
    expect(tools[0]?.inputSchema.properties).toEqual({ body: { type: "string", contentMediaType: "application/xml" } });
  });

  test("neither the credential nor the connection's headers are arguments", () => {
    const components = { securitySchemes: { key: { type: "apiKey", in: "header", name: "X-Key" } } };
    const parameters = ["x-key", "Authorization", "Host", "Transfer-Encoding", "X-Trace"].map((name) =>
      parameter("header", name, { required: true }),
    );
    const { inputSchema } = toolOf({ parameters }, { components, security: [{ key: [] }] });
    expect(inputSchema.required).toEqual(["X-Trace"]);
  });
});
