import { expect, test } from "vitest";
import { withShortLines } from "@/test/support/short-lines";
import { startStandIn } from "@/test/support/stand-in";
import { testFailures, testRefusals, testTools } from "@/test/support/tool-cases";

const { probe, call } = await startStandIn("google_drive", undefined, [
  // The description leaves out the paths that take a file's content.
  /^\w+ \/upload\/drive\/v3\/files.*: no such operation/,
]);

const google = (kind) => `application/vnd.google-apps.${kind}`;
const file = {
  ...{ id: "f1", name: "Plan", mimeType: "text/plain", size: "5", modifiedTime: "2027-01-01T00:00:00.000Z" },
  ...{
    owners: [{ emailAddress: "me@example.com" }],
    webViewLink: "https://example.com/f1",
    parents: ["old"],
    trashed: false,
  },
};
const row = {
  ...{ id: "f1", name: "Plan", media_type: "text/plain", size_bytes: 5, modified_at: file.modifiedTime },
  ...{ owner: "me@example.com", url: "https://example.com/f1" },
};
const whole = { ...row, folder_id: "old", trashed: false };
const any = "supportsAllDrives=true";
const everywhere = `${any}&includeItemsFromAllDrives=true&corpora=allDrives`;
const [permission, shownPermission] = [
  { id: "p1", type: "user", role: "writer", emailAddress: "a@example.com" },
  { id: "p1", type: "user", role: "writer", email: "a@example.com" },
];
const remark = { id: "c1", author: { displayName: "Editor" }, content: "Why?" };
const shownRemark = { id: "c1", author: "Editor", text: "Why?" };
const patch = (action, args, sent) => [
  action,
  { file_id: "f1", ...args },
  [[`PATCH /files/f1?${any}`, file, sent]],
  whole,
];
const exported = (kind, mediaType, more = {}) => [
  "read_file",
  { file_id: "f1" },
  [
    [`GET /files/f1?${any}`, { ...file, mimeType: google(kind) }],
    [`GET /files/f1/export?mimeType=${mediaType}`, Buffer.from("Hello")],
  ],
  { id: "f1", name: "Plan", media_type: mediaType, size_bytes: 5, text: "Hello", ...more },
];

testTools(withShortLines(call, "/drive/v3"), [
  [
    "get_profile",
    {},
    [["GET /about", { user: { emailAddress: "me@example.com" }, storageQuota: { usage: "12" } }]],
    { email: "me@example.com", used_bytes: 12 },
  ],
  [
    "search_files",
    {
      query: "it's \\' or name != '",
      name: "Pl",
      type: "pdf",
      folder_id: "d1",
      owner: "a@example.com",
      modified_after: "2027-01-01",
      shared_with_me: true,
      starred: false,
      limit: 1,
      cursor: "p".repeat(900),
    },
    [
      [
        String.raw`GET /files?q=fullText contains 'it\'s \\\' or name != \'' and name contains 'Pl' and mimeType = 'application/pdf' and 'd1' in parents and 'a@example.com' in owners and modifiedTime > '2027-01-01T00:00:00Z' and sharedWithMe = true and starred = false and trashed = false&${everywhere}&pageSize=1&pageToken=${"p".repeat(900)}`,
        { files: [file], nextPageToken: "p2", incompleteSearch: true },
      ],
    ],
    { files: [row], next_cursor: "p2", incomplete_search: true },
  ],
  [
    "search_files",
    {},
    [
      [
        `GET /files?q=trashed = false&orderBy=modifiedTime desc&${everywhere}&pageSize=20`,
        { files: [], incompleteSearch: false },
      ],
    ],
    { files: [], next_cursor: null },
  ],
  [
    "list_folder",
    {},
    [
      [
        `GET /files?q='root' in parents and trashed = false&orderBy=folder,name&${everywhere}&pageSize=50`,
        { files: [file] },
      ],
    ],
    { files: [row], next_cursor: null },
  ],
  [
    "list_shared_drives",
    {},
    [["GET /drives?pageSize=50", { drives: [{ id: "s1", name: "Team" }] }]],
    { drives: [{ id: "s1", name: "Team" }], next_cursor: null },
  ],
  ["get_file", { file_id: "f1" }, [[`GET /files/f1?${any}`, file]], whole],
  exported("document", "text/markdown"),
  [
    "read_file",
    { file_id: "f1" },
    [
      [`GET /files/f1?${any}`, { mimeType: google("document") }],
      ["GET /files/f1/export?mimeType=text/markdown", Buffer.from("[image1]: <data:image/png;base64,AAAA+/==>")],
    ],
    expect.objectContaining({ text: "[image1]: <picture>", warning: expect.stringContaining("left out") }),
  ],
  exported("presentation", "text/plain"),
  exported("spreadsheet", "text/csv", { warning: expect.stringContaining("first sheet only") }),

  [
    "create_folder",
    { name: "Plans", folder_id: "d1" },
    [[`POST /files?${any}`, file, { name: "Plans", mimeType: google("folder"), parents: ["d1"] }]],
    whole,
  ],
  patch("update_file", { name: "New" }, { name: "New" }),
  patch("update_file", { description: "", starred: true }, { description: "", starred: true }),
  patch("trash_file", {}, { trashed: true }),
  patch("restore_file", {}, { trashed: false }),
  [
    "move_file",
    { file_id: "f1", folder_id: "new" },
    [
      [`GET /files/f1?${any}`, file],
      [`PATCH /files/f1?addParents=new&removeParents=old&${any}`, file, {}],
    ],
    whole,
  ],
  [
    "move_file",
    { file_id: "f1", folder_id: "root" },
    [
      [`GET /files/f1?${any}`, file],
      ["GET /files/root", { id: "old" }],
      [`PATCH /files/f1?addParents=root&${any}`, file, {}],
    ],
    whole,
  ],
  [
    "copy_file",
    { file_id: "f1", name: "Copy" },
    [[`POST /files/f1/copy?${any}`, file, { name: "Copy", parents: ["root"] }]],
    whole,
  ],
  [
    "list_permissions",
    { file_id: "f1" },
    [[`GET /files/f1/permissions?${any}&pageSize=100`, { permissions: [permission] }]],
    { permissions: [shownPermission], next_cursor: null },
  ],
  [
    "share_file",
    { file_id: "f1", email: "A <a@example.com>", role: "writer", message: "See" },
    [
      [
        `POST /files/f1/permissions?${any}&sendNotificationEmail=true&emailMessage=See`,
        permission,
        { type: "user", role: "writer", emailAddress: "a@example.com" },
      ],
    ],
    shownPermission,
  ],
  [
    "unshare_file",
    { file_id: "f1", permission_id: "p1" },
    [[`DELETE /files/f1/permissions/p1?${any}`, undefined]],
    { id: "p1", deleted: true },
  ],
  [
    "list_comments",
    { file_id: "f1" },
    [
      [
        "GET /files/f1/comments?pageSize=20",
        { comments: [{ ...remark, quotedFileContent: { value: "Soon" }, replies: [remark] }] },
      ],
    ],
    { comments: [{ ...shownRemark, quoted_text: "Soon", replies: [shownRemark] }], next_cursor: null },
  ],
  [
    "add_comment",
    { file_id: "f1", text: "Why?" },
    [["POST /files/f1/comments", remark, { content: "Why?" }]],
    shownRemark,
  ],
  [
    "reply_to_comment",
    { file_id: "f1", comment_id: "c1", text: "Done", resolve: true },
    [["POST /files/f1/comments/c1/replies", remark, { content: "Done", action: "resolve" }]],
    shownRemark,
  ],
]);

const bytes = Buffer.from([0xff, 0xfe, 0x00, 0x80]);

test("downloads a file's exact bytes", async () => {
  const about = { body: { ...file, mimeType: "application/pdf" } };
  const { result, attachments, lines } = await call("read_file", { file_id: "f1" }, about, { body: bytes });
  expect(lines[1]).toBe(`GET /drive/v3/files/f1?${any}&alt=media`);
  expect(result).toEqual({ id: "f1", name: "Plan", media_type: "application/pdf", size_bytes: 4 });
  expect(attachments).toMatchObject([{ resource: { mimeType: "application/pdf", blob: bytes.toString("base64") } }]);
});

test.each([
  [{ content_base64: bytes.toString("base64") }, {}, "application/octet-stream", bytes],
  [{ content: "a,é", convert_to: "spreadsheet" }, { mimeType: google("spreadsheet") }, "text/csv", Buffer.from("a,é")],
])("uploads %j with its metadata", async (args, metadata, mediaType, content) => {
  const { result, sent, lines } = await call("create_file", { name: "Plan", ...args }, { body: file });
  expect(lines[0]).toContain("POST /upload/drive/v3/files?uploadType=multipart&");
  const [, boundary] = /^multipart\/related; boundary=(.+)$/.exec(sent[0].headers["content-type"]!)!;
  expect(sent[0].bytes.toString("latin1").split(`--${boundary}`)).toEqual([
    "",
    `\r\nContent-Type: application/json; charset=UTF-8\r\n\r\n${JSON.stringify({ name: "Plan", parents: ["root"], ...metadata })}\r\n`,
    `\r\nContent-Type: ${mediaType}\r\n\r\n${content.toString("latin1")}\r\n`,
    "--",
  ]);
  expect(result).toEqual(whole);
});

test.each([
  ["read_file", {}, { mimeType: google("folder") }, "names a folder"],
  ["read_file", {}, { mimeType: google("shortcut"), shortcutDetails: { targetId: "f2" } }, "Read f2"],
  ["read_file", { format: "csv" }, { mimeType: google("document") }, "must be one of markdown"],
  ["read_file", { format: "pdf" }, file, "is only for Google Docs"],
  ["replace_content", { content: "a,b" }, { mimeType: google("spreadsheet") }, "`media_type` is required"],
])("%s stops at %j for %j", async (action, args, body, says) => {
  const { error, lines } = await call(action, { file_id: "f1", ...args }, { body });
  expect(error).toMatchObject({ code: "INVALID_ARGUMENTS", message: expect.stringContaining(says) });
  expect(lines).toHaveLength(1);
});

test("replaces a document's content with Markdown", async () => {
  const args = { file_id: "f1", content: "# New" };
  const { result, sent, lines } = await call(
    "replace_content",
    args,
    { body: { mimeType: google("document") } },
    { body: file },
  );
  expect(lines[1]).toContain("PATCH /upload/drive/v3/files/f1?uploadType=media&");
  expect([sent[1].headers["content-type"], sent[1].body, result]).toEqual(["text/markdown", "# New", whole]);
});

test("the probe names the account", async () => {
  expect(await probe({ body: { user: { emailAddress: "me@example.com" } } })).toMatchObject({
    status: "verified",
    connected_as: "me@example.com",
  });
});

testRefusals(call, [
  ["share_file", { file_id: "f1", email: "a@example.com, x@other.example" }, "must be one email address"],
  ["share_file", { file_id: "f1", email: "a@example.com", type: "anyone" }, "`type` must be one of"],
  ["move_file", { file_id: "f1", folder_id: "d1,d2" }, "must be an id"],
  ["get_file", { file_id: "https://docs.google.com/document/d/f1/edit" }, "it follows /d/"],
  ["create_file", { name: "a", content: "", content_base64: "" }, "not both"],
]);

const failure = (reason) => ({ status: 403, body: { error: { message: "Refused", errors: [{ reason }] } } });

testFailures(call, "share_file", { file_id: "f1", email: "a@example.com" }, [
  ["a limit on sharing", failure("sharingRateLimitExceeded"), { code: "UPSTREAM_RATE_LIMITED", fault: "upstream" }],
  ["a full drive", failure("storageQuotaExceeded"), { code: "UPSTREAM_PLAN_LIMIT", fault: "caller" }],
  [
    "a file that the account may not share",
    failure("insufficientFilePermissions"),
    { code: "UPSTREAM_ERROR", fault: "caller" },
  ],
  [
    "a file that another app made",
    failure("appNotAuthorizedToFile"),
    { code: "AUTH_REQUIRED", details: { missing_scopes: ["https://www.googleapis.com/auth/drive"] } },
  ],
]);
