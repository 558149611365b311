import { unescape } from "node:querystring";
import { z } from "zod";
import type { Json } from "@/server/platform/json";
import type { Diagnosis } from "../../http-failure";
import type { Reply } from "../api";
import { defineProvider, tool } from "../define-provider";
import { at, keep, listAt, pick, textAt, type Shape } from "../shape";
import { identifier, matching, paging, text, updateInput } from "../support/inputs";
import {
  describeProperties,
  findProperty,
  incompleteProperties,
  plainItem,
  plainProperties,
  plainText,
  plainValue,
  titleOf,
  toProperties,
  toRichText,
} from "../support/notion-properties";
import type { Page } from "../support/pages";
import { unlessEmpty } from "../support/results";

const id = matching(
  /^[\da-f]{8}(-?[\da-f]{4}){3}-?[\da-f]{12}$/i,
  "must be a Notion id. In an address, it is the 32 characters before any question mark",
);
const pageId = id.describe("From notion_search, or the 32 characters that end a page's address.");
const dataSourceId = id.describe("From notion_search or notion_get_database. It is not the database's own id.");
const markdown = z.string().describe("Notion's Markdown, as notion_get_page_content gives it. Nest with tabs.");
const emoji = identifier.describe("One emoji.");
const properties = z
  .record(z.string(), z.unknown())
  .describe(
    'Plain values by exact property name, such as {"Status": "Done", "Tags": ["a"], "Due": "2027-01-31"}. People and relations are lists of ids. A list replaces the old one, and null clears a value.',
  );

const paged = ({ limit, cursor }: Page) => ({ page_size: limit, start_cursor: cursor });

const pageOf = (name: string, each: Shape): Record<string, Shape> => ({
  [name]: ["results", each],
  next_cursor: "next_cursor",
  incomplete: "request_status.incomplete_reason",
});

const link = keep("id", "url");
const row = {
  ...link,
  title: titleOf,
  properties: plainProperties,
  incomplete_properties: incompleteProperties,
  last_edited_time: "last_edited_time",
};
const user = { ...keep("id", "name", "type"), email: "person.email" };
const edited = keep("id");

function diagnose({ status, body }: Reply): Diagnosis | undefined {
  const says = textAt(body, "message");
  if (status === 429 || status === 529) return { kind: "rate_limit", says };
  if (status === 409) return { kind: "upstream", says, retryable: true, didNothing: true };
  if (at(body, "code") === "restricted_resource") return { kind: "scope", says };
  return status >= 400 && status < 500 && status !== 401 ? { kind: "caller", says } : undefined;
}

/** An integration's token stands for a bot, and a personal one for its person. */
function nameAccount(me: Json): string {
  const who = ["bot.owner.user.person.email", "bot.owner.user.name", "person.email", "name"].map((path) =>
    textAt(me, path),
  );
  return [who.find(Boolean), textAt(me, "bot.workspace_name")].filter(Boolean).join(" in ");
}

export default defineProvider({
  name: "notion",
  displayName: "Notion",
  summary: "Pages, databases and comments in Notion, read and written as Markdown.",
  logo: "logos:notion-icon",
  baseUrl: "https://api.notion.com/v1",
  headers: { "notion-version": "2026-03-11" },
  auth: {
    key: {
      label: "Integration secret or personal access token",
      help: "Create an internal integration that may read content, and if you like update and insert it, use comments and read user information. Then share pages with it: it sees no others.",
      url: "https://www.notion.so/profile/integrations",
    },
    oauth: {
      authorizeUrl: "https://api.notion.com/v1/oauth/authorize",
      tokenUrl: "https://api.notion.com/v1/oauth/token",
      scopes: [],
      authorizeParameters: { owner: "user" },
      pkce: false,
      clientAuth: "basic",
      tokenBody: "json",
      accountIn: ["workspace_id", "owner.user.id"],
      revoke: {
        method: "POST",
        url: "https://api.notion.com/v1/oauth/revoke",
        auth: "client",
        body: { format: "json", field: "token" },
      },
      setup: {
        url: "https://www.notion.so/profile/integrations",
        steps: [
          "Create a public integration, and give the redirect address as its redirect URI.",
          "Notion has capabilities in place of scopes. Allow it to read, update and insert content, to read and insert comments, and to read user information with email addresses.",
          "Copy its OAuth client ID and client secret here. Each member picks the pages to share when they connect.",
        ],
      },
    },
  },
  probe: { action: "get_current_user", connectedAs: "account" },
  diagnose,
  tools: [
    tool({
      action: "get_current_user",
      description: "Tell which Notion account and workspace are connected.",
      effect: "read",
      input: z.strictObject({}),
      request: "GET /users/me",
      result: { ...user, owner_id: "bot.owner.user.id", account: nameAccount },
    }),
    tool({
      action: "list_users",
      description: "List the workspace's members and bots. Notion leaves out guests.",
      effect: "read",
      input: z.strictObject(paging),
      request: "GET /users",
      send: (page) => ({ query: paged(page) }),
      result: pageOf("users", user),
    }),
    tool({
      action: "get_user",
      description: "Tell who a user id stands for.",
      effect: "read",
      input: z.strictObject({ user_id: id }),
      request: "GET /users/{user_id}",
      result: user,
    }),
    tool({
      action: "search",
      description:
        "Find pages and data sources (a database's tables) by title, among those shared with this connection.",
      effect: "read",
      input: z.strictObject({
        query: text.optional().describe("Without it, the last edited come first."),
        type: z.enum(["page", "data_source"]).optional(),
        ...paging,
      }),
      request: "POST /search",
      send: ({ query, type, ...page }) => ({
        json: {
          query,
          filter: type && { property: "object", value: type },
          sort: query ? undefined : { timestamp: "last_edited_time", direction: "descending" },
          ...paged(page),
        },
      }),
      result: pageOf("results", { type: "object", title: titleOf, ...keep("id", "url", "last_edited_time") }),
    }),
    tool({
      action: "get_page",
      description:
        "Read the title and properties of a page or database row. For its text, use notion_get_page_content.",
      effect: "read",
      input: z.strictObject({ page_id: pageId }),
      request: "GET /pages/{page_id}",
      result: { ...row, ...keep("parent", "created_time", "in_trash") },
    }),
    tool({
      action: "get_page_property",
      description: "Read all of one property, page by page. For those that a page lists under incomplete_properties.",
      effect: "read",
      input: z.strictObject({ page_id: pageId, property: text.describe("Its name."), ...paging }),
      async run(api, { property, ...page }) {
        const found = findProperty(await api.json("GET /pages/{page_id}"), property, "property");
        // Notion gives a property's id percent-encoded already.
        const path = { property_id: unescape(textAt(found, "id") ?? "") };
        const body = await api.json("GET /pages/{page_id}/properties/{property_id}", { path, query: paged(page) });
        return {
          result: pick(body, at(body, "object") === "list" ? pageOf("values", plainItem) : { value: plainValue }),
        };
      },
    }),
    tool({
      action: "get_page_content",
      description:
        "Read a page's text as Markdown. Where it is truncated, call again with each of unknown_block_ids as page_id.",
      effect: "read",
      input: z.strictObject({ page_id: pageId }),
      request: "GET /pages/{page_id}/markdown",
      result: {
        ...keep("markdown", "truncated"),
        unknown_block_ids: (page) => unlessEmpty(listAt(page, "unknown_block_ids")),
      },
    }),
    tool({
      action: "create_page",
      description: "Create a page under another. To add to a database, use notion_create_row.",
      effect: "write",
      input: z.strictObject({ parent_page_id: pageId, title: text, content: markdown.optional() }),
      request: "POST /pages",
      send: ({ parent_page_id, title, content }) => ({
        json: { parent: { page_id: parent_page_id }, properties: toProperties(null, title), markdown: content },
      }),
      result: link,
    }),
    tool({
      action: "update_page",
      description: "Change the title, icon or properties of a page or database row. What is left out stays as it is.",
      effect: "write",
      input: updateInput({ page_id: pageId }, { title: text, icon: emoji, properties }),
      async run(api, { title, icon, properties }) {
        const page = await api.json("GET /pages/{page_id}");
        const json = { properties: toProperties(page, title, properties), icon: icon && { emoji: icon } };
        return { result: pick(await api.json("PATCH /pages/{page_id}", { json }), row) };
      },
    }),
    tool({
      action: "append_content",
      description: "Add text at the end or the start of a page, keeping what is there.",
      effect: "write",
      input: z.strictObject({
        page_id: pageId,
        content: markdown.min(1),
        position: z.enum(["end", "start"]).default("end"),
      }),
      request: "PATCH /pages/{page_id}/markdown",
      send: ({ content, position }) => ({
        json: { type: "insert_content", insert_content: { content, position: { type: position } } },
      }),
      result: edited,
    }),
    tool({
      action: "edit_content",
      description:
        "Replace one passage of a page with another, or delete it. It never deletes a child page or database.",
      effect: "write",
      input: z.strictObject({
        page_id: pageId,
        old_text: text.describe("Exactly as notion_get_page_content gives it, and long enough to occur once."),
        new_text: markdown,
        replace_all: z.boolean().default(false),
      }),
      request: "PATCH /pages/{page_id}/markdown",
      send: ({ old_text, new_text, replace_all }) => ({
        json: {
          type: "update_content",
          update_content: {
            content_updates: [{ old_str: old_text, new_str: new_text, replace_all_matches: replace_all }],
          },
        },
      }),
      result: edited,
    }),
    tool({
      action: "replace_content",
      description: "Replace all of a page's text. Notion refuses if that would delete a child page or database.",
      effect: "write",
      input: z.strictObject({ page_id: pageId, content: markdown }),
      request: "PATCH /pages/{page_id}/markdown",
      send: ({ content }) => ({ json: { type: "replace_content", replace_content: { new_str: content } } }),
      result: edited,
    }),
    tool({
      action: "move_page",
      description: "Move a page under another. It takes on that page's sharing.",
      effect: "write",
      input: z.strictObject({ page_id: pageId, parent_page_id: pageId }),
      request: "POST /pages/{page_id}/move",
      send: ({ parent_page_id }) => ({ json: { parent: { type: "page_id", page_id: parent_page_id } } }),
      result: link,
    }),
    tool({
      action: "trash_page",
      description: "Delete a page or database row, with all under it, by moving it to the trash.",
      effect: "write",
      input: z.strictObject({ page_id: pageId }),
      request: "PATCH /pages/{page_id}",
      send: () => ({ json: { in_trash: true } }),
      result: keep("id", "in_trash"),
    }),
    tool({
      action: "restore_page",
      description: "Take a page or database row back out of the trash.",
      effect: "write",
      input: z.strictObject({ page_id: pageId }),
      request: "PATCH /pages/{page_id}",
      send: () => ({ json: { in_trash: false } }),
      result: keep("id", "in_trash"),
    }),
    tool({
      action: "get_database",
      description: "List a database's data sources: the tables that hold its rows.",
      effect: "read",
      input: z.strictObject({ database_id: id.describe("The 32 characters before the question mark in its address.") }),
      request: "GET /databases/{database_id}",
      result: { ...link, title: titleOf, data_sources: ["data_sources", keep("id", "name")] },
    }),
    tool({
      action: "get_data_source",
      description: "Read a database table's columns: each property's name, type and options.",
      effect: "read",
      input: z.strictObject({ data_source_id: dataSourceId }),
      request: "GET /data_sources/{data_source_id}",
      result: { ...link, title: titleOf, properties: describeProperties },
    }),
    tool({
      action: "query_data_source",
      description: "List a database's rows, filtered and sorted by their properties.",
      effect: "read",
      input: z.strictObject({
        data_source_id: dataSourceId,
        filter: z
          .record(z.string(), z.unknown())
          .optional()
          .describe(
            'Notion\'s own, keyed by the property\'s type: {"property": "Status", "status": {"equals": "Done"}}. Join several with {"and": [...]} or {"or": [...]}.',
          ),
        sort_by: text.optional().describe("A property's name."),
        direction: z.enum(["ascending", "descending"]).default("ascending").describe("Of sort_by."),
        ...paging,
      }),
      request: "POST /data_sources/{data_source_id}/query",
      send: ({ filter, sort_by, direction, ...page }) => ({
        json: { filter, sorts: sort_by && [{ property: sort_by, direction }], ...paged(page) },
      }),
      result: pageOf("rows", row),
    }),
    tool({
      action: "create_row",
      description:
        "Add a row to a database. notion_get_data_source tells its properties. A select value that is new becomes an option.",
      effect: "write",
      input: z.strictObject({
        data_source_id: dataSourceId,
        title: text,
        properties: properties.optional(),
        content: markdown.optional(),
      }),
      async run(api, { data_source_id, title, properties, content }) {
        const source = await api.json("GET /data_sources/{data_source_id}");
        const json = {
          parent: { data_source_id },
          properties: toProperties(source, title, properties),
          markdown: content,
        };
        return { result: pick(await api.json("POST /pages", { json }), row) };
      },
    }),
    tool({
      action: "list_comments",
      description: "Read the open comments on a page. Notion gives no resolved ones.",
      effect: "read",
      input: z.strictObject({ page_id: pageId, ...paging }),
      request: "GET /comments",
      send: ({ page_id, ...page }) => ({ query: { block_id: page_id, ...paged(page) } }),
      result: pageOf("comments", {
        ...keep("id", "discussion_id", "created_time"),
        author: "display_name.resolved_name",
        author_id: "created_by.id",
        text: (comment) => plainText(at(comment, "rich_text")),
      }),
    }),
    tool({
      action: "create_comment",
      description: "Comment on a page, in plain text.",
      effect: "write",
      input: z.strictObject({ page_id: pageId, text }),
      request: "POST /comments",
      send: ({ page_id, text }) => ({ json: { parent: { page_id }, rich_text: toRichText(text, "text") } }),
      result: keep("id", "discussion_id"),
    }),
    tool({
      action: "reply_to_comment",
      description: "Reply in a discussion, in plain text.",
      effect: "write",
      input: z.strictObject({ discussion_id: id.describe("From notion_list_comments."), text }),
      request: "POST /comments",
      send: ({ discussion_id, text }) => ({ json: { discussion_id, rich_text: toRichText(text, "text") } }),
      result: keep("id", "discussion_id"),
    }),
  ],
});
