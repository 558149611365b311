import { expect, test } from "vitest";
import { startStandIn } from "@/test/support/stand-in";
import { failures, testFailures, testRefusals, testTools, type Step } from "@/test/support/tool-cases";

// The description is that of Notion's MCP server, and has only a part of the API. Its SDK has all of these.
const { call, probe } = await startStandIn("notion", undefined, [
  /^POST \/v1\/pages: body must NOT have unevaluated properties .*"markdown"/,
  /^POST \/v1\/pages: body\/parent /,
  /^POST \/v1\/comments: body .*("parent"|"discussion_id")/,
]);

const [id, other] = ["0123456789abcdef0123456789abcdef", "fedcba98-7654-3210-fedc-ba9876543210"];
const words = (...parts) => parts.map((plain_text) => ({ type: "text", plain_text }));
const written = (...parts) => parts.map((content) => ({ text: { content } }));
const typed = (type, content, more = {}) => ({ id: "a%3Ab", type, [type]: content, ...more });
const list = (...results) => ({ object: "list", results, next_cursor: null });
const last = { next_cursor: null };

const me = {
  id,
  type: "bot",
  name: "Gateway",
  bot: { workspace_name: "Acme", owner: { user: { id: other, person: { email: "member@example.com" } } } },
};
const person = { object: "user", id, name: "Member", type: "person", person: { email: "member@example.com" } };
const personRow = { id, name: "Member", type: "person", email: "member@example.com" };
const page = {
  object: "page",
  id,
  url: "https://www.notion.so/x",
  properties: { Name: typed("title", words("Road", "map")) },
};
const link = { id, url: page.url };
const row = { ...link, title: "Roadmap", properties: {} };
const table = {
  ...page,
  object: "data_source",
  title: words("Tasks"),
  properties: {
    Name: typed("title", {}),
    Stage: typed("status", { options: [{ name: "Done", color: "green" }] }),
    Blocks: typed("relation", { data_source_id: other }),
  },
};

/** Each type of property: as Notion gives it, plain, and as Notion takes it. */
const values = [
  ["rich_text", words("a", "b"), "ab", written("ab")],
  ["number", 1.5, 1.5, 1.5],
  ["checkbox", false, false, false],
  ["url", null, null, null],
  ["select", { name: "High", color: "red" }, "High", { name: "High" }],
  ["status", { name: "Done" }, "Done", { name: "Done" }],
  ["multi_select", [{ name: "a" }], ["a"], [{ name: "a" }]],
  ["relation", [{ id }], [id], [{ id }]],
  ["date", { start: "2027-01-31", end: null }, "2027-01-31", { start: "2027-01-31" }],
];
const readOnly = [
  ["people", [person], [{ id, name: "Member" }]],
  ["files", [{ name: "a.pdf", type: "external", external: { url: page.url } }], [{ name: "a.pdf", url: page.url }]],
  ["unique_id", { prefix: "T", number: 4 }, "T-4"],
  ["formula", typed("string", "yes"), "yes"],
  ["rollup", typed("array", [typed("title", words("Other"))]), ["Other"]],
];
const byType = (rows, valueOf) => Object.fromEntries(rows.map((one) => [one[0], valueOf(one)]));
const fullPage = {
  ...page,
  properties: { ...page.properties, ...byType([...values, ...readOnly], ([type, given]) => typed(type, given)) },
};
const edits = (type, change): Step[] => [
  [`PATCH /v1/pages/${id}/markdown`, { id, markdown: "All of it" }, { type, [type]: change }],
];
const filter = { property: "Stage", status: { equals: "Done" } };
const longRelation = {
  ...page,
  properties: { ...page.properties, Blocks: typed("relation", [{ id }], { has_more: true }) },
};

testTools(call, [
  [
    "get_current_user",
    {},
    [["GET /v1/users/me", me]],
    { id, type: "bot", name: "Gateway", owner_id: other, account: "member@example.com in Acme" },
  ],
  [
    "list_users",
    { limit: 1, cursor: "c" },
    [["GET /v1/users?page_size=1&start_cursor=c", { ...list(person), next_cursor: "d" }]],
    { users: [personRow], next_cursor: "d" },
  ],
  ["get_user", { user_id: ` ${other}\n` }, [[`GET /v1/users/${other}`, person]], personRow],
  [
    "search",
    { query: "road", type: "page" },
    [["POST /v1/search", list(page), { query: "road", filter: { property: "object", value: "page" }, page_size: 20 }]],
    { results: [{ ...link, type: "page", title: "Roadmap" }], ...last },
  ],
  [
    "search",
    {},
    [
      [
        "POST /v1/search",
        list(table),
        { sort: { timestamp: "last_edited_time", direction: "descending" }, page_size: 20 },
      ],
    ],
    { results: [{ ...link, type: "data_source", title: "Tasks" }], ...last },
  ],
  [
    "get_page",
    { page_id: id },
    [[`GET /v1/pages/${id}`, fullPage]],
    { ...row, properties: byType([...values, ...readOnly], (one) => one[2]) },
  ],
  [
    "get_page",
    { page_id: id },
    [[`GET /v1/pages/${id}`, longRelation]],
    { ...row, properties: { Blocks: [id] }, incomplete_properties: ["Blocks"] },
  ],
  [
    "get_page_property",
    { page_id: id, property: "Blocks" },
    [
      [`GET /v1/pages/${id}`, longRelation],
      [
        `GET /v1/pages/${id}/properties/a:b?page_size=20`,
        list(typed("relation", { id }), typed("relation", { id: other })),
      ],
    ],
    { values: [id, other], ...last },
  ],
  [
    "get_page_content",
    { page_id: id },
    [[`GET /v1/pages/${id}/markdown`, { markdown: "# Plan", truncated: true, unknown_block_ids: [other] }]],
    { markdown: "# Plan", truncated: true, unknown_block_ids: [other] },
  ],
  [
    "create_page",
    { parent_page_id: other, title: "Roadmap", content: "# Plan" },
    [
      [
        "POST /v1/pages",
        page,
        { parent: { page_id: other }, properties: { title: { title: written("Roadmap") } }, markdown: "# Plan" },
      ],
    ],
    link,
  ],
  [
    "update_page",
    { page_id: id, icon: "🚀", properties: byType(values, (one) => one[2]) },
    [
      [`GET /v1/pages/${id}`, fullPage],
      [
        `PATCH /v1/pages/${id}`,
        page,
        { icon: { emoji: "🚀" }, properties: byType(values, ([type, , , taken]) => ({ [type]: taken })) },
      ],
    ],
    row,
  ],
  [
    "update_page",
    { page_id: id, title: "Roadmap", properties: { people: [id], multi_select: null, rich_text: null } },
    [
      [`GET /v1/pages/${id}`, fullPage],
      [
        `PATCH /v1/pages/${id}`,
        page,
        {
          properties: {
            Name: { title: written("Roadmap") },
            people: { people: [{ id }] },
            multi_select: { multi_select: [] },
            rich_text: { rich_text: [] },
          },
        },
      ],
    ],
    row,
  ],
  [
    "append_content",
    { page_id: id, content: "- [ ] More" },
    edits("insert_content", { content: "- [ ] More", position: { type: "end" } }),
    { id },
  ],
  [
    "edit_content",
    { page_id: id, old_text: "Plan", new_text: "" },
    edits("update_content", { content_updates: [{ old_str: "Plan", new_str: "", replace_all_matches: false }] }),
    { id },
  ],
  ["replace_content", { page_id: id, content: "New" }, edits("replace_content", { new_str: "New" }), { id }],
  [
    "move_page",
    { page_id: id, parent_page_id: other },
    [[`POST /v1/pages/${id}/move`, page, { parent: { type: "page_id", page_id: other } }]],
    link,
  ],
  [
    "trash_page",
    { page_id: id },
    [[`PATCH /v1/pages/${id}`, { ...page, in_trash: true }, { in_trash: true }]],
    { id, in_trash: true },
  ],
  [
    "restore_page",
    { page_id: id },
    [[`PATCH /v1/pages/${id}`, { ...page, in_trash: false }, { in_trash: false }]],
    { id, in_trash: false },
  ],
  [
    "get_database",
    { database_id: id },
    [[`GET /v1/databases/${id}`, { ...link, title: words("Work"), data_sources: [{ id: other, name: "Tasks" }] }]],
    { ...link, title: "Work", data_sources: [{ id: other, name: "Tasks" }] },
  ],
  [
    "get_data_source",
    { data_source_id: id },
    [[`GET /v1/data_sources/${id}`, table]],
    {
      ...link,
      title: "Tasks",
      properties: {
        Name: { type: "title" },
        Stage: { type: "status", options: ["Done"] },
        Blocks: { type: "relation", data_source_id: other },
      },
    },
  ],
  [
    "query_data_source",
    { data_source_id: id, filter, sort_by: "Name", cursor: "c" },
    [
      [
        `POST /v1/data_sources/${id}/query`,
        { ...list(page), request_status: { type: "incomplete", incomplete_reason: "query_result_limit_reached" } },
        { filter, sorts: [{ property: "Name", direction: "ascending" }], page_size: 20, start_cursor: "c" },
      ],
    ],
    { rows: [row], incomplete: "query_result_limit_reached", ...last },
  ],
  [
    "create_row",
    { data_source_id: id, title: "Roadmap", properties: { Stage: "Done" }, content: "Why" },
    [
      [`GET /v1/data_sources/${id}`, table],
      [
        "POST /v1/pages",
        page,
        {
          parent: { data_source_id: id },
          properties: { Name: { title: written("Roadmap") }, Stage: { status: { name: "Done" } } },
          markdown: "Why",
        },
      ],
    ],
    row,
  ],
  [
    "list_comments",
    { page_id: id },
    [
      [
        `GET /v1/comments?block_id=${id}&page_size=20`,
        list({ discussion_id: other, rich_text: words("Good"), display_name: { resolved_name: "Member" } }),
      ],
    ],
    { comments: [{ discussion_id: other, author: "Member", text: "Good" }], ...last },
  ],
  // Long text is split, and never inside a character.
  [
    "create_comment",
    { page_id: id, text: `${"a".repeat(1999)}😀${"b".repeat(2000)}` },
    [
      [
        "POST /v1/comments",
        { id, discussion_id: other },
        { parent: { page_id: id }, rich_text: written("a".repeat(1999), `😀${"b".repeat(1998)}`, "bb") },
      ],
    ],
    { id, discussion_id: other },
  ],
  [
    "reply_to_comment",
    { discussion_id: other, text: "Yes" },
    [["POST /v1/comments", { id }, { discussion_id: other, rich_text: written("Yes") }]],
    { id },
  ],
]);

test("names the API version", async () => {
  const { sent } = await call("get_page", { page_id: id }, { body: page });
  expect(sent[0].headers["notion-version"]).toBe("2026-03-11");
});

test("the probe names the person and the workspace", async () => {
  expect(await probe({ body: me })).toMatchObject({ connected_as: "member@example.com in Acme" });
});

test.each([
  [{ Status: "Done" }, "is no property there. It has Name, rich_text"],
  [{ Name: "New" }, "give it as `title`"],
  [{ formula: "no" }, "can't be set here"],
  [{ number: "3" }, "must be a number"],
  [{ date: "31/01/2027" }, "must be an ISO 8601 date"],
])("writes nothing if a property is wrong: %j", async (properties, says) => {
  const { error, lines } = await call("update_page", { page_id: id, properties }, { body: fullPage });
  expect(error).toMatchObject({ code: "INVALID_ARGUMENTS", message: expect.stringContaining(says) });
  expect(lines).toEqual([`GET /v1/pages/${id}`]);
});

testRefusals(call, [
  ["get_page", { page_id: `https://www.notion.so/Roadmap-${id}` }, "the 32 characters"],
  ["create_comment", { page_id: id, text: "a".repeat(200_001) }, "200,000 characters"],
]);

const failing = (status, code, headers = {}) => ({
  status,
  headers,
  body: { object: "error", status, code, message: `It says ${code}` },
});

testFailures(call, "trash_page", { page_id: id }, [
  ["a 429", failing(429, "rate_limited", { "retry-after": "3" }), failures.rateLimited(3)],
  ["a 529", failing(529, "service_overload", { "retry-after": "20" }), failures.rateLimited(20)],
  ["a conflict", failing(409, "conflict_error"), failures.upstreams(true)],
  ["a bad token", failing(401, "unauthorized"), failures.rejectedCredential],
  ["a missing capability", failing(403, "restricted_resource"), failures.missingScope()],
  ["a page that is not shared", failing(404, "object_not_found"), failures.callers("It says object_not_found")],
]);
