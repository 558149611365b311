import { expect, test } from "vitest";
import { startLocalServer } from "@/test/support/local-server";
import { withShortLines } from "@/test/support/short-lines";
import { startStandIn } from "@/test/support/stand-in";
import { testFailures, testRefusals, testTools } from "@/test/support/tool-cases";

const { probe, call, server } = await startStandIn("hacker_news", (origin) => ({ search_url: `${origin}/api/v1` }));

const [seconds, time, url] = [1798761600, "2027-01-01T00:00:00Z", `${server.origin}/article`];
const story = {
  id: 8,
  type: "story",
  by: "writer",
  time: seconds,
  title: "Eight",
  url,
  score: 5,
  descendants: 2,
  kids: [9],
};
const shown = { id: 8, type: "story", author: "writer", time, title: "Eight", url, points: 5, comment_count: 2 };
const asHtml = (html) => ({ body: Buffer.from(html), headers: { "content-type": "text/html; charset=utf-8" } });
const article = "<title>Tab</title><nav>Menu</nav><script>x()</script><h1>Head</h1><p>Some <a href='/x'>words</a>.</p>";
const withContent = (feed) => [
  `get_${feed}_stories_with_content`,
  {},
  [
    [`GET /${feed}stories.json`, [8]],
    ["GET /item/8.json", story],
    ["GET /article", Buffer.from(article)],
  ],
  { stories: [{ ...shown, page: { text: "Head\n\nSome words." } }], total: 1, next_cursor: null },
];
const comment = (id, ...children) => ({
  id,
  author: "reader",
  text: `<p>No. ${id}</p>`,
  title: null,
  points: null,
  children,
});
const shownComment = (id, depth) => ({ id, author: "reader", text: `No. ${id}`, depth });
const thread = {
  id: 8,
  title: "Eight",
  text: null,
  created_at_i: seconds,
  children: [comment(9, comment(11, comment(12))), comment(10)],
};

testTools(withShortLines(call, "/v0"), [
  [
    "list_stories",
    { feed: "ask", limit: 1, cursor: "1" },
    [
      ["GET /askstories.json", [7, 8, 9]],
      ["GET /item/8.json", story],
    ],
    { stories: [shown], total: 3, next_cursor: "2" },
  ],
  [
    "list_stories",
    {},
    [
      ["GET /topstories.json", [8]],
      ["GET /item/8.json", null],
    ],
    { stories: [{ id: 8, unavailable: true }], total: 1, next_cursor: null },
  ],
  withContent("top"),
  withContent("new"),
  [
    "get_item",
    { id: 9 },
    [["GET /item/9.json", { id: 9, parent: 8, dead: true, text: "It&#x27;s <i>so</i>.<p>Next" }]],
    { id: 9, parent_id: 8, dead: true, text: "It's so.\n\nNext" },
  ],
  [
    "get_thread",
    { id: 8, limit: 3 },
    [["GET /api/v1/items/8", thread]],
    {
      id: 8,
      title: "Eight",
      time,
      comments: [shownComment(9, 0), shownComment(11, 1), shownComment(12, 2)],
      total: 4,
      next_cursor: "3",
    },
  ],
  [
    "get_thread",
    { id: 8, max_depth: 0 },
    [["GET /api/v1/items/8", thread]],
    {
      id: 8,
      title: "Eight",
      time,
      comments: [shownComment(9, 0), shownComment(10, 0)],
      total: 2,
      next_cursor: null,
    },
  ],
  [
    "search",
    { query: "eight" },
    [
      [
        "GET /api/v1/search?query=eight&tags=story&hitsPerPage=20&page=0",
        { nbHits: 21, nbPages: 2, hits: [{ objectID: "8", title: "Eight", num_comments: 2, _highlightResult: {} }] },
      ],
    ],
    { total: 21, items: [{ id: 8, title: "Eight", comment_count: 2 }], next_cursor: "20" },
  ],
  [
    "search_by_date",
    { type: "comment", author: "reader", story_id: 8, after: "2027-01-01", before: "2027-01-02", cursor: "20" },
    [
      [
        "GET /api/v1/search_by_date?tags=comment,author_reader,story_8&numericFilters=created_at_i>=1798761600,created_at_i<1798848000&hitsPerPage=20&page=1",
        { nbHits: 21, nbPages: 2, hits: [{ objectID: "9", story_id: 8, points: null, comment_text: "A &gt; B" }] },
      ],
    ],
    { total: 21, items: [{ id: 9, story_id: 8, text: "A > B" }], next_cursor: null },
  ],
  [
    "get_user",
    { username: "writer" },
    [["GET /user/writer.json", { id: "writer", karma: 3, created: seconds, about: "Hi", submitted: [8, 9] }]],
    { username: "writer", karma: 3, created_at: time, submission_count: 2, text: "Hi" },
  ],
]);

const pageOf = async (link, ...replies) =>
  (await call("get_story_with_content", { id: 8, max_page_chars: 200 }, { body: { ...story, url: link } }, ...replies))
    .result.page;

test("cuts a long page, and says so", async () => {
  expect(await pageOf(url, asHtml(`<p>${"a".repeat(20_000)}</p>`))).toEqual({
    text: `${"a".repeat(199)}…`,
    truncated: true,
  });
});

test.each([
  [url, { status: 403 }, "HTTP 403"],
  [url, { body: Buffer.from("%PDF"), headers: { "content-type": "application/pdf" } }, "application/pdf, not text"],
  ["mailto:a@example.com", {}, "not a plain web address"],
])("a page that can't be read fails only itself: %s %j", async (link, reply, says) => {
  expect(await pageOf(link, reply)).toEqual({ error: expect.stringContaining(says) });
});

test("a story can't lead into the private network, nor along a redirect", async () => {
  const inside = await startLocalServer((_seen, response) => response.end("Private"));
  const pages = [await pageOf(inside.origin), await pageOf(url, { status: 302, headers: { location: inside.origin } })];
  await inside.stop();
  expect(pages).toEqual([{ error: expect.any(String) }, { error: expect.any(String) }]);
  expect(inside.requests).toEqual([]);
});

test("the probe needs no credential", async () => {
  expect(await probe({ body: { id: 1 } })).toMatchObject({ status: "verified" });
});

testRefusals(call, [["search", { author: "a,story_8" }, "`author`"]]);

testFailures(call, "get_item", { id: 99 }, [
  [
    "the null of an unknown id",
    { body: null },
    { code: "UPSTREAM_ERROR", fault: "caller", retryable: false, message: expect.stringContaining("no such item") },
  ],
]);
