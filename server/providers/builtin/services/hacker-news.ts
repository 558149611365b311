import { z } from "zod";
import { defineProvider, tool } from "../define-provider";
import { keep } from "../shape";

export default defineProvider({
  name: "hacker_news",
  displayName: "Hacker News",
  summary: "Stories, comments and people on Hacker News.",
  logo: "logos:ycombinator",
  baseUrl: "https://hacker-news.firebaseio.com/v0",
  probe: { action: "get_item", arguments: { id: 1 } },
  tools: [
    tool({
      action: "get_item",
      description: "Read one story, comment, job or poll by its id.",
      effect: "read",
      input: z.strictObject({ id: z.int().min(1) }),
      request: "GET /item/{id}.json",
      result: keep("id", "type", "by", "title", "url", "text", "score"),
    }),
  ],
});
