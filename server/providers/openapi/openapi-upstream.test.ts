import { afterAll, describe, expect, test, vi } from "vitest";
import { ExactNumber, stringifyJson } from "@/server/platform/json";
import { deadlineIn } from "@/server/platform/outbound/exchange";
import { placeCredential } from "../credential";
import { readOpenApi } from "./import/read-openapi";
import { openApiUpstream } from "./openapi-upstream";
import { body, bytes, documentOf, object, parameter, ref, text, toolOf } from "./testing/documents";
import { formOf, startRecordingServer } from "./testing/recording-server";

const upstream = await startRecordingServer();
afterAll(upstream.close);

const form = "application/x-www-form-urlencoded";
const multipart = "multipart/form-data";
const notText = Buffer.from([0xff, 0xfe, 0x00, 0x80]);
const base64 = notText.toString("base64");
const refused = { code: "INVALID_ARGUMENTS", details: { sent: false } };
const swagger = { openapi: undefined, swagger: "2.0", host: "kitchen.example" };

describe("bodies", () => {
  test.each([
    toolOf({ requestBody: body(object({ guest: text }), form) }),
    toolOf({ parameters: [{ in: "formData", name: "guest", type: "string" }] }, swagger),
  ])("a form is sent as a form", async (tool) => {
    const sent = await upstream.call(tool, { guest: "A & B" });
    expect(sent.headers["content-type"]).toBe(form);
    expect([...(await formOf(sent))]).toEqual([["guest", "A & B"]]);
  });

  test("a form's lists repeat, and its objects follow their encoding", async () => {
    const requestBody = body(object({ tags: {}, items: {}, note: {} }), form, { items: { style: "deepObject" } });
    const sent = await upstream.call(toolOf({ requestBody }), { tags: [1, 2], items: [{ n: 1 }], note: { a: 1 } });
    expect(decodeURIComponent(String(sent.body))).toBe('tags=1&tags=2&items[0][n]=1&note={"a":1}');
  });

  test.each([
    toolOf({ requestBody: body(object({ title: text, page: bytes }), multipart) }),
    toolOf({ requestBody: body(object({ title: text, page: { contentMediaType: "image/png" } }), multipart) }),
    toolOf({ requestBody: body(object({ title: text, page: {} }), multipart, { page: { contentType: "image/*" } }) }),
    toolOf(
      {
        parameters: [
          { in: "formData", name: "title" },
          { in: "formData", name: "page", type: "file" },
        ],
      },
      swagger,
    ),
  ])("a multipart body has its text and the exact bytes", async (tool) => {
    expect(tool.inputSchema.properties).toMatchObject({ page: { type: "string", contentEncoding: "base64" } });
    const parts = await formOf(await upstream.call(tool, { title: "Zoë\nscan", page: base64 }));
    expect([...parts.keys()]).toEqual(["title", "page"]);
    expect(parts.get("title")).toBe("Zoë\nscan");
    expect(Buffer.from(await (parts.get("page") as File).arrayBuffer())).toEqual(notText);
  });

  test("a data URL names a file and its type", async () => {
    const requestBody = body(object({ pages: { type: "array", items: ref("File") } }), multipart);
    const tool = toolOf({ requestBody }, { components: { schemas: { File: bytes } } });
    const parts = await formOf(
      await upstream.call(tool, { pages: [`data:image/png;name=a%20b.png;base64,${base64}`, ""] }),
    );
    expect(parts.getAll("pages")).toMatchObject([{ name: "a b.png", type: "image/png", size: 4 }, { size: 0 }]);
    for (const page of ["not base64!", "data:;name=a%0D%0AX:1;base64,"]) {
      await expect(upstream.call(tool, { pages: [page] })).rejects.toMatchObject(refused);
    }
  });

  test("bytes and text are sent as they are, under a declared type", async () => {
    const image = toolOf({ requestBody: body(bytes, "image/*") });
    const sent = await upstream.call(image, { body: `data:image/png;base64,${base64}` });
    expect(sent).toMatchObject({ body: notText, headers: { "content-type": "image/png" } });
    await expect(upstream.call(image, { body: base64 })).rejects.toMatchObject(refused);

    const note = await upstream.call(toolOf({ requestBody: body(text, "text/plain") }), { body: "é" });
    expect(note).toMatchObject({ body: Buffer.from("é"), headers: { "content-type": "text/plain; charset=utf-8" } });
  });

  test("a recipe three levels deep is checked and sent", async () => {
    const schemas = {
      Recipe: object({ name: text, steps: { type: "array", items: ref("Step") } }),
      Step: object({ recipe: ref("Recipe") }),
    };
    const tool = toolOf({ requestBody: body(ref("Recipe")) }, { components: { schemas } });
    const recipe = (name: unknown) => ({ steps: [{ recipe: { steps: [{ recipe: { name } }] } }] });
    expect(JSON.parse(String((await upstream.call(tool, recipe("Stock"))).body))).toEqual(recipe("Stock"));
    await expect(upstream.call(tool, recipe(3))).rejects.toMatchObject({ code: "INVALID_ARGUMENTS" });
  });

  test("declared extras go in the body, and parameters don't", async () => {
    const tool = toolOf({ requestBody: body(object({}, { additionalProperties: text })) }, { path: "/{id}" });
    const sent = await upstream.call(tool, JSON.parse('{"id":"7","__proto__":"a"}'));
    expect([sent.url, String(sent.body)]).toEqual(["/7", '{"__proto__":"a"}']);
  });

  test.each([
    [true, "{}"],
    [false, ""],
  ])("with no properties given, a body with required %s is %j", async (required, sent) => {
    const tool = toolOf({ requestBody: { ...body(object({ a: text })), required } });
    expect(String((await upstream.call(tool, {})).body)).toBe(sent);
  });
});

test.each(["application/json", form, multipart])("numbers keep their digits everywhere, with %s", async (mediaType) => {
  const digits = "9007199254740993";
  const n = new ExactNumber(digits);
  const parameters = [parameter("path", "p"), parameter("query", "q"), parameter("header", "h")];
  const tool = toolOf({ parameters, requestBody: body(object({ b: {} }), mediaType) }, { path: "/{p}" });
  const reply = { headers: { "content-type": "application/json" }, body: `[${digits},1.10]` };
  const sent = await upstream.call(tool, { p: n, q: n, h: n, b: n }, { reply });
  expect([sent.url, sent.headers.h]).toEqual([`/${digits}?q=${digits}`, digits]);
  expect(String(sent.body)).toMatch(new RegExp(`[:=\n]${digits}`));
  expect(stringifyJson(sent.result)).toBe(reply.body);
});

describe("servers", () => {
  const source = documentOf({ "/ovens": { get: {} } }, { servers: [{ url: "/kitchen/v2" }] });

  test.each([
    [undefined, "/kitchen/v2/ovens"],
    ["/other", "/other/ovens"],
    ["/other/", "/other/ovens"],
  ])("a relative one with the override %s is called at %s", async (override, url) => {
    const baseUrlOverride = override && upstream.origin + override;
    const { baseUrl, tools } = readOpenApi({
      text: source,
      documentUrl: `${upstream.origin}/a/b.json`,
      baseUrlOverride,
    });
    const sent = await upstream.call(tools[0]!, {}, { base: baseUrl.replace(upstream.origin, "") });
    expect(sent).toMatchObject({ method: "GET", url });
  });

  test("an operation on another origin gets neither the credential nor the base URL's query", async () => {
    const paths = { "/files": { post: { servers: [{ url: "https://uploads.example/v1" }] } } };
    const { tools, warnings } = readOpenApi({ text: documentOf(paths) });
    expect(warnings).toEqual([expect.stringContaining("without the service's credential")]);
    const send = vi.spyOn(upstream.http, "send").mockResolvedValueOnce({ status: 204, headers: {}, body: Buffer.of() });
    const credential = placeCredential({ type: "api_key", in: "query", name: "key", key: "secret" });
    const target = { url: new URL(`${upstream.origin}?tenant=a`), http: upstream.http, credential };
    await openApiUpstream(target).call(tools[0]!, {}, deadlineIn(5));
    expect(send.mock.lastCall?.[0].url.href).toBe("https://uploads.example/v1/files");
    send.mockRestore();
  });
});

describe("replies", () => {
  const tool = toolOf({ responses: { 200: { content: { "application/xml": {}, "application/json": {} } } } });
  const asBytes = (media_type: string) => ({ media_type, size_bytes: 4 });

  test.each([
    ["application/pdf", notText, asBytes("application/pdf")],
    ["text/plain", notText, asBytes("text/plain")],
    [undefined, notText, asBytes("application/octet-stream")],
    ["application/pdf", "%PDF", asBytes("application/pdf")],
    ["text/plain; charset=iso-8859-1", Buffer.from([0xe9]), "é"],
    ["application/problem+json", '\uFEFF{"a":1}', { a: 1 }],
    ["application/json", "", null],
  ])("%s with %j", async (type, content, result) => {
    const reply = { headers: type ? { "content-type": type } : undefined, body: content };
    expect((await upstream.call(tool, {}, { reply })).result).toEqual(result);
  });

  test("JSON is asked for where it is offered", async () => {
    expect((await upstream.call(tool, {})).headers.accept).toBe("application/json");
  });

  test("an error status is a failure with the upstream's answer", async () => {
    await expect(upstream.call(tool, {}, { reply: { status: 404, body: '{"why":"cold"}' } })).rejects.toMatchObject({
      code: "UPSTREAM_ERROR",
      details: { upstream_status: 404, upstream_body: { why: "cold" } },
    });
  });
});
