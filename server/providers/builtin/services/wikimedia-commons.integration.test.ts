import { expect, test } from "vitest";
import { startStandIn } from "@/test/support/stand-in";
import { testFailures, testRefusals } from "@/test/support/tool-cases";

const settings = (origin) => ({ file_origins: origin, contact: "ops@example.com" });
const { probe, call, server } = await startStandIn("wikimedia_commons", settings);

const page_url = "https://commons.wikimedia.org/wiki/File:Tower.jpg";
const [url, thumburl] = [`${server.origin}/Tower.jpg`, `${server.origin}/960px-Tower.jpg`];
const page = (info = {}, title = "File:Tower.jpg") => ({
  title,
  imageinfo: [
    {
      ...{ url, descriptionurl: page_url, mime: "image/jpeg", size: 900, width: 4000, height: 3000, ...info },
      extmetadata: {
        Artist: { value: '<a href="//example.com/u">Harbour &amp; Co</a>' },
        LicenseShortName: { value: "CC BY 4.0" },
        Categories: { value: "Towers|Coasts" },
      },
    },
  ],
});
const pages = (...all) => ({ body: { query: { pages: all } } });
const credits = {
  title: "File:Tower.jpg",
  author: "Harbour & Co",
  license: "CC BY 4.0",
  page_url,
  attribution: `Tower.jpg, Harbour & Co, CC BY 4.0, ${page_url}`,
};
const described = { ...credits, url, media_type: "image/jpeg", size_bytes: 900, width: 4000, height: 3000 };
const queryOf = (seen) => Object.fromEntries(new URL(seen.url, server.origin).searchParams);
const always = { action: "query", format: "json", formatversion: "2" };
const bytes = Buffer.from([0xff, 0xd8, 0x00, 0x80]);

test("searches files in the order of their rank", async () => {
  const found = pages({ ...page({}, "File:Second.jpg"), index: 2 }, { ...page(), index: 1 }).body;
  const args = { query: "tower", type: "bitmap", limit: 2, cursor: "2" };
  const { result, sent } = await call("search_files", args, { body: { ...found, continue: { gsroffset: 4 } } });
  expect(sent[0].url).toMatch(/^\/w\/api\.php\?/);
  expect(queryOf(sent[0])).toMatchObject({
    ...always,
    generator: "search",
    gsrsearch: "filetype:bitmap tower",
    gsrnamespace: "6",
    gsrlimit: "2",
    gsroffset: "2",
    prop: "imageinfo",
  });
  expect(result).toEqual({
    files: [described, expect.objectContaining({ title: "File:Second.jpg" })],
    next_cursor: "4",
  });
});

test("a hit with older versions does not end the search", async () => {
  const body = { ...pages(page()).body, continue: { iistart: "2020-01-01T00:00:00Z", gsroffset: 3, continue: "||" } };
  const { result } = await call("search_files", { query: "tower", limit: 1, cursor: "3" }, { body });
  expect(result.next_cursor).toBe("4");
});

test("a search can find nothing", async () => {
  const { result } = await call("search_files", { query: "zzz" }, { body: { batchcomplete: true } });
  expect(result).toEqual({ files: [], next_cursor: null });
});

test.each(["Tower.jpg", " file:Tower.jpg", "https://commons.wikimedia.org/wiki/File%3ATower.jpg#top"])(
  "describes the file %s",
  async (title) => {
    const { result, sent } = await call("get_file_info", { title }, pages(page()));
    expect(queryOf(sent[0])).toMatchObject({ ...always, titles: "File:Tower.jpg", redirects: "1" });
    expect(result).toEqual({ ...described, categories: ["Towers", "Coasts"] });
  },
);

test("lists a category, even one with no page of its own", async () => {
  const query = {
    pages: [{ missing: true, categoryinfo: { files: 7, subcats: 1 } }],
    categorymembers: [{ ns: 6, title: "File:Tower.jpg", type: "file" }],
  };
  const args = { category: "Towers", limit: 1, cursor: "file|1" };
  const { result, sent } = await call("list_category", args, { body: { query, continue: { cmcontinue: "file|2" } } });
  expect(queryOf(sent[0])).toMatchObject({
    list: "categorymembers",
    cmtitle: "Category:Towers",
    cmtype: "file|subcat",
    cmlimit: "1",
    cmcontinue: "file|1",
  });
  expect(result).toEqual({
    members: [{ title: "File:Tower.jpg", type: "file" }],
    file_count: 7,
    subcategory_count: 1,
    next_cursor: "file|2",
  });
});

test("attaches a scaled image with its attribution, and names the operator in both requests", async () => {
  const image = { body: bytes, headers: { "content-type": "image/jpeg" } };
  const { result, attachments, sent } = await call(
    "get_file_bytes",
    { title: "Tower.jpg" },
    pages(page({ thumburl })),
    image,
  );
  expect([queryOf(sent[0]).iiurlwidth, sent[1].url]).toEqual(["960", "/960px-Tower.jpg"]);
  for (const { headers } of sent) expect(headers["user-agent"]).toMatch(/^Toolgate\/\S+ \(ops@example\.com\)$/);
  expect(result).toEqual({ ...credits, url: thumburl, is_original: false, media_type: "image/jpeg", size_bytes: 4 });
  expect(attachments).toMatchObject([{ type: "image", mimeType: "image/jpeg", data: bytes.toString("base64") }]);
});

test.each([
  [{ original: true }, {}],
  [{}, { thumburl, mediatype: "AUDIO" }],
])("gives the original for %j and %j", async (args, info) => {
  const { result, lines } = await call("get_file_bytes", { title: "Tower.jpg", ...args }, pages(page(info)), {
    body: bytes,
  });
  expect([lines[1], result.is_original]).toEqual(["GET /Tower.jpg", true]);
});

test("downloads from no other origin, nor along a redirect to one", async () => {
  const elsewhere = `http://localhost:${server.port}/Tower.jpg`;
  const redirect = { status: 302, headers: { location: elsewhere } };
  for (const replies of [[pages(page({ thumburl: elsewhere }))], [pages(page()), redirect]]) {
    const { error, lines } = await call("get_file_bytes", { title: "Tower.jpg" }, ...replies);
    expect(error.message).toContain("file_origins");
    expect(lines).toHaveLength(replies.length);
  }
});

test("the probe needs no credential", async () => {
  expect(await probe(pages(page()))).toMatchObject({ status: "verified" });
});

testRefusals(call, [
  ["get_file_info", { title: "A.jpg|B.jpg" }, "must be one title"],
  ["search_files", { query: "tower", cursor: "next" }, "`cursor` must be"],
]);

const failure = (code) => ({ body: { error: { code, info: "Refused." } } });
const callers = { code: "UPSTREAM_ERROR", fault: "caller", retryable: false };

testFailures(call, "get_file_info", { title: "Tower.jpg" }, [
  ["an error in a 200", failure("badvalue"), { ...callers, message: expect.stringContaining("badvalue: Refused.") }],
  [
    "its own failure in a 200",
    failure("internal_api_error_DBQueryError"),
    { code: "UPSTREAM_ERROR", fault: "upstream", retryable: true },
  ],
  [
    "a rate limit in a 200",
    { ...failure("ratelimited"), headers: { "retry-after": "5" } },
    { code: "UPSTREAM_RATE_LIMITED", fault: "upstream", details: { retry_after_seconds: 5 } },
  ],
  [
    "a missing file",
    pages({ title: "File:Tower.jpg", missing: true }),
    { ...callers, message: expect.stringContaining("there is no File:Tower.jpg") },
  ],
  ["a bad title", pages({ invalid: true, invalidreason: "Bad character" }), callers],
]);
