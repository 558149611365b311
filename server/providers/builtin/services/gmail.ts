import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import type { Json, JsonObject } from "@/server/platform/json";
import type { Api } from "../api";
import { defineProvider, tool } from "../define-provider";
import { at, keep, listAt, pick, textAt } from "../shape";
import { composeMail, mailFields, type Mail } from "../support/compose-mail";
import { fanOut } from "../support/fan-out";
import { diagnoseGoogle, googleOauth, googleScopes, nextPageToken, pageQuery } from "../support/google";
import { identifier, updateInput } from "../support/inputs";
import { oneLine } from "../support/one-line";
import { pageFields, slicePage, type Page } from "../support/pages";
import {
  bytesOf,
  headerOf,
  partsOf,
  readMessage,
  summarizeMessage,
  summaryHeaders,
  typeOf,
} from "../support/read-mail";
import { pickWith, showFile } from "../support/results";

const scopes = (...names: string[]) => [...googleScopes(...names, "gmail.modify"), "https://mail.google.com/"];
const toRead = scopes("gmail.readonly");
const toModify = scopes();

const message_id = identifier.describe("From gmail_search_messages.");
const thread_id = identifier.describe("From gmail_search_threads, or a message's `thread_id`.");
const draft_id = identifier.describe("From gmail_list_drafts.");
const label_id = identifier.describe("From gmail_list_labels.");
const labelIds = z.array(identifier).min(1).max(100);
const labelName = oneLine(225).trim().min(1).describe("A slash nests it: Projects/Launch.");
const labelChanges = {
  // An admin who denies the tool that trashes means it.
  add_label_ids: labelIds
    .refine((ids) => !ids.some((id) => /^trash$/i.test(id)), "can't hold TRASH. Use gmail_trash_message")
    .describe("Such as STARRED, UNREAD, IMPORTANT, or an id from gmail_list_labels."),
  remove_label_ids: labelIds.describe("Remove UNREAD to mark as read, and INBOX to archive."),
};
const searchFields = {
  query: z
    .string()
    .max(2000)
    .optional()
    .describe("As in Gmail's search box: `in:inbox is:unread from:a@example.com newer_than:7d has:attachment`."),
  label_ids: labelIds.optional().describe("Only mail with all of these labels."),
  include_spam_and_trash: z.boolean().default(false),
  ...pageFields(10, 50),
};
const reply_to_message_id = identifier
  .describe(
    "Puts it in that message's thread; keep the subject, after `Re: `. It adds no recipient and quotes nothing.",
  )
  .optional();

const asMetadata = { format: "metadata", metadataHeaders: summaryHeaders };
const messageState = { id: "id", thread_id: "threadId", label_ids: "labelIds" };
const label = keep("id", "name", "type");

type Search = Page & { query?: string; label_ids?: string[]; include_spam_and_trash?: boolean };

/** Gmail lists only ids, so each row takes a request of its own. */
async function search(
  api: Api,
  kind: "messages" | "threads" | "drafts",
  args: Search,
  summarize: (found: Json) => Promise<JsonObject>,
) {
  const filters = { q: args.query, labelIds: args.label_ids, includeSpamTrash: args.include_spam_and_trash };
  const page = await api.json(`GET /users/me/${kind}`, { query: { ...filters, ...pageQuery(args) } });
  const rows = await fanOut(listAt(page, kind), async (row) => {
    const id = textAt(row, "id") ?? "";
    const query = kind === "drafts" ? { format: "metadata" } : asMetadata;
    try {
      return await summarize(await api.json(`GET /users/me/${kind}/{id}`, { path: { id }, query }));
    } catch (error) {
      if (error instanceof ToolgateError && error.details.upstream_status === 404) return { id, deleted: true };
      throw error;
    }
  });
  return { result: { [kind]: rows, next_cursor: nextPageToken(page) } };
}

async function summarizeThread(api: Api, thread: Json): Promise<JsonObject> {
  const messages = listAt(thread, "messages");
  const senders = messages.flatMap((message) => headerOf(at(message, "payload"), "from") ?? []);
  const latest = await summarizeMessage(api, messages.at(-1) ?? null);
  return pickWith(thread, keep("id"), {
    subject: headerOf(at(thread, "messages[0].payload"), "subject"),
    senders: [...new Set(senders)],
    message_count: messages.length,
    label_ids: [...new Set(messages.flatMap((message) => listAt(message, "labelIds")))],
    latest: pick(latest, keep("id", "date", "snippet")),
  });
}

const asDraft = (draft: Json, message: JsonObject) => ({ draft_id: at(draft, "id") ?? null, ...message });

async function toMessage(api: Api, mail: Mail & { reply_to_message_id?: string }) {
  const id = mail.reply_to_message_id;
  const query = { format: "metadata", metadataHeaders: ["Message-ID", "References"] };
  const answered = id ? await api.json("GET /users/me/messages/{id}", { path: { id }, query }) : null;
  const header = (name: string) => headerOf(at(answered, "payload"), name);
  const bytes = await composeMail(mail, { messageId: header("message-id"), references: header("references") });
  return { raw: bytes.toString("base64url"), threadId: textAt(answered, "threadId") };
}

const toLabelChanges = (args: { add_label_ids?: string[]; remove_label_ids?: string[] }) => ({
  addLabelIds: args.add_label_ids,
  removeLabelIds: args.remove_label_ids,
});

export default defineProvider({
  name: "gmail",
  displayName: "Gmail",
  summary: "Search, read, send and file email.",
  logo: "logos:google-gmail",
  baseUrl: "https://gmail.googleapis.com/gmail/v1",
  auth: { oauth: googleOauth("Gmail API", googleScopes("gmail.modify")) },
  probe: { action: "get_profile", connectedAs: "email" },
  diagnose: diagnoseGoogle,
  tools: [
    tool({
      action: "get_profile",
      description: "Show the connected mailbox's email address, and how much mail it holds.",
      effect: "read",
      scopes: scopes("gmail.metadata", "gmail.readonly", "gmail.compose"),
      input: z.strictObject({}),
      request: "GET /users/me/profile",
      result: { email: "emailAddress", message_count: "messagesTotal", thread_count: "threadsTotal" },
    }),
    tool({
      action: "search_messages",
      description:
        "Search email, or check the inbox for new or unread mail. Gives each one's sender, subject and a snippet, newest first.",
      effect: "read",
      scopes: toRead,
      input: z.strictObject(searchFields),
      run: (api, args) => search(api, "messages", args, (message) => summarizeMessage(api, message)),
    }),
    tool({
      action: "get_message",
      description: "Read one email: its headers, its body as plain text, and the list of its attachments.",
      effect: "read",
      scopes: toRead,
      input: z.strictObject({ message_id }),
      run: async (api) => ({ result: await readMessage(api, await api.json("GET /users/me/messages/{message_id}")) }),
    }),
    tool({
      action: "get_attachment",
      description: "Download one attachment of an email. Text comes as `text`, and anything else as an attached file.",
      effect: "read",
      scopes: toRead,
      input: z.strictObject({
        message_id,
        part_id: z.string().trim().max(200).describe("From the message's `attachments`."),
      }),
      async run(api, { part_id }) {
        // Gmail's own ids for attachments are long, and differ at each reading.
        const message = await api.json("GET /users/me/messages/{message_id}");
        const part = partsOf(at(message, "payload") ?? null).find((each) => textAt(each, "partId") === part_id);
        if (!part) throw invalidArgument("part_id", "names no part of this message. See gmail_get_message");
        const mediaType = headerOf(part, "content-type") ?? typeOf(part);
        return showFile({ filename: at(part, "filename") }, await bytesOf(api, message, part), mediaType);
      },
    }),
    tool({
      action: "search_threads",
      description: "Search email conversations, newest first. Gives each one's subject, senders and latest snippet.",
      effect: "read",
      scopes: toRead,
      input: z.strictObject(searchFields),
      run: (api, args) => search(api, "threads", args, (thread) => summarizeThread(api, thread)),
    }),
    tool({
      action: "get_thread",
      description: "Read an email conversation: its messages as plain text, oldest first.",
      effect: "read",
      scopes: toRead,
      input: z.strictObject({ thread_id, ...pageFields(20, 100) }),
      async run(api, args) {
        const all = listAt(await api.json("GET /users/me/threads/{thread_id}"), "messages");
        const { rows, next_cursor } = slicePage(all, args);
        const messages = await fanOut(rows, (message) => readMessage(api, message));
        return { result: { id: args.thread_id, total: all.length, messages, next_cursor } };
      },
    }),
    // The only tool that sends, so that its policies cover all mail that leaves: replies too, and no stored draft.
    tool({
      action: "send_message",
      description:
        "Send an email, or reply to an email. To forward one, give its text. The mail goes only to `to`, `cc` and `bcc`.",
      effect: "write",
      scopes: scopes("gmail.send", "gmail.compose"),
      input: z
        .strictObject({ ...mailFields, reply_to_message_id })
        .refine(({ to, cc, bcc }) => [to, cc, bcc].some((line) => line?.addresses.length), {
          path: ["to"],
          error: "must hold an address",
        }),
      async run(api, args) {
        const sent = await api.json("POST /users/me/messages/send", { json: await toMessage(api, args) });
        return {
          result: pickWith(sent, messageState, {
            to: args.to.addresses,
            cc: args.cc?.addresses,
            bcc: args.bcc?.addresses,
          }),
        };
      },
    }),
    tool({
      action: "create_draft",
      description: "Save an email or a reply as a draft, for a person to review and send in Gmail. Sends nothing.",
      effect: "write",
      scopes: scopes("gmail.compose"),
      input: z.strictObject({ ...mailFields, to: mailFields.to.optional(), reply_to_message_id }),
      async run(api, args) {
        const draft = await api.json("POST /users/me/drafts", { json: { message: await toMessage(api, args) } });
        return { result: pick(draft, { draft_id: "id", id: "message.id", thread_id: "message.threadId" }) };
      },
    }),
    tool({
      action: "list_drafts",
      description: "List or search unsent email drafts.",
      effect: "read",
      scopes: scopes("gmail.readonly", "gmail.compose"),
      input: z.strictObject({ query: searchFields.query, ...pageFields(10, 50) }),
      run: (api, args) =>
        search(api, "drafts", args, async (draft) =>
          asDraft(draft, await summarizeMessage(api, at(draft, "message") ?? null)),
        ),
    }),
    tool({
      action: "get_draft",
      description: "Read one draft. To send it, give its recipients and text to gmail_send_message, then delete it.",
      effect: "read",
      scopes: scopes("gmail.readonly", "gmail.compose"),
      input: z.strictObject({ draft_id }),
      async run(api) {
        const draft = await api.json("GET /users/me/drafts/{draft_id}");
        return { result: asDraft(draft, await readMessage(api, at(draft, "message") ?? null)) };
      },
    }),
    tool({
      action: "delete_draft",
      description: "Delete a draft for good. It does not go to the trash.",
      effect: "write",
      scopes: scopes("gmail.compose"),
      input: z.strictObject({ draft_id }),
      request: "DELETE /users/me/drafts/{draft_id}",
      result: (_reply, { args }) => ({ draft_id: args.draft_id, deleted: true }),
    }),
    tool({
      action: "modify_messages",
      description: "Mark emails as read or unread, archive or star them, or change their labels.",
      effect: "write",
      scopes: toModify,
      input: updateInput({ message_ids: z.array(identifier).min(1).max(1000) }, labelChanges),
      request: "POST /users/me/messages/batchModify",
      send: (args) => ({ json: { ids: args.message_ids, ...toLabelChanges(args) } }),
      result: (_reply, { args }) => ({ message_ids: args.message_ids }),
    }),
    tool({
      action: "modify_thread",
      description: "Mark a whole conversation as read or unread, archive it, or change its labels.",
      effect: "write",
      scopes: toModify,
      input: updateInput({ thread_id }, labelChanges),
      request: "POST /users/me/threads/{thread_id}/modify",
      send: (args) => ({ json: toLabelChanges(args) }),
      result: { id: "id", messages: ["messages", { id: "id", label_ids: "labelIds" }] },
    }),
    tool({
      action: "trash_message",
      description: "Delete an email by moving it to the trash, where Gmail keeps it for 30 days.",
      effect: "write",
      scopes: toModify,
      input: z.strictObject({ message_id }),
      request: "POST /users/me/messages/{message_id}/trash",
      result: messageState,
    }),
    tool({
      action: "untrash_message",
      description: "Restore an email from the trash.",
      effect: "write",
      scopes: toModify,
      input: z.strictObject({ message_id }),
      request: "POST /users/me/messages/{message_id}/untrash",
      result: messageState,
    }),
    tool({
      action: "list_labels",
      description: "List all of the mailbox's labels (folders), with their ids.",
      effect: "read",
      scopes: scopes("gmail.labels", "gmail.metadata", "gmail.readonly"),
      input: z.strictObject({}),
      request: "GET /users/me/labels",
      result: { labels: ["labels", label] },
    }),
    tool({
      action: "get_label",
      description: "Count the emails under a label, and the unread ones. INBOX is a label too.",
      effect: "read",
      scopes: scopes("gmail.labels", "gmail.metadata", "gmail.readonly"),
      input: z.strictObject({ label_id }),
      request: "GET /users/me/labels/{label_id}",
      result: {
        ...label,
        ...{ message_count: "messagesTotal", unread_message_count: "messagesUnread" },
        ...{ thread_count: "threadsTotal", unread_thread_count: "threadsUnread" },
      },
    }),
    tool({
      action: "create_label",
      description: "Create a label to file email under.",
      effect: "write",
      scopes: scopes("gmail.labels"),
      input: z.strictObject({ name: labelName }),
      request: "POST /users/me/labels",
      send: ({ name }) => ({ json: { name, labelListVisibility: "labelShow", messageListVisibility: "show" } }),
      result: label,
    }),
    tool({
      action: "rename_label",
      description: "Rename a label. Its email keeps it.",
      effect: "write",
      scopes: scopes("gmail.labels"),
      input: z.strictObject({ label_id, name: labelName }),
      request: "PATCH /users/me/labels/{label_id}",
      result: label,
    }),
    tool({
      action: "delete_label",
      description: "Delete a label for good. What was filed under it stays.",
      effect: "write",
      scopes: scopes("gmail.labels"),
      input: z.strictObject({ label_id }),
      request: "DELETE /users/me/labels/{label_id}",
      result: (_reply, { args }) => ({ id: args.label_id, deleted: true }),
    }),
  ],
});
