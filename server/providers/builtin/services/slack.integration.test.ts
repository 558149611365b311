import { expect, test } from "vitest";
import { withShortLines } from "@/test/support/short-lines";
import { startStandIn } from "@/test/support/stand-in";
import { bodyOf, testFailures, testRefusals, testTools } from "@/test/support/tool-cases";

const { probe, call, server } = await startStandIn("slack", undefined, [
  // The description is older than these, which took the place of the retired files.upload.
  /^POST \/(api\/files\.(getUploadURL|completeUpload)External|upload\/v1\/slot): no such operation/,
]);

const ok = (body = {}) => ({ ok: true, ...body });
const more = (next_cursor) => ({ response_metadata: { next_cursor } });
const [channel, ts, time] = ["C1", "1798761600.000200", "2027-01-01T00:00:00Z"];
const general = {
  id: "C1",
  name: "general",
  is_private: false,
  is_archived: false,
  topic: { value: "News" },
  purpose: { value: "" },
};
const shownGeneral = { id: "C1", name: "general", type: "public_channel", topic: "News" };
const user = {
  id: "U1",
  name: "ops",
  deleted: false,
  tz: "Europe/Paris",
  profile: { real_name: "On Call", email: "ops@example.com", image_72: "x" },
};
const shownUser = { id: "U1", name: "ops", real_name: "On Call", email: "ops@example.com", time_zone: "Europe/Paris" };
const said = { ts, user: "U1", text: "Hi", blocks: [{ type: "rich_text", elements: [{ type: "rich_text_section" }] }] };
const shownSaid = { ts, time, user: "U1", text: "Hi" };
const alert = {
  ...{ ts, text: "", bot_profile: { name: "Monitor" }, reactions: [{ name: "eyes", count: 1, users: ["U1"] }] },
  blocks: [{ type: "section", text: { text: "Disk full" } }, { type: "divider" }],
  attachments: [{ title: "db1", fields: [{ title: "Used", value: "99%" }], fallback: "db1 99%" }],
  files: [{ id: "F1", name: "a.png", mimetype: "image/png", permalink: "https://example.com/F1", thumb_64: "x" }],
};
const noPreviews = { unfurl_links: "false", unfurl_media: "false" };
const react = (action, method) => [
  action,
  { channel, ts, emoji: "+1" },
  [[`POST /${method}`, ok(), { channel, timestamp: ts, name: "+1" }]],
  { channel, ts, emoji: "+1" },
];

testTools(withShortLines(call, "/api"), [
  [
    "get_profile",
    {},
    [["GET /auth.test", ok({ user: "ops", user_id: "U1", team: "Example", team_id: "T1" })]],
    { account: "ops at Example", user: "ops", user_id: "U1", team: "Example", team_id: "T1" },
  ],
  [
    "list_channels",
    { types: ["public_channel", "im"] },
    [
      [
        "GET /users.conversations?types=public_channel,im&exclude_archived=true&limit=100",
        ok({ channels: [general, { id: "D1", is_im: true, user: "U1" }], ...more("") }),
      ],
    ],
    { channels: [shownGeneral, { id: "D1", type: "im", user: "U1" }], next_cursor: null },
  ],
  [
    "list_channels",
    { only_joined: false, include_archived: true, limit: 1, cursor: "p1=" },
    [
      [
        "GET /conversations.list?types=public_channel,private_channel&exclude_archived=false&limit=1&cursor=p1=",
        ok({ channels: [], ...more("p2") }),
      ],
    ],
    { channels: [], next_cursor: "p2" },
  ],
  [
    "find_channels",
    { name: "#General", include_private: false },
    [
      [
        "GET /conversations.list?types=public_channel&exclude_archived=true&limit=500",
        ok({ channels: [{ name: "random" }], ...more("p2") }),
      ],
      [
        "GET /conversations.list?types=public_channel&exclude_archived=true&limit=500&cursor=p2",
        ok({ channels: [general] }),
      ],
    ],
    { channels: [shownGeneral], next_cursor: null },
  ],
  [
    "get_channel",
    { channel },
    [
      [
        "GET /conversations.info?channel=C1&include_num_members=true",
        ok({ channel: { ...general, num_members: 3, is_ext_shared: true } }),
      ],
    ],
    { ...shownGeneral, member_count: 3, is_shared_externally: true },
  ],
  [
    "list_channel_members",
    { channel },
    [["GET /conversations.members?channel=C1&limit=100", ok({ members: ["U1"] })]],
    { user_ids: ["U1"], next_cursor: null },
  ],
  [
    "list_messages",
    { channel, after: "2027-01-01", before: "2027-01-01T02:00:00+01:00" },
    [
      [
        "GET /conversations.history?channel=C1&limit=30&oldest=1798761600&latest=1798765200",
        ok({ messages: [said, alert], ...more("p2") }),
      ],
    ],
    {
      messages: [
        shownSaid,
        {
          ...{
            ts,
            time,
            text: "",
            author: "Monitor",
            cards: ["Disk full", "db1\nUsed: 99%"],
            reactions: [{ name: "eyes", count: 1 }],
          },
          files: [{ id: "F1", name: "a.png", media_type: "image/png", url: "https://example.com/F1" }],
        },
      ],
      next_cursor: "p2",
    },
  ],
  [
    "get_thread",
    { channel, ts },
    [[`GET /conversations.replies?channel=C1&ts=${ts}&limit=50`, ok({ messages: [said] })]],
    { messages: [shownSaid], next_cursor: null },
  ],
  [
    "search_messages",
    { query: "hi in:#general", sort: "timestamp", cursor: "20" },
    [
      [
        "GET /search.messages?query=hi in:#general&sort=timestamp&count=20&page=2",
        ok({
          messages: {
            total: 41,
            paging: { pages: 3 },
            matches: [{ ...said, channel: general, permalink: "https://example.com/p" }],
          },
        }),
      ],
    ],
    {
      messages: [{ ...shownSaid, channel, channel_name: "general", url: "https://example.com/p" }],
      total: 41,
      next_cursor: "40",
    },
  ],
  [
    "get_message_link",
    { channel, ts },
    [[`GET /chat.getPermalink?channel=C1&message_ts=${ts}`, ok({ permalink: "https://example.com/p" })]],
    { url: "https://example.com/p" },
  ],
  [
    "send_message",
    { channel, text: "A&channel=C2 é", thread_ts: ts, also_to_channel: true },
    [
      [
        "POST /chat.postMessage",
        ok({ channel, ts, message: said }),
        { channel, text: "A&channel=C2 é", thread_ts: ts, reply_broadcast: "true", ...noPreviews },
      ],
    ],
    { channel, ts },
  ],
  [
    "send_message",
    { channel, text: "Hi", send_at: time },
    [
      [
        "POST /chat.scheduleMessage",
        ok({ channel, scheduled_message_id: "Q1" }),
        { channel, text: "Hi", post_at: "1798761600", ...noPreviews },
      ],
    ],
    { channel, scheduled_message_id: "Q1", send_at: time },
  ],
  [
    "update_message",
    { channel, ts, text: "Hi" },
    [["POST /chat.update", ok({ channel, ts, text: "Hi" }), { channel, ts, text: "Hi", parse: "none" }]],
    { channel, ts, text: "Hi" },
  ],
  [
    "delete_message",
    { channel, ts },
    [["POST /chat.delete", ok({ channel, ts }), { channel, ts }]],
    { channel, ts, deleted: true },
  ],
  [
    "list_scheduled_messages",
    { channel },
    [
      [
        "GET /chat.scheduledMessages.list?channel=C1&limit=50",
        ok({ scheduled_messages: [{ id: "Q1", channel_id: "C1", post_at: 1798761600, text: "Hi" }] }),
      ],
    ],
    { messages: [{ scheduled_message_id: "Q1", channel, send_at: time, text: "Hi" }], next_cursor: null },
  ],
  [
    "cancel_scheduled_message",
    { channel, scheduled_message_id: "Q1" },
    [["POST /chat.deleteScheduledMessage", ok(), { channel, scheduled_message_id: "Q1" }]],
    { cancelled: true },
  ],
  react("add_reaction", "reactions.add"),
  react("remove_reaction", "reactions.remove"),

  [
    "open_direct_message",
    { user_ids: ["U1", "W2"] },
    [["POST /conversations.open", ok({ channel: { id: "G1" } }), { users: "U1,W2" }]],
    { channel: "G1" },
  ],
  [
    "list_users",
    {},
    [["GET /users.list?limit=100", ok({ members: [user] })]],
    { users: [shownUser], next_cursor: null },
  ],
  [
    "find_users",
    { name: "on call" },
    [["GET /users.list?limit=500", ok({ members: [{ name: "other" }, user] })]],
    { users: [shownUser], next_cursor: null },
  ],
  ["get_user", { user_id: "U1" }, [["GET /users.info?user=U1", ok({ user })]], shownUser],
  [
    "get_user_by_email",
    { email: "ops@example.com" },
    [["GET /users.lookupByEmail?email=ops@example.com", ok({ user })]],
    shownUser,
  ],
]);

test("a search by name stops after five pages, and says where", async () => {
  const pages = [1, 2, 3, 4, 5].map((page) => ({ body: ok({ members: [], ...more(`p${page}`) }) }));
  expect((await call("find_users", { name: "ops" }, ...pages)).result).toEqual({ users: [], next_cursor: "p5" });
});

test("a file goes to no address but Slack's own", async () => {
  const slot = ok({ file_id: "F1", upload_url: `http://localhost:${server.port}/upload/v1/slot` });
  const { error, lines } = await call("upload_file", { channel, filename: "a.txt", content: "a" }, { body: slot });
  expect(error.message).toContain("no address of its own");
  expect(lines).toHaveLength(1);
});

test("uploads a file in three steps", async () => {
  const { result, sent, lines } = await call(
    "upload_file",
    { channel, filename: "a.txt", content: "é", text: "See", thread_ts: ts },
    { body: ok({ file_id: "F1", upload_url: `${server.origin}/upload/v1/slot` }) },
    { body: Buffer.from("OK - 2") },
    { body: ok({ files: [{ id: "F1" }] }) },
  );
  expect(lines).toEqual([
    "POST /api/files.getUploadURLExternal",
    "POST /upload/v1/slot",
    "POST /api/files.completeUploadExternal",
  ]);
  expect([sent[0].body, sent[1].body]).toEqual(["filename=a.txt&length=2", "é"]);
  expect(await bodyOf(sent[2])).toEqual({
    files: '[{"id":"F1","title":"a.txt"}]',
    channel_id: "C1",
    initial_comment: "See",
    thread_ts: ts,
  });
  expect(result).toEqual({ file_id: "F1", channel });
});

test("the probe names the account", async () => {
  expect(await probe({ body: ok({ user: "ops", team: "Example" }) })).toMatchObject({
    status: "verified",
    connected_as: "ops at Example",
  });
});

testRefusals(call, [
  ["send_message", { channel: "#general", text: "Hi" }, "slack_find_channels"],
  ["send_message", { channel: "U1", text: "Hi" }, "slack_open_direct_message"],
  ["upload_file", { channel: "C1,C2", filename: "a", content: "a" }, "must be a conversation's id"],
  ["open_direct_message", { user_ids: ["U1,U2"] }, "must be a person's id"],
  ["search_messages", { query: "hi", cursor: "20", limit: 30 }, "`limit` must be the same"],
]);

const failure = (error, rest = {}) => ({ body: { ok: false, error, ...rest } });
const limited = { code: "UPSTREAM_RATE_LIMITED", fault: "upstream", retryable: true };

testFailures(call, "list_messages", { channel }, [
  [
    "a refusal in a 200",
    failure("not_in_channel"),
    { code: "UPSTREAM_ERROR", fault: "caller", retryable: false, message: expect.stringContaining("join the channel") },
  ],
  [
    "Slack's own failure in a 200",
    failure("internal_error"),
    { code: "UPSTREAM_ERROR", fault: "upstream", retryable: true },
  ],
  [
    "a missing scope",
    failure("missing_scope", { needed: "groups:history" }),
    {
      code: "AUTH_REQUIRED",
      fault: "caller",
      details: { reason: "missing_scope", missing_scopes: ["groups:history"] },
    },
  ],
  [
    "a rate limit",
    { ...failure("ratelimited"), status: 429, headers: { "retry-after": "30" } },
    { ...limited, details: { retry_after_seconds: 30 } },
  ],
  ["a rate limit in a 200", failure("rate_limited"), limited],
  ["the workspace's limit", failure("message_limit_exceeded"), { code: "UPSTREAM_PLAN_LIMIT", fault: "caller" }],
  ...["invalid_auth", "token_revoked", "account_inactive"].map((error) => [
    error,
    failure(error),
    { code: "AUTH_EXPIRED", fault: "caller" },
  ]),
]);

test("a thread's later pages don't repeat its first message", async () => {
  const messages = [{ ts }, { ts: "1798761601.000200" }];
  const { result } = await call("get_thread", { channel, ts, cursor: "next" }, { body: ok({ messages }) });
  expect(result.messages.map((one) => one.ts)).toEqual(["1798761601.000200"]);
});
