import { randomUUID } from "node:crypto";
import { z } from "zod";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { stringifyJson, type Json } from "@/server/platform/json";
import type { Api } from "../api";
import { defineProvider, tool } from "../define-provider";
import { at, keep, listAt, pick, textAt, type Shape } from "../shape";
import { contentFields, mediaTypeField, readContent } from "../support/file-content";
import { diagnoseGoogle, googleOauth, googlePage, googleScopes } from "../support/google";
import { identifier, instant, text, updateInput } from "../support/inputs";
import { oneLine } from "../support/one-line";
import { pageFields, type Page } from "../support/pages";
import { oneAddress } from "../support/recipients";
import { showFile } from "../support/results";

// `drive.file` reaches only the files that were made through this app.
const toRead = googleScopes("drive.readonly", "drive.file", "drive");
const toList = [...toRead, ...googleScopes("drive.metadata.readonly", "drive.metadata")];
const toWrite = googleScopes("drive.file", "drive");

const driveId = identifier.refine(
  (id) => /^[\w-]+$/.test(id),
  "must be an id, not a name or a link. In a link it follows /d/ or /folders/",
);
const file_id = driveId.describe("From google_drive_search_files, or what follows /d/ in the file's link.");
const folder_id = driveId.default("root").describe("A folder's or shared drive's id. `root` is My Drive.");
const name = oneLine(1000).trim().min(1);

const googleType = (kind: string) => `application/vnd.google-apps.${kind}`;
const googleKindOf = (file: Json) => /^application\/vnd\.google-apps\.(.+)/.exec(textAt(file, "mimeType") ?? "")?.[1];
const officeType = (kind: string) => `application/vnd.openxmlformats-officedocument.${kind}`;

const exportTypes = {
  markdown: "text/markdown",
  text: "text/plain",
  html: "text/html",
  csv: "text/csv",
  pdf: "application/pdf",
  png: "image/png",
  docx: officeType("wordprocessingml.document"),
  xlsx: officeType("spreadsheetml.sheet"),
  pptx: officeType("presentationml.presentation"),
};
type Format = keyof typeof exportTypes;

/** What each of Google's own kinds can be read as. The first is the default. */
const formatsOf: Partial<Record<string, Format[]>> = {
  document: ["markdown", "text", "html", "pdf", "docx"],
  spreadsheet: ["csv", "xlsx", "pdf"],
  presentation: ["text", "pdf", "pptx"],
  drawing: ["png", "pdf"],
};

const rowFields = "id,name,mimeType,size,modifiedTime,owners(emailAddress),webViewLink,shortcutDetails(targetId)";
const fileRow = {
  ...keep("id", "name"),
  media_type: "mimeType",
  size_bytes: (file) => (at(file, "size") === undefined ? undefined : Number(textAt(file, "size"))),
  modified_at: "modifiedTime",
  owner: "owners[0].emailAddress",
  url: "webViewLink",
  shortcut_to: "shortcutDetails.targetId",
} satisfies Shape;

const anyDrive = { supportsAllDrives: true };
const wholeFileQuery = {
  ...anyDrive,
  fields: `${rowFields},description,parents,driveId,createdTime,lastModifyingUser(emailAddress),starred,shared,trashed`,
};
const wholeFile = {
  ...fileRow,
  ...keep("description", "starred", "shared", "trashed"),
  folder_id: "parents[0]",
  shared_drive_id: "driveId",
  created_at: "createdTime",
  modified_by: "lastModifyingUser.emailAddress",
};
const filePage = {
  ...googlePage("files", "files", fileRow),
  incomplete_search: (page: Json) => at(page, "incompleteSearch") || undefined,
};

const permissionFields = "id,type,role,emailAddress,domain,displayName,expirationTime";
const permission = {
  ...keep("id", "type", "role", "domain"),
  email: "emailAddress",
  name: "displayName",
  expires_at: "expirationTime",
};

const replyFields = "id,author(displayName),content,createdTime,action";
const commentFields = `id,author(displayName),content,createdTime,resolved,quotedFileContent(value),replies(${replyFields})`;
const reply = { id: "id", author: "author.displayName", text: "content", created_at: "createdTime", action: "action" };
const comment = {
  ...reply,
  resolved: "resolved",
  quoted_text: "quotedFileContent.value",
  replies: ["replies", reply],
} satisfies Shape;

const pageQuery = ({ limit, cursor }: Page, fields: string) => ({
  pageSize: limit,
  pageToken: cursor,
  fields: `nextPageToken,${fields}`,
});

/** A term of Drive's query language, in which `value` stays a value. */
const term = (write: (literal: string) => string, value: string | undefined) =>
  value && write(`'${value.replace(/[\\']/g, "\\$&")}'`);

function listFiles(terms: (string | false | undefined)[], orderBy: string | undefined, page: Page) {
  const q = terms.filter(Boolean).join(" and ");
  const everywhere = { ...anyDrive, includeItemsFromAllDrives: true, corpora: "allDrives" };
  return { query: { q, orderBy, ...everywhere, ...pageQuery(page, `incompleteSearch,files(${rowFields})`) } };
}

const typeTerms = {
  folder: `mimeType = '${googleType("folder")}'`,
  document: `mimeType = '${googleType("document")}'`,
  spreadsheet: `mimeType = '${googleType("spreadsheet")}'`,
  presentation: `mimeType = '${googleType("presentation")}'`,
  pdf: "mimeType = 'application/pdf'",
  image: "mimeType contains 'image/'",
  video: "mimeType contains 'video/'",
};

const namesOf = <Table extends object>(table: Table) => Object.keys(table) as (keyof Table & string)[];

const uploadUrl = (api: Api) => api.target.url.href.replace(/(\/drive\/v3)?\/*$/, "/upload/drive/v3");

function withMetadata(metadata: object, content: Buffer, mediaType: string) {
  const boundary = `toolgate-${randomUUID()}`;
  const part = (type: string) => `--${boundary}\r\nContent-Type: ${type}\r\n\r\n`;
  const head = `${part("application/json; charset=UTF-8")}${stringifyJson(metadata)}\r\n${part(mediaType)}`;
  const body = Buffer.concat([Buffer.from(head), content, Buffer.from(`\r\n--${boundary}--`)]);
  return { body, mediaType: `multipart/related; boundary=${boundary}` };
}

async function readFile(api: Api, asked: Format | undefined) {
  const file = await api.json("GET /files/{file_id}", { query: { ...anyDrive, fields: rowFields } });
  const about = { id: at(file, "id"), name: at(file, "name") };
  const [kind, headers] = [googleKindOf(file), { accept: "*/*" }];
  if (!kind) {
    if (asked) throw invalidArgument("format", "is only for Google Docs, Sheets, Slides and Drawings. Leave it out");
    const { bytes } = await api.send("GET /files/{file_id}", { query: { ...anyDrive, alt: "media" }, headers });
    return showFile(about, bytes, textAt(file, "mimeType") ?? "application/octet-stream");
  }
  const formats = formatsOf[kind] ?? [];
  const format = asked ?? formats[0];
  const target = textAt(file, "shortcutDetails.targetId");
  if (target) throw invalidArgument("file_id", `names a shortcut. Read ${target}, which it leads to`);
  if (!format || formats.length === 0)
    throw invalidArgument("file_id", `names a ${kind}, which has no content to read`);
  if (!formats.includes(format)) throw invalidArgument("format", `must be one of ${formats.join(", ")} for a ${kind}`);
  const { bytes } = await api.send("GET /files/{file_id}/export", {
    query: { mimeType: exportTypes[format] },
    headers,
  });
  const { content, warning } = tidyExport(bytes, format);
  return showFile({ ...about, warning }, content, exportTypes[format]);
}

const embeddedImage = /data:image\/[\w+.-]+;base64,[\w+/=]+/g;

/** Says what an export lacks. Google writes a document's pictures into its text, as base64 that would drown it. */
function tidyExport(content: Buffer, format: Format): { content: Buffer; warning?: string } {
  if (format === "csv") return { content, warning: "This is the first sheet only. The format xlsx has them all." };
  if ((format !== "markdown" && format !== "html") || !content.includes("data:image/")) return { content };
  const warning = "Its pictures are left out. The formats pdf and docx have them.";
  return { content: Buffer.from(content.toString().replace(embeddedImage, "picture")), warning };
}

const setTrashed = (action: string, description: string, trashed: boolean) =>
  tool({
    action,
    description,
    effect: "write",
    scopes: toWrite,
    input: z.strictObject({ file_id }),
    request: "PATCH /files/{file_id}",
    send: () => ({ query: wholeFileQuery, json: { trashed } }),
    result: wholeFile,
  });

export default defineProvider({
  name: "google_drive",
  displayName: "Google Drive",
  summary: "Find, read, create and share files and documents.",
  logo: "logos:google-drive",
  baseUrl: "https://www.googleapis.com/drive/v3",
  auth: { oauth: googleOauth("Google Drive API", googleScopes("drive.readonly", "drive.file")) },
  probe: { action: "get_profile", connectedAs: "email" },
  diagnose: diagnoseGoogle,
  tools: [
    tool({
      action: "get_profile",
      description: "Show whose Drive is connected, and how much storage it uses.",
      effect: "read",
      scopes: toList,
      input: z.strictObject({}),
      request: "GET /about",
      send: () => ({ query: { fields: "user(emailAddress,displayName),storageQuota(usage,limit)" } }),
      result: {
        ...{ email: "user.emailAddress", name: "user.displayName" },
        ...{ used_bytes: ["storageQuota.usage", Number], limit_bytes: ["storageQuota.limit", Number] },
      },
    }),
    tool({
      action: "search_files",
      description:
        "Find files, Docs, Sheets, Slides and folders in all drives. With no filter, lists the most recently changed documents.",
      effect: "read",
      scopes: toList,
      input: z.strictObject({
        query: text.max(2000).optional().describe("Words in the name or the content. Plain words, not Drive's syntax."),
        name: name.optional().describe("The start of the name, or of a word in it."),
        type: z.enum(namesOf(typeTerms)).optional(),
        folder_id: driveId.optional().describe("Only what is directly in this folder."),
        owner: oneAddress.optional().describe("An email address."),
        modified_after: instant.optional().describe("A date, or a time with its offset."),
        shared_with_me: z.boolean().default(false).describe("Only what others have shared."),
        starred: z.boolean().optional(),
        trashed: z.boolean().default(false),
        ...pageFields(20, 100),
      }),
      request: "GET /files",
      send: (args) =>
        listFiles(
          [
            term((words) => `fullText contains ${words}`, args.query),
            term((start) => `name contains ${start}`, args.name),
            args.type && typeTerms[args.type],
            term((id) => `${id} in parents`, args.folder_id),
            term((address) => `${address} in owners`, args.owner),
            term((time) => `modifiedTime > ${time}`, args.modified_after),
            args.shared_with_me && "sharedWithMe = true",
            args.starred !== undefined && `starred = ${String(args.starred)}`,
            `trashed = ${String(args.trashed)}`,
          ],
          // Drive refuses to sort a search of the content, which comes by relevance.
          args.query ? undefined : "modifiedTime desc",
          args,
        ),
      result: filePage,
    }),
    tool({
      action: "list_folder",
      description: "List what is in a folder: its folders first, then its files, by name.",
      effect: "read",
      scopes: toList,
      input: z.strictObject({ folder_id, ...pageFields(50, 100) }),
      request: "GET /files",
      send: (args) =>
        listFiles([term((id) => `${id} in parents`, args.folder_id), "trashed = false"], "folder,name", args),
      result: filePage,
    }),
    tool({
      action: "list_shared_drives",
      description: "List the shared drives that the account belongs to. A drive's id also serves as a folder's.",
      effect: "read",
      scopes: googleScopes("drive.readonly", "drive"),
      input: z.strictObject(pageFields(50, 100)),
      request: "GET /drives",
      send: (args) => ({ query: pageQuery(args, "drives(id,name)") }),
      result: googlePage("drives", "drives", keep("id", "name")),
    }),
    tool({
      action: "get_file",
      description:
        "Show a file's or folder's details: owner, folder, size, dates and link. For content, use google_drive_read_file.",
      effect: "read",
      scopes: toList,
      input: z.strictObject({ file_id }),
      request: "GET /files/{file_id}",
      send: () => ({ query: wholeFileQuery }),
      result: wholeFile,
    }),
    tool({
      action: "read_file",
      description:
        "Read or download a file's content. A Google Doc comes as Markdown, a Sheet as CSV and Slides as text. " +
        "What is not text comes as an attached file.",
      effect: "read",
      scopes: toRead,
      input: z.strictObject({
        file_id,
        format: z
          .enum(namesOf(exportTypes))
          .optional()
          .describe("Exports a Google Doc, Sheet, Slides or Drawing as this."),
      }),
      run: (api, { format }) => readFile(api, format),
    }),
    tool({
      action: "create_file",
      description: "Upload a new file, or create a Google Doc or Sheet from text. It is shared as its folder is.",
      effect: "write",
      scopes: toWrite,
      input: z.strictObject({
        name,
        ...contentFields,
        media_type: mediaTypeField,
        convert_to: z
          .enum(["document", "spreadsheet", "presentation"])
          .optional()
          .describe("Makes it a Google Doc (from Markdown, HTML or Word), Sheet (from CSV or Excel) or Slides."),
        folder_id,
      }),
      async run(api, { convert_to, ...args }) {
        const ofText = convert_to === "spreadsheet" ? "text/csv" : convert_to ? "text/markdown" : "text/plain";
        const { bytes, mediaType = args.content === undefined ? "application/octet-stream" : ofText } =
          readContent(args);
        const metadata = { name: args.name, parents: [args.folder_id], mimeType: convert_to && googleType(convert_to) };
        const file = await api.json("POST /files", {
          baseUrl: uploadUrl(api),
          query: { uploadType: "multipart", ...wholeFileQuery },
          bytes: withMetadata(metadata, bytes, mediaType),
        });
        return { result: pick(file, wholeFile) };
      },
    }),
    tool({
      action: "replace_content",
      description:
        "Overwrite all of a file's content. A Google Doc takes Markdown, and loses the pictures and styles that it had.",
      effect: "write",
      scopes: toWrite,
      input: z.strictObject({ file_id, ...contentFields, media_type: mediaTypeField }),
      async run(api, args) {
        const content = readContent(args);
        const before = await api.json("GET /files/{file_id}", { query: { ...anyDrive, fields: "mimeType" } });
        const kind = googleKindOf(before);
        const forDocument = kind === "document" && args.content !== undefined ? "text/markdown" : undefined;
        const mediaType = content.mediaType ?? (kind ? forDocument : textAt(before, "mimeType"));
        // A spreadsheet that is given CSV loses its other sheets, so that is never assumed.
        if (!mediaType) throw invalidArgument("media_type", `is required to replace all of this ${kind ?? "file"}`);
        const file = await api.json("PATCH /files/{file_id}", {
          baseUrl: uploadUrl(api),
          query: { uploadType: "media", ...wholeFileQuery },
          bytes: { body: content.bytes, mediaType },
        });
        return { result: pick(file, wholeFile) };
      },
    }),
    tool({
      action: "create_folder",
      description: "Create a folder inside another.",
      effect: "write",
      scopes: toWrite,
      input: z.strictObject({ name, folder_id }),
      request: "POST /files",
      send: (args) => ({
        query: wholeFileQuery,
        json: { name: args.name, mimeType: googleType("folder"), parents: [args.folder_id] },
      }),
      result: wholeFile,
    }),
    tool({
      action: "update_file",
      description: "Rename, describe or star a file or folder. What is not given stays.",
      effect: "write",
      scopes: toWrite,
      input: updateInput({ file_id }, { name, description: z.string().max(25_000), starred: z.boolean() }),
      request: "PATCH /files/{file_id}",
      send: ({ file_id: _inPath, ...json }) => ({ query: wholeFileQuery, json }),
      result: wholeFile,
    }),
    tool({
      action: "move_file",
      description: "Move a file or folder into another folder. Whoever can open that folder can then open it.",
      effect: "write",
      scopes: toWrite,
      input: z.strictObject({ file_id, folder_id: folder_id.unwrap().describe("Where to. `root` is My Drive.") }),
      async run(api, args) {
        const before = await api.json("GET /files/{file_id}", { query: { ...anyDrive, fields: "parents" } });
        // Parents are listed by their true ids, and the new one must not be among those that are left.
        const root = args.folder_id === "root" ? await api.json("GET /files/root", { query: { fields: "id" } }) : null;
        const target = textAt(root, "id") ?? args.folder_id;
        const left = listAt(before, "parents").filter((id): id is string => id !== target);
        const query = { addParents: args.folder_id, removeParents: left.join(",") || undefined, ...wholeFileQuery };
        return { result: pick(await api.json("PATCH /files/{file_id}", { query, json: {} }), wholeFile) };
      },
    }),
    tool({
      action: "copy_file",
      description: "Copy a file into a folder. The copy is shared as that folder is.",
      effect: "write",
      scopes: toWrite,
      input: z.strictObject({ file_id, name: name.optional(), folder_id }),
      request: "POST /files/{file_id}/copy",
      send: (args) => ({ query: wholeFileQuery, json: { name: args.name, parents: [args.folder_id] } }),
      result: wholeFile,
    }),
    setTrashed(
      "trash_file",
      "Delete a file or folder by moving it to the trash, where Drive keeps it for 30 days.",
      true,
    ),
    setTrashed("restore_file", "Restore a file or folder from the trash.", false),
    tool({
      action: "list_permissions",
      description: "List who has access to a file or folder, and in which role.",
      effect: "read",
      scopes: toList,
      input: z.strictObject({ file_id, ...pageFields(100, 100) }),
      request: "GET /files/{file_id}/permissions",
      send: (args) => ({ query: { ...anyDrive, ...pageQuery(args, `permissions(${permissionFields})`) } }),
      result: googlePage("permissions", "permissions", permission),
    }),
    // Nothing shares with a domain or by public link, since a policy on `email` would not see that.
    tool({
      action: "share_file",
      description: "Share a file, document or folder with one person or group.",
      effect: "write",
      scopes: toWrite,
      input: z
        .strictObject({
          file_id,
          email: oneAddress,
          role: z.enum(["reader", "commenter", "writer"]).default("reader"),
          type: z.enum(["user", "group"]).default("user"),
          notify: z.boolean().default(true).describe("Have Google email them."),
          message: text.max(10_000).optional().describe("For that email."),
        })
        .refine(({ notify, message }) => notify || !message, { path: ["message"], error: "needs `notify`" }),
      request: "POST /files/{file_id}/permissions",
      send: ({ email, role, type, notify, message }) => ({
        query: { ...anyDrive, sendNotificationEmail: notify, emailMessage: message, fields: permissionFields },
        json: { type, role, emailAddress: email },
      }),
      result: permission,
    }),
    tool({
      action: "unshare_file",
      description: "Take away one person's, group's or link's access to a file or folder.",
      effect: "write",
      scopes: toWrite,
      input: z.strictObject({ file_id, permission_id: identifier.describe("From google_drive_list_permissions.") }),
      request: "DELETE /files/{file_id}/permissions/{permission_id}",
      send: () => ({ query: anyDrive }),
      result: (_reply, { args }) => ({ id: args.permission_id, deleted: true }),
    }),
    tool({
      action: "list_comments",
      description: "Read the comments on a document or file, with their replies.",
      effect: "read",
      scopes: toRead,
      input: z.strictObject({ file_id, ...pageFields(20, 100) }),
      request: "GET /files/{file_id}/comments",
      send: (args) => ({ query: pageQuery(args, `comments(${commentFields})`) }),
      result: googlePage("comments", "comments", comment),
    }),
    tool({
      action: "add_comment",
      description: "Comment on a document or file as a whole.",
      effect: "write",
      scopes: toWrite,
      input: z.strictObject({ file_id, text }),
      request: "POST /files/{file_id}/comments",
      send: (args) => ({ query: { fields: commentFields }, json: { content: args.text } }),
      result: comment,
    }),
    tool({
      action: "reply_to_comment",
      description: "Reply to a comment on a document, and resolve it if asked.",
      effect: "write",
      scopes: toWrite,
      input: z.strictObject({
        file_id,
        comment_id: identifier.describe("From google_drive_list_comments."),
        text,
        resolve: z.boolean().default(false),
      }),
      request: "POST /files/{file_id}/comments/{comment_id}/replies",
      send: (args) => ({
        query: { fields: replyFields },
        json: { content: args.text, action: args.resolve ? "resolve" : undefined },
      }),
      result: reply,
    }),
  ],
});
