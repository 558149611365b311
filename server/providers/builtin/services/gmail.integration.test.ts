import PostalMime from "postal-mime";
import { expect, test } from "vitest";
import { withShortLines } from "@/test/support/short-lines";
import { standInToken, startStandIn } from "@/test/support/stand-in";
import { testFailures, testRefusals, testTools } from "@/test/support/tool-cases";

const { probe, call, created, addAgent, server } = await startStandIn("gmail");

const encode = (text, encoding?) => Buffer.from(text, encoding).toString("base64url");
const headers = (all) => Object.entries(all).map(([name, value]) => ({ name, value }));
const part = (partId, mimeType, text) => ({ partId, mimeType, filename: "", body: { data: encode(text) } });
const message = (id, payload = {}) => ({
  ...{ id, threadId: "t1", labelIds: ["INBOX"], internalDate: "1798761600000", snippet: "It&#39;s 5 &lt; 6" },
  payload: { headers: headers({ From: "a@example.com", TO: "me@example.com", Subject: "Plan" }), ...payload },
});
const envelope = (id) => ({
  ...{ id, thread_id: "t1", date: "2027-01-01T00:00:00Z", label_ids: ["INBOX"] },
  ...{ from: "a@example.com", to: "me@example.com", subject: "Plan" },
});
const snippet = "It's 5 < 6";
const metadata = "format=metadata&metadataHeaders=From&metadataHeaders=To&metadataHeaders=Cc&metadataHeaders=Subject";
const withFiles = message("m1", {
  mimeType: "multipart/mixed",
  parts: [
    {
      mimeType: "multipart/alternative",
      parts: [part("0.0", "text/plain", "Grüße\r\nall"), part("0.1", "text/html", "<b>x</b>")],
    },
    { partId: "1", mimeType: "image/png", filename: "a.png", body: { attachmentId: "big1", size: 4 } },
    { ...part("2", "text/plain", "a,b"), filename: "a.txt" },
  ],
});
const label = { id: "Label_1", name: "Plans", type: "user" };
const state = { id: "m1", threadId: "t1", labelIds: ["TRASH"] };
const shownState = { id: "m1", thread_id: "t1", label_ids: ["TRASH"] };

testTools(withShortLines(call, "/gmail/v1/users/me"), [
  [
    "get_profile",
    {},
    [["GET /profile", { emailAddress: "me@example.com", messagesTotal: 3, threadsTotal: 2, historyId: "9" }]],
    { email: "me@example.com", message_count: 3, thread_count: 2 },
  ],
  [
    "search_messages",
    { query: "is:unread", label_ids: ["INBOX", "L"], include_spam_and_trash: true, limit: 1, cursor: "p1" },
    [
      [
        "GET /messages?q=is:unread&labelIds=INBOX&labelIds=L&includeSpamTrash=true&maxResults=1&pageToken=p1",
        { messages: [{ id: "m1" }], nextPageToken: "p2" },
      ],
      [`GET /messages/m1?${metadata}`, message("m1")],
    ],
    { messages: [{ ...envelope("m1"), snippet }], next_cursor: "p2" },
  ],
  [
    "search_messages",
    {},
    [["GET /messages?includeSpamTrash=false&maxResults=10", { resultSizeEstimate: 0 }]],
    { messages: [], next_cursor: null },
  ],
  [
    "get_message",
    { message_id: " m1 " },
    [["GET /messages/m1", withFiles]],
    {
      ...envelope("m1"),
      body: "Grüße\nall",
      attachments: [
        { part_id: "1", filename: "a.png", media_type: "image/png", size_bytes: 4 },
        { part_id: "2", filename: "a.txt", media_type: "text/plain" },
      ],
    },
  ],
  [
    "get_attachment",
    { message_id: "m1", part_id: "2" },
    [["GET /messages/m1", withFiles]],
    { filename: "a.txt", media_type: "text/plain", size_bytes: 3, text: "a,b" },
  ],
  [
    "search_threads",
    {},
    [
      ["GET /threads?includeSpamTrash=false&maxResults=10", { threads: [{ id: "t1" }] }],
      [`GET /threads/t1?${metadata}`, { id: "t1", messages: [message("m1"), message("m2")] }],
    ],
    {
      threads: [
        {
          id: "t1",
          subject: "Plan",
          senders: ["a@example.com"],
          message_count: 2,
          label_ids: ["INBOX"],
          latest: { id: "m2", date: "2027-01-01T00:00:00Z", snippet },
        },
      ],
      next_cursor: null,
    },
  ],
  [
    "get_thread",
    { thread_id: "t1", limit: 1, cursor: "1" },
    [["GET /threads/t1", { messages: ["m1", "m2", "m3"].map((id) => message(id, part("", "text/plain", id))) }]],
    { id: "t1", total: 3, messages: [{ ...envelope("m2"), body: "m2" }], next_cursor: "2" },
  ],
  [
    "create_draft",
    { subject: "Later", body: "" },
    [["POST /drafts", { id: "d1", message: state }, { message: { raw: expect.any(String) } }]],
    { draft_id: "d1", id: "m1", thread_id: "t1" },
  ],
  [
    "list_drafts",
    { query: "plan" },
    [
      ["GET /drafts?q=plan&maxResults=10", { drafts: [{ id: "d1" }] }],
      ["GET /drafts/d1?format=metadata", { id: "d1", message: message("m1") }],
    ],
    { drafts: [{ draft_id: "d1", ...envelope("m1"), snippet }], next_cursor: null },
  ],
  [
    "get_draft",
    { draft_id: "d1" },
    [["GET /drafts/d1", { id: "d1", message: message("m1", part("", "text/plain", "Hi")) }]],
    { draft_id: "d1", ...envelope("m1"), body: "Hi" },
  ],
  ["delete_draft", { draft_id: "d1" }, [["DELETE /drafts/d1", undefined]], { draft_id: "d1", deleted: true }],
  [
    "modify_messages",
    { message_ids: ["m1"], add_label_ids: ["STARRED"], remove_label_ids: ["UNREAD"] },
    [["POST /messages/batchModify", undefined, { ids: ["m1"], addLabelIds: ["STARRED"], removeLabelIds: ["UNREAD"] }]],
    { message_ids: ["m1"] },
  ],
  [
    "modify_thread",
    { thread_id: "t1", remove_label_ids: ["INBOX"] },
    [["POST /threads/t1/modify", { id: "t1", messages: [{ id: "m1", labelIds: [] }] }, { removeLabelIds: ["INBOX"] }]],
    { id: "t1", messages: [{ id: "m1", label_ids: [] }] },
  ],
  ["trash_message", { message_id: "m1" }, [["POST /messages/m1/trash", state]], shownState],
  ["untrash_message", { message_id: "m1" }, [["POST /messages/m1/untrash", state]], shownState],
  ["list_labels", {}, [["GET /labels", { labels: [{ ...label, color: {} }] }]], { labels: [label] }],
  [
    "get_label",
    { label_id: "Label_1" },
    [["GET /labels/Label_1", { ...label, messagesTotal: 4, messagesUnread: 3, threadsTotal: 2, threadsUnread: 1 }]],
    { ...label, message_count: 4, unread_message_count: 3, thread_count: 2, unread_thread_count: 1 },
  ],
  [
    "create_label",
    { name: "Plans" },
    [["POST /labels", label, { name: "Plans", labelListVisibility: "labelShow", messageListVisibility: "show" }]],
    label,
  ],
  [
    "rename_label",
    { label_id: "Label_1", name: "Plans" },
    [["PATCH /labels/Label_1", label, { name: "Plans" }]],
    label,
  ],
  ["delete_label", { label_id: "Label_1" }, [["DELETE /labels/Label_1", undefined]], { id: "Label_1", deleted: true }],
]);

const bodyOf = async (payload, ...more) =>
  (await call("get_message", { message_id: "m1" }, { body: message("m1", payload) }, ...more)).result;
const inCharset = (charset, data) => ({
  ...{ mimeType: "text/plain", body: { data } },
  headers: headers({ "Content-Type": `text/plain; charset="${charset}"` }),
});

test.each([
  [
    "HTML",
    part(
      "",
      "text/html",
      '<style>p{}</style><h1>Hi</h1><table><tr><td>a</td><td><a href="https://example.com/x">b</a></td></tr></table>',
    ),
    "Hi\n\na b [https://example.com/x]",
  ],
  [
    "HTML beside a blank text",
    {
      mimeType: "multipart/alternative",
      parts: [part("0", "text/plain", "\r\n"), part("1", "text/html", "<p>Hi</p>")],
    },
    "Hi",
  ],
  ["long HTML", part("", "text/html", "<p>Line</p>".repeat(2000)), Array(2000).fill("Line").join("\n\n")],
  ["Latin-1", inCharset("ISO-8859-1", encode("café", "latin1")), "café"],
  ["UTF-8 under its old header", inCharset("ISO-8859-1", encode("café")), "café"],
  ["ISO-2022-JP", inCharset("ISO-2022-JP", encode("\x1b$B$3$s\x1b(B")), "こん"],
])("reads a body in %s", async (_what, payload, text) => {
  expect((await bodyOf(payload)).body).toBe(text);
});

test("fetches a body that Gmail holds apart", async () => {
  const payload = { mimeType: "text/plain", body: { attachmentId: "big1" } };
  expect((await bodyOf(payload, { body: { data: encode("Long") } })).body).toBe("Long");
});

test("says so when HTML can't be read, and offers it as a file", async () => {
  const result = await bodyOf(part("0", "text/html", `${"<div>".repeat(30_000)}Deep`));
  expect(result).toMatchObject({ body: "", warning: expect.any(String), attachments: [{ part_id: "0" }] });
});

test("gives an attachment's exact bytes", async () => {
  const data = Buffer.from([0xff, 0xfe, 0x00, 0x80]);
  const args = { message_id: "m1", part_id: "1" };
  const reply = await call("get_attachment", args, { body: withFiles }, { body: { data: data.toString("base64url") } });
  expect(reply.lines[1]).toBe("GET /gmail/v1/users/me/messages/m1/attachments/big1");
  expect(reply.result).toEqual({ filename: "a.png", media_type: "image/png", size_bytes: 4 });
  expect(reply.attachments).toMatchObject([{ type: "image", mimeType: "image/png", data: data.toString("base64") }]);
});

test("a search keeps its order, and marks a message that was deleted meanwhile", async () => {
  const ids = Array.from({ length: 12 }, (_none, index) => `m${index}`);
  const answer = ({ url }) => (url.includes("/m3?") ? { status: 404 } : { body: message(/\/(m\d+)/.exec(url)![1]) });
  const list = { body: { messages: ids.map((id) => ({ id })) } };
  const { result } = await call("search_messages", { limit: 12 }, list, ...ids.map(() => answer));
  expect(result.messages.map(({ id }) => id)).toEqual(ids);
  expect(result.messages[3]).toEqual({ id: "m3", deleted: true });
});

const mail = { to: "a@example.com", subject: "Plan", body: "Hello" };
const parseSent = ({ body }) => PostalMime.parse(Buffer.from(JSON.parse(body).raw, "base64url"));
const addressesOf = (list) => list?.map(({ address }) => address);

test("sends a mail with names, copies and files", async () => {
  const { result, sent, lines } = await call(
    "send_message",
    {
      ...{ to: ' "Sales, EU" <Sales@Example.com>, Büro <b@bücher.example>', cc: "", bcc: "c@example.com" },
      ...{ subject: "Grüße 🎉", body: "One\nBcc: x@other.example\n\nTwo" },
      attachments: [
        { filename: 'ü "1".bin', content_base64: "//4AgA==" },
        { filename: "a.csv", content: "a\nb" },
      ],
    },
    { body: { id: "m9", threadId: "t9", labelIds: ["SENT"] } },
  );
  expect(lines).toEqual(["POST /gmail/v1/users/me/messages/send"]);
  expect(sent[0].headers.authorization).toBe(`Bearer ${standInToken}`);
  const to = ["sales@example.com", "b@xn--bcher-kva.example"];
  expect(result).toEqual({ id: "m9", thread_id: "t9", label_ids: ["SENT"], to, cc: [], bcc: ["c@example.com"] });
  const parsed = await parseSent(sent[0]);
  expect([parsed.to, parsed.cc, parsed.bcc].map(addressesOf)).toEqual([to, undefined, ["c@example.com"]]);
  expect(parsed.to![0].name).toBe("Sales, EU");
  expect([parsed.subject, parsed.text!.trim()]).toEqual(["Grüße 🎉", "One\nBcc: x@other.example\n\nTwo"]);
  expect(
    parsed.attachments.map((file) => [file.filename, file.mimeType, Buffer.from(file.content).toString("hex")]),
  ).toEqual([
    ['ü "1".bin', "application/octet-stream", "fffe0080"],
    ["a.csv", "text/csv", "610a62"],
  ]);
});

test.each([0, 5000])("sends a body of %i lines whole, and an empty file", async (lines) => {
  const body = "héllo\n".repeat(lines);
  const { sent } = await call(
    "send_message",
    { ...mail, body, attachments: [{ filename: "a", content: "" }] },
    { body: state },
  );
  const { text = "", attachments } = await parseSent(sent[0]);
  expect(text.replaceAll("\r", "").trim()).toBe(body.trim());
  expect(attachments.map(({ filename }) => filename)).toEqual(["a"]);
});

test("a reply joins its thread, and takes no recipient from the mail that it answers", async () => {
  const answered = headers({
    "Message-Id": "<two@example.com>\r\nBcc: x@other.example",
    References: "<one@example.com>",
    "Reply-To": "x@other.example",
  });
  const args = { ...mail, body: "<p>Yes</p>", body_format: "html", reply_to_message_id: "m1" };
  const { sent } = await call("send_message", args, { body: message("m1", { headers: answered }) }, { body: state });
  expect(JSON.parse(sent[1].body).threadId).toBe("t1");
  const parsed = await parseSent(sent[1]);
  expect(parsed).toMatchObject({ inReplyTo: "<two@example.com>", references: "<one@example.com> <two@example.com>" });
  expect(parsed.html).toContain("<p>Yes</p>");
  expect(JSON.stringify(parsed)).not.toContain("other.example");
});

test("the probe names the account", async () => {
  expect(await probe({ body: { emailAddress: "me@example.com" } })).toMatchObject({
    status: "verified",
    connected_as: "me@example.com",
  });
});

testRefusals(call, [
  ["send_message", { ...mail, to: "a@example.com\r\nBcc: x@other.example" }, "`to` must hold only addresses"],
  ["send_message", { ...mail, cc: '"x@other.example" <a@example.com>' }, "`cc` must hold only addresses"],
  ["send_message", { ...mail, bcc: '"a(b)"@example.com' }, "`bcc` must hold only addresses"],
  ["send_message", { ...mail, to: " " }, "`to` must hold an address"],
  ["send_message", { ...mail, subject: "Hi\nBcc: x@other.example" }, "`subject` must be one line"],
  ["send_message", { ...mail, attachments: [{ filename: "a\r\nb", content: "" }] }, "must be one line"],
  ["send_message", { ...mail, attachments: [{ filename: "a", content: "", media_type: "a/b\r\nX: y" }] }, "media type"],
  ["send_message", { ...mail, attachments: [{ filename: "a" }] }, "`attachments.0.content` or `content_base64`"],
  ["modify_thread", { thread_id: "t1" }, "must change one of"],
  ["modify_messages", { message_ids: ["m1"], add_label_ids: ["TRASH"] }, "gmail_trash_message"],
]);

test("policies decide who gets a mail", async () => {
  const agent = await addAgent({ require_confirmation: false });
  const { connection_id } = await probe({ body: {} });
  await created(`PUT /connections/${connection_id}/sharing`, { audience: "everyone", subject_ids: [] });
  const setPolicy = (field_name, policy_type, policy_value) =>
    created(`PUT /users/${agent.user_id}/tools/gmail_send_message/policies`, { field_name, policy_type, policy_value });
  await setPolicy("to", "domain_allowlist", { values: ["example.com"] });
  await setPolicy("bcc", "forced_append", { value: "audit@example.com" });

  const before = server.requests.length;
  for (const to of ["x@other.example", "a@example.com, x@other.example", "a@example.com <x@other.example>"])
    expect((await agent.run("gmail_send_message", { ...mail, to })).body.error.code).toBe("POLICY_VIOLATION");
  expect(server.requests.length).toBe(before);

  for (const bcc of [[], ["c@example.com"]]) {
    await agent.run("gmail_send_message", { ...mail, to: "a@example.com, B <b@example.com>", bcc: bcc[0] });
    const parsed = await parseSent(server.requests.at(-1)!);
    expect(addressesOf(parsed.to)).toEqual(["a@example.com", "b@example.com"]);
    expect(addressesOf(parsed.bcc)).toEqual([...bcc, "audit@example.com"]);
  }
});

const failure = (status, reason, message = "Refused", more = {}) => ({
  status,
  body: { error: { code: status, message, errors: [{ reason }] } },
  ...more,
});
const limited = { code: "UPSTREAM_RATE_LIMITED", fault: "upstream", retryable: true };
const lacksScope = {
  ...{ code: "AUTH_REQUIRED", fault: "caller" },
  details: { reason: "missing_scope", missing_scopes: ["https://www.googleapis.com/auth/gmail.readonly"] },
};

testFailures(call, "get_message", { message_id: "m1" }, [
  ["a rate limit in a 403", failure(403, "rateLimitExceeded"), limited],
  [
    "a user's rate limit, with its wait",
    failure(403, "userRateLimitExceeded", "Slow", { headers: { "retry-after": "7" } }),
    { ...limited, details: { retry_after_seconds: 7 } },
  ],
  [
    "a daily quota",
    failure(403, "dailyLimitExceeded"),
    { code: "UPSTREAM_PLAN_LIMIT", fault: "caller", retryable: false },
  ],
  ["a missing scope", failure(403, "insufficientPermissions"), lacksScope],
  [
    "a missing scope in the newer form",
    { status: 403, body: { error: { message: "No", details: [{ reason: "ACCESS_TOKEN_SCOPE_INSUFFICIENT" }] } } },
    lacksScope,
  ],
  [
    "an API that is not enabled",
    failure(403, "accessNotConfigured", "Enable it"),
    { code: "UPSTREAM_ERROR", fault: "caller", message: expect.stringContaining("Enable it") },
  ],
  [
    "a failure of Google's",
    failure(500, "backendError"),
    { code: "UPSTREAM_ERROR", fault: "upstream", retryable: true },
  ],
  [
    "a proxy's page",
    { body: Buffer.from("<html>"), headers: { "content-type": "text/html" } },
    { code: "UPSTREAM_ERROR" },
  ],
  ["a rejected token", failure(401, "authError"), { code: "AUTH_EXPIRED", fault: "caller" }],
]);

test("reads the wait from the words of a rate limit", async () => {
  const says = `User-rate limit exceeded.  Retry after ${new Date(Date.now() + 900_000).toISOString()} (Mail sending)`;
  const { error } = await call("send_message", mail, failure(429, "rateLimitExceeded", says));
  expect(error).toMatchObject(limited);
  expect(error.details.retry_after_seconds).toBeGreaterThan(800);
  expect(error.details.retry_after_seconds).toBeLessThanOrEqual(900);
});
