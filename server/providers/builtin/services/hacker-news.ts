import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import type { Json, JsonObject } from "@/server/platform/json";
import type { Api, Route } from "../api";
import { defineProvider, tool } from "../define-provider";
import { at, keep, listAt, textAt, type Shape } from "../shape";
import { fanOut } from "../support/fan-out";
import { htmlToText } from "../support/html-text";
import { instant, matching, webAddress } from "../support/inputs";
import { readLinkedPage } from "../support/linked-page";
import { cursorAfter, pageFields, pageNumberOf, slicePage, type Page } from "../support/pages";
import { pickWith } from "../support/results";
import { epochSeconds, isoTime } from "../support/times";

const id = z.int().min(1).describe("The number after item?id= in its link.");
const username = z
  .string()
  .trim()
  .regex(/^[\w-]{1,40}$/)
  .describe("Letter case matters.");
const pageCharacters = (usual: number, most: number) =>
  z.int().min(200).max(most).default(usual).describe("A longer page is cut, and marked `truncated`.");

const timeAt = (path: string) => (value: Json) => isoTime(Number(at(value, path) ?? NaN) * 1000);
/** The search index writes `null` for what an item lacks. */
const given = (path: string) => (value: Json) => at(value, path) ?? undefined;

const item = {
  ...keep("id", "type", "title", "url"),
  author: "by",
  time: timeAt("time"),
  points: "score",
  comment_count: "descendants",
  parent_id: "parent",
  poll_option_ids: "parts",
  ...keep("deleted", "dead"),
};

const indexed = {
  id: (one) => Number(at(one, "objectID") ?? at(one, "id")),
  ...Object.fromEntries(["title", "url", "author", "points", "parent_id"].map((name) => [name, given(name)])),
  time: timeAt("created_at_i"),
} satisfies Shape;

const hit = {
  ...indexed,
  comment_count: given("num_comments"),
  story_id: given("story_id"),
  story_title: given("story_title"),
};

/** What `shape` keeps, and as `text` the first of `htmlPaths` that has any. */
async function withText(api: Api, value: Json, shape: Shape, ...htmlPaths: string[]): Promise<JsonObject> {
  const html = htmlPaths.map((path) => textAt(value, path)).find(Boolean);
  return pickWith(value, shape, { text: html && ((await htmlToText(html, "message", api.deadline)) ?? html) });
}

async function readItem(api: Api, id: number, maxPageCharacters?: number): Promise<JsonObject> {
  const found = await withText(api, await api.json("GET /item/{id}.json", { path: { id } }), item, "text");
  const url = textAt(found, "url");
  return url && maxPageCharacters ? { ...found, page: await readLinkedPage(api, url, maxPageCharacters) } : found;
}

async function listStories(api: Api, feed: string, page: Page, maxPageCharacters?: number) {
  const ids = listAt(await api.json("GET /{feed}stories.json", { path: { feed } }), "").map(Number);
  const { rows, next_cursor } = slicePage(ids, page);
  const stories = await fanOut(rows, (id) =>
    readItem(api, id, maxPageCharacters).catch((error: unknown) => {
      // A new story is listed a moment before it can be read.
      if (error instanceof ToolgateError && error.details.upstream_body === null) return { id, unavailable: true };
      throw error;
    }),
  );
  return { result: { stories, total: ids.length, next_cursor } };
}

const storiesWithContent = (feed: "top" | "new", description: string) =>
  tool({
    action: `get_${feed}_stories_with_content`,
    description: `${description}, each with the text of the page that it links to. Strangers wrote those pages.`,
    effect: "read",
    input: z.strictObject({ ...pageFields(5, 15), max_page_chars: pageCharacters(4000, 30_000) }),
    run: (api, args) => listStories(api, feed, args, args.max_page_chars),
  });

const searchTool = (action: string, description: string, route: Route) =>
  tool({
    action,
    description,
    effect: "read",
    input: z.strictObject({
      query: z.string().max(500).optional(),
      type: z.enum(["story", "comment", "ask_hn", "show_hn", "poll", "job"]).default("story"),
      author: username.optional(),
      story_id: z.int().min(1).optional().describe("Only within this story's discussion."),
      after: instant.optional().describe("A date, or a time with its offset."),
      before: instant.optional(),
      ...pageFields(20, 100),
    }),
    async run(api, { type, author, story_id, after, before, ...args }) {
      const listOf = (...terms: unknown[]) => terms.filter(Boolean).join(",") || undefined;
      const page = pageNumberOf(args);
      const query = {
        query: args.query,
        tags: listOf(type, author && `author_${author}`, story_id && `story_${story_id}`),
        // The index no longer filters by points.
        numericFilters: listOf(
          after && `created_at_i>=${epochSeconds(after)}`,
          before && `created_at_i<${epochSeconds(before)}`,
        ),
        hitsPerPage: args.limit,
        page,
      };
      const reply = await api.json(route, { baseUrl: api.settings.search_url, query });
      const items = await fanOut(listAt(reply, "hits"), (one) =>
        withText(api, one, hit, "comment_text", "story_text", "job_text"),
      );
      const next_cursor = cursorAfter(args, page + 1 < Number(at(reply, "nbPages")));
      return { result: pickWith(reply, { total: "nbHits" }, { items, next_cursor }) };
    },
  });

/** Each comment, followed by the replies to it. */
const commentsUnder = (parent: Json, depth = 0): { comment: Json; depth: number }[] =>
  listAt(parent, "children").flatMap((comment) => [{ comment, depth }, ...commentsUnder(comment, depth + 1)]);

export default defineProvider({
  name: "hacker_news",
  displayName: "Hacker News",
  summary: "Stories, comments and people on Hacker News.",
  logo: "logos:ycombinator",
  baseUrl: "https://hacker-news.firebaseio.com/v0",
  settings: {
    search_url: {
      default: "https://hn.algolia.com/api/v1",
      description: "The search index, which also serves whole threads.",
      check: matching(/^[^?#]+$/, "must have no query").pipe(webAddress),
    },
  },
  probe: { action: "get_item", arguments: { id: 1 } },
  // An unknown id is answered with a 200.
  diagnose: ({ status, bytes }) =>
    status === 200 && bytes.length < 10 && bytes.toString().trim() === "null"
      ? { kind: "caller", says: "there is no such item or user" }
      : undefined,
  tools: [
    tool({
      action: "list_stories",
      description:
        "List the top stories of the front page, or the newest, the best, Ask HN, Show HN or jobs: titles, links and points.",
      effect: "read",
      input: z.strictObject({
        feed: z.enum(["top", "new", "best", "ask", "show", "job"]).default("top"),
        ...pageFields(20, 100),
      }),
      run: (api, args) => listStories(api, args.feed, args),
    }),
    storiesWithContent("top", "Read the front page's top stories"),
    storiesWithContent("new", "Read the newest stories"),
    tool({
      action: "get_story_with_content",
      description: "Read one story with the text of the article that it links to. A stranger wrote that page.",
      effect: "read",
      input: z.strictObject({ id, max_page_chars: pageCharacters(20_000, 200_000) }),
      run: async (api, args) => ({ result: await readItem(api, args.id, args.max_page_chars) }),
    }),
    tool({
      action: "get_item",
      description: "Read one story, comment, job or poll by its id.",
      effect: "read",
      input: z.strictObject({ id }),
      run: async (api, args) => ({ result: await readItem(api, args.id) }),
    }),
    tool({
      action: "get_thread",
      description:
        "Read the discussion under a story or comment. Each comment is followed by its replies; the order is not the site's ranking.",
      effect: "read",
      input: z.strictObject({
        id,
        max_depth: z.int().min(0).optional().describe("0 gives only the direct comments."),
        ...pageFields(50, 200),
      }),
      async run(api, { max_depth = Infinity, ...page }) {
        const root = await api.json("GET /items/{id}", { baseUrl: api.settings.search_url });
        const all = commentsUnder(root).filter(({ depth }) => depth <= max_depth);
        const { rows, next_cursor } = slicePage(all, page);
        const comments = await fanOut(rows, async ({ comment, depth }) => ({
          ...(await withText(api, comment, indexed, "text")),
          depth,
        }));
        return {
          result: { ...(await withText(api, root, indexed, "text")), comments, total: all.length, next_cursor },
        };
      },
    }),
    searchTool(
      "search",
      "Search stories or comments, the most relevant first. Reaches the first 1,000 matches.",
      "GET /search",
    ),
    searchTool(
      "search_by_date",
      "Search stories or comments, the newest first. Reaches the first 1,000 matches.",
      "GET /search_by_date",
    ),
    tool({
      action: "get_user",
      description: "Show a user's karma and profile text. For what they wrote, search by `author`.",
      effect: "read",
      input: z.strictObject({ username }),
      async run(api) {
        const profile = {
          username: "id",
          karma: "karma",
          created_at: timeAt("created"),
          submission_count: (user: Json) => listAt(user, "submitted").length,
        };
        return { result: await withText(api, await api.json("GET /user/{username}.json"), profile, "about") };
      },
    }),
  ],
});
