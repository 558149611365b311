import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { stringifyJson, type Json } from "@/server/platform/json";
import type { Diagnosis } from "../../http-failure";
import type { Api, Reply, RequestParts, Route } from "../api";
import { defineProvider, tool } from "../define-provider";
import { at, keep, listAt, pick, textAt, type Shape } from "../shape";
import { contentFields, readContent } from "../support/file-content";
import { identifier, instant, matching, paging, text } from "../support/inputs";
import { oneLine } from "../support/one-line";
import { cursorAfter, pageFields, pageNumberOf } from "../support/pages";
import { oneAddress } from "../support/recipients";
import { pickWith, unlessEmpty } from "../support/results";
import { epochSeconds, isoTime } from "../support/times";

// Slack has a scope for each kind of conversation.
const toList = ["channels:read", "groups:read", "im:read", "mpim:read"];
const toRead = ["channels:history", "groups:history", "im:history", "mpim:history"];
const toOpen = ["im:write", "mpim:write"];
const scopes = [
  ...[...toList, ...toRead, ...toOpen],
  ...["search:read", "users:read", "users:read.email", "chat:write", "reactions:write", "files:write"],
];

// Slack also takes a name or a person's id here. With one spelling, a policy that lists a channel can't be walked around.
const channel = matching(
  /^[CDG][A-Z\d]+$/,
  "must be a conversation's id, such as C0123ABCD. Get it from slack_find_channels, or slack_open_direct_message for a person",
).describe("An id such as C0123ABCD, not a name. From slack_find_channels or slack_open_direct_message.");
const user = matching(/^[UW][A-Z\d]+$/, "must be a person's id, such as U0123ABCD. Get it from slack_find_users");
const timestamp = matching(/^\d+\.\d{6}$/, "must be a message's `ts`, such as 1798761600.000200");
const ts = timestamp.describe("The message's `ts`.");
const thread_ts = timestamp.optional().describe("Replies in the thread that the message with this `ts` starts.");
const markup = "Slack's markup: *bold*, _italic_, <https://example.com|link>, <@U0123ABCD>. Write a literal < as &lt;.";
const nameToFind = z.string().trim().min(1).max(200);

const timeOf = (seconds: Json | undefined) => isoTime(Number(seconds ?? NaN) * 1000);
const unlessBlank = (path: string) => (value: Json) => at(value, path) || undefined;

const conversation = {
  ...keep("id", "name", "user", "is_member"),
  type: (one) =>
    at(one, "is_im")
      ? "im"
      : at(one, "is_mpim")
        ? "mpim"
        : at(one, "is_private")
          ? "private_channel"
          : "public_channel",
  topic: unlessBlank("topic.value"),
  purpose: unlessBlank("purpose.value"),
  member_count: "num_members",
  is_archived: unlessBlank("is_archived"),
  is_shared_externally: unlessBlank("is_ext_shared"),
} satisfies Shape;

const person = {
  ...keep("id", "name"),
  real_name: unlessBlank("profile.real_name"),
  display_name: unlessBlank("profile.display_name"),
  email: "profile.email",
  title: unlessBlank("profile.title"),
  status: unlessBlank("profile.status_text"),
  time_zone: "tz",
  is_bot: unlessBlank("is_bot"),
  is_deactivated: unlessBlank("deleted"),
};

const textsAt = (value: Json, ...paths: string[]) => paths.flatMap((path) => textAt(value, path) || []);

/** Apps put what they say in blocks and attachments. A person's blocks only repeat the text, and have none of these. */
function cardsOf(message: Json): string[] {
  const fields = (part: Json) =>
    listAt(part, "fields").map((field) => textsAt(field, "text", "title", "value").join(": "));
  const parts = [...listAt(message, "blocks"), ...listAt(message, "attachments")];
  return parts.flatMap((part) => {
    const context =
      at(part, "type") === "context" ? listAt(part, "elements").flatMap((one) => textsAt(one, "text")) : [];
    const lines = [
      ...textsAt(part, "pretext", "title", "text", "text.text"),
      ...fields(part),
      ...context,
      ...cardsOf(part),
    ];
    const card = lines.join("\n") || textAt(part, "fallback");
    return card && card !== at(message, "text") ? [card] : [];
  });
}

const message = {
  ts: "ts",
  time: (one) => timeOf(at(one, "ts")),
  ...keep("user", "subtype", "text", "thread_ts", "reply_count"),
  author: (one) => textsAt(one, "username", "bot_profile.name")[0],
  cards: (one) => unlessEmpty(cardsOf(one)),
  files: ["files", { ...keep("id", "name"), media_type: "mimetype", url: "permalink" }],
  reactions: ["reactions", keep("name", "count")],
} satisfies Shape;

const nextCursor = (reply: Json) => textAt(reply, "response_metadata.next_cursor") || null;
const page = (name: string, path: string, row: Shape) => ({ [name]: [path, row] as const, next_cursor: nextCursor });

const scan = { pages: 5, rowsInPage: 500 };

/** Slack can't search these lists, so a few pages are read and filtered here. `next_cursor` goes on from there. */
async function findIn(
  api: Api,
  route: Route,
  query: RequestParts["query"],
  path: string,
  namePaths: string[],
  args: { name: string; cursor?: string },
) {
  const wanted = args.name.replace(/^[#@]/, "").toLowerCase();
  const isWanted = (row: Json) => textsAt(row, ...namePaths).some((name) => name.toLowerCase().includes(wanted));
  const rows: Json[] = [];
  let cursor = args.cursor;
  for (let read = 0; read < scan.pages && (read === 0 || cursor); read++) {
    const reply = await api.json(route, { query: { ...query, limit: scan.rowsInPage, cursor } });
    rows.push(...listAt(reply, path).filter(isWanted));
    cursor = nextCursor(reply) ?? undefined;
  }
  return { rows, next_cursor: cursor ?? null };
}

async function uploadBytes(api: Api, filename: string, body: Buffer): Promise<string> {
  // Nobody sees the file until its upload is completed, so a failure up to then has changed nothing.
  const slot = await api.json("POST /files.getUploadURLExternal", {
    form: { filename, length: body.length },
    isRead: true,
  });
  const [id, url] = [textAt(slot, "file_id"), URL.parse(textAt(slot, "upload_url") ?? "")];
  const { origin, hostname } = api.target.url;
  if (!id || !url || !(url.origin === origin || (url.protocol === "https:" && url.hostname.endsWith(`.${hostname}`))))
    throw new ToolgateError("UPSTREAM_ERROR", "Slack named no address of its own to upload to.", { sent: false });
  await api.send(`POST /${url.pathname.slice(1)}`, {
    baseUrl: url.origin,
    query: Object.fromEntries(url.searchParams),
    bytes: { body, mediaType: "application/octet-stream" },
    isRead: true,
  });
  return id;
}

const reaction = (action: string, description: string, request: Route) =>
  tool({
    action,
    description,
    effect: "write",
    scopes: ["reactions:write"],
    input: z.strictObject({
      channel,
      ts,
      emoji: matching(
        /^[^\s:]+(::skin-tone-\d)?$/,
        "must be an emoji's name with no colons around it, such as thumbsup",
      ).describe("Its name, such as thumbsup."),
    }),
    request,
    send: (args) => ({ form: { channel: args.channel, timestamp: args.ts, name: args.emoji } }),
    result: (_reply, { args }) => args,
  });

const errorKinds: [Diagnosis["kind"], RegExp][] = [
  ["credential", /^(invalid_auth|not_authed|token_revoked|token_expired|account_inactive)$/],
  ["scope", /^missing_scope$/],
  ["rate_limit", /^(ratelimited|rate_limited)$/],
  ["plan_limit", /^(message_limit_exceeded|storage_limit_reached)$/],
  [
    "upstream",
    /^(internal_error|fatal_error|service_unavailable|request_timeout|org_login_required|team_added_to_org)$/,
  ],
];

const advice = new Map([
  ["not_in_channel", "the account has to join the channel, or be invited to it"],
  ["channel_not_found", "there is no such conversation, or it is private and the account is not in it"],
  ["not_allowed_token_type", "this takes a person's token (xoxp-), not a bot's"],
]);

/** Slack answers 200 for nearly every failure. */
function diagnose({ status, body }: Reply): Diagnosis | undefined {
  if (at(body, "ok") !== false) return undefined;
  const error = textAt(body, "error") ?? "unknown_error";
  const byStatus = status === 429 ? "rate_limit" : status >= 500 ? "upstream" : "caller";
  const kind = errorKinds.find(([, pattern]) => pattern.test(error))?.[0] ?? byStatus;
  const says = [error, advice.get(error)].filter(Boolean).join(": ");
  return {
    kind,
    says,
    missingScopes: textAt(body, "needed")?.split(/, ?/),
    retryable: kind === "upstream" || undefined,
  };
}

export default defineProvider({
  name: "slack",
  displayName: "Slack",
  summary: "Read, search and send messages in channels and direct messages.",
  logo: "logos:slack-icon",
  baseUrl: "https://slack.com/api",
  bodyFormat: "form",
  auth: {
    key: {
      label: "User or bot token",
      help: `In your Slack app, under OAuth & Permissions, add the scopes, install the app and copy its token. A user token (xoxp-) acts as you. A bot token (xoxb-) acts as the app, in the channels that it was invited to, and can't search. Scopes: ${scopes.join(", ")}.`,
      url: "https://api.slack.com/apps",
    },
    oauth: {
      authorizeUrl: "https://slack.com/oauth/v2/authorize",
      tokenUrl: "https://slack.com/api/oauth.v2.access",
      scopes,
      // The person's own token, so that calls are made as them and not as a bot.
      scopeParameter: "user_scope",
      tokenUnder: "authed_user",
      accountIn: ["team.id", "authed_user.id"],
      scopeSeparator: ",",
      // Turning it on makes a Slack app a public client for good.
      pkce: false,
      clientAuth: "form",
      revoke: { method: "GET", url: "https://slack.com/api/auth.revoke", auth: "token" },
      setup: {
        url: "https://api.slack.com/apps",
        steps: [
          "Create an app from scratch in your workspace. Don't distribute it: Slack lets a distributed app outside its Marketplace read history only once a minute.",
          "Under OAuth & Permissions, add the redirect address shown here. Slack wants it to be HTTPS.",
          "Add the scopes shown here as User Token Scopes.",
          "Under Basic Information, copy the client id and secret.",
        ],
      },
    },
  },
  probe: { action: "get_profile", connectedAs: "account" },
  diagnose,
  tools: [
    tool({
      action: "get_profile",
      description: "Show which Slack user and workspace are connected.",
      effect: "read",
      input: z.strictObject({}),
      request: "GET /auth.test",
      result: {
        account: (reply) => textsAt(reply, "user", "team").join(" at "),
        ...keep("user_id", "user", "team_id", "team", "url", "bot_id"),
      },
    }),
    tool({
      action: "list_channels",
      description: "List the channels or direct messages that the account is in, or all that it can see.",
      effect: "read",
      scopes: toList,
      input: z.strictObject({
        types: z
          .array(z.enum(["public_channel", "private_channel", "im", "mpim"]))
          .min(1)
          .default(["public_channel", "private_channel"])
          .describe("`im` is a direct message, and `mpim` one with several people."),
        only_joined: z.boolean().default(true),
        include_archived: z.boolean().default(false),
        ...pageFields(100, 500),
      }),
      async run(api, { types, only_joined, include_archived, ...paged }) {
        const query = { types: types.join(","), exclude_archived: !include_archived, ...paged };
        const reply = await api.json(only_joined ? "GET /users.conversations" : "GET /conversations.list", { query });
        return { result: pick(reply, page("channels", "channels", conversation)) };
      },
    }),
    tool({
      action: "find_channels",
      description:
        "Find a channel's id by its name, or a part of it. With a `next_cursor`, there are more to look through.",
      effect: "read",
      scopes: toList.slice(0, 2),
      input: z.strictObject({
        name: nameToFind,
        include_private: z.boolean().default(true),
        cursor: paging.cursor,
      }),
      async run(api, args) {
        const types = args.include_private ? "public_channel,private_channel" : "public_channel";
        const found = await findIn(
          api,
          "GET /conversations.list",
          { types, exclude_archived: true },
          "channels",
          ["name"],
          args,
        );
        return { result: pick(found, { channels: ["rows", conversation], next_cursor: "next_cursor" }) };
      },
    }),
    tool({
      action: "get_channel",
      description:
        "Show a channel's name, topic, purpose and size, and whether people of other organizations are in it.",
      effect: "read",
      scopes: toList,
      input: z.strictObject({ channel }),
      request: "GET /conversations.info",
      send: (args) => ({ query: { ...args, include_num_members: true } }),
      result: ["channel", conversation],
    }),
    tool({
      action: "list_channel_members",
      description: "List the ids of the people in a channel.",
      effect: "read",
      scopes: toList,
      input: z.strictObject({ channel, ...pageFields(100, 500) }),
      request: "GET /conversations.members",
      result: { user_ids: "members", next_cursor: nextCursor },
    }),
    tool({
      action: "list_messages",
      description: "Read the history of a channel or direct message, newest first. For replies, use slack_get_thread.",
      effect: "read",
      scopes: toRead,
      input: z.strictObject({
        channel,
        after: instant.optional().describe("A time with its offset, or a date for midnight UTC."),
        before: instant.optional(),
        ...pageFields(30, 200),
      }),
      request: "GET /conversations.history",
      send: ({ after, before, ...args }) => ({
        query: { ...args, oldest: after && epochSeconds(after), latest: before && epochSeconds(before) },
      }),
      result: page("messages", "messages", message),
    }),
    tool({
      action: "get_thread",
      description: "Read a message and the replies in its thread, oldest first.",
      effect: "read",
      scopes: toRead,
      input: z.strictObject({
        channel,
        ts: timestamp.describe("The first message's `ts`, or a reply's `thread_ts`."),
        ...pageFields(50, 200),
      }),
      request: "GET /conversations.replies",
      result: {
        // A later page may start with the thread's first message again.
        messages: (reply, { args }) =>
          listAt(reply, "messages")
            .filter((one) => !args.cursor || at(one, "ts") !== args.ts)
            .map((one) => pick(one, message)),
        next_cursor: nextCursor,
      },
    }),
    tool({
      action: "search_messages",
      description: "Search the messages of all channels and direct messages that the account can see.",
      effect: "read",
      scopes: ["search:read"],
      input: z.strictObject({
        query: text
          .max(2000)
          .describe("As in Slack's search box: `launch in:#general from:<@U0123ABCD> after:2027-01-31`."),
        sort: z.enum(["score", "timestamp"]).default("score").describe("The best or the newest first."),
        ...pageFields(20, 100),
      }),
      request: "GET /search.messages",
      send: (args) => ({
        query: { query: args.query, sort: args.sort, count: args.limit, page: pageNumberOf(args) + 1 },
      }),
      result: {
        messages: [
          "messages.matches",
          { channel: "channel.id", channel_name: "channel.name", ...message, url: "permalink" },
        ],
        total: "messages.total",
        next_cursor: (reply, { args }) =>
          cursorAfter(args, pageNumberOf(args) + 1 < Number(at(reply, "messages.paging.pages"))),
      },
    }),
    tool({
      action: "get_message_link",
      description: "Get the permanent link to a message.",
      effect: "read",
      input: z.strictObject({ channel, ts }),
      request: "GET /chat.getPermalink",
      send: (args) => ({ query: { channel: args.channel, message_ts: args.ts } }),
      result: { url: "permalink" },
    }),
    // Replies and scheduled messages go through this one too, so that its policies cover them.
    tool({
      action: "send_message",
      description:
        "Post a message to a channel or as a direct message (DM), or reply in a thread, now or at a later time.",
      effect: "write",
      scopes: ["chat:write"],
      input: z.strictObject({
        channel,
        // Slack cuts a longer one without a word.
        text: text.max(40_000).describe(markup),
        thread_ts,
        also_to_channel: z.boolean().optional().describe("Shows a reply in the channel too."),
        unfurl_links: z.boolean().default(false).describe("Has Slack fetch the links, to show previews."),
        send_at: instant.optional().describe("Schedules it: a time with its offset, within 120 days."),
      }),
      async run(api, { send_at, also_to_channel, ...args }) {
        const form = { ...args, reply_broadcast: also_to_channel, unfurl_media: args.unfurl_links };
        if (!send_at)
          return { result: pick(await api.json("POST /chat.postMessage", { form }), keep("channel", "ts")) };
        const reply = await api.json("POST /chat.scheduleMessage", {
          form: { ...form, post_at: epochSeconds(send_at) },
        });
        return { result: pickWith(reply, keep("channel", "scheduled_message_id"), { send_at }) };
      },
    }),
    tool({
      action: "update_message",
      description: "Replace the text of a message that the account sent.",
      effect: "write",
      scopes: ["chat:write"],
      input: z.strictObject({ channel, ts, text: text.max(4000).describe(markup) }),
      request: "POST /chat.update",
      // Its default here is not that of a new message.
      send: (args) => ({ form: { ...args, parse: "none" } }),
      result: keep("channel", "ts", "text"),
    }),
    tool({
      action: "delete_message",
      description: "Delete a message for good.",
      effect: "write",
      scopes: ["chat:write"],
      input: z.strictObject({ channel, ts }),
      request: "POST /chat.delete",
      result: { ...keep("channel", "ts"), deleted: "ok" },
    }),
    tool({
      action: "list_scheduled_messages",
      description: "List the messages that were scheduled through this connection and are not sent yet.",
      effect: "read",
      input: z.strictObject({ channel: channel.optional(), ...pageFields(50, 100) }),
      request: "GET /chat.scheduledMessages.list",
      result: page("messages", "scheduled_messages", {
        scheduled_message_id: "id",
        channel: "channel_id",
        send_at: (one) => timeOf(at(one, "post_at")),
        text: "text",
      }),
    }),
    tool({
      action: "cancel_scheduled_message",
      description: "Cancel a scheduled message before it is sent.",
      effect: "write",
      scopes: ["chat:write"],
      input: z.strictObject({ channel, scheduled_message_id: identifier }),
      request: "POST /chat.deleteScheduledMessage",
      result: { cancelled: "ok" },
    }),
    reaction("add_reaction", "React to a message with an emoji.", "POST /reactions.add"),
    reaction("remove_reaction", "Take back the account's emoji reaction to a message.", "POST /reactions.remove"),
    tool({
      action: "upload_file",
      description: "Share a file or a text snippet in a channel, direct message or thread.",
      effect: "write",
      scopes: ["files:write"],
      input: z.strictObject({
        channel,
        filename: oneLine(255).trim().min(1),
        ...contentFields,
        text: text.max(4000).optional().describe("A message to go with it."),
        thread_ts,
      }),
      async run(api, args) {
        const id = await uploadBytes(api, args.filename, readContent(args).bytes);
        const files = stringifyJson([{ id, title: args.filename }]);
        const form = { files, channel_id: args.channel, initial_comment: args.text, thread_ts: args.thread_ts };
        const reply = await api.json("POST /files.completeUploadExternal", { form });
        return { result: pickWith(reply, { url: "files[0].permalink" }, { file_id: id, channel: args.channel }) };
      },
    }),
    tool({
      action: "open_direct_message",
      description:
        "Get the `channel` id of the direct message (DM) with one or more people, starting it if need be. Sends nothing.",
      effect: "write",
      scopes: toOpen,
      input: z.strictObject({ user_ids: z.array(user).min(1).max(8).describe("From slack_find_users.") }),
      request: "POST /conversations.open",
      send: ({ user_ids }) => ({ form: { users: user_ids.join(",") } }),
      result: { channel: "channel.id" },
    }),
    tool({
      action: "list_users",
      description: "List the people and bots of the workspace.",
      effect: "read",
      scopes: ["users:read"],
      input: z.strictObject(pageFields(100, 200)),
      request: "GET /users.list",
      result: page("users", "members", person),
    }),
    tool({
      action: "find_users",
      description:
        "Find a person's id by their name, or a part of it. With a `next_cursor`, there are more to look through.",
      effect: "read",
      scopes: ["users:read"],
      input: z.strictObject({ name: nameToFind, cursor: paging.cursor }),
      async run(api, args) {
        const found = await findIn(
          api,
          "GET /users.list",
          {},
          "members",
          ["name", "profile.real_name", "profile.display_name"],
          args,
        );
        return { result: pick(found, { users: ["rows", person], next_cursor: "next_cursor" }) };
      },
    }),
    tool({
      action: "get_user",
      description: "Show a person's name, email address, title, status and time zone.",
      effect: "read",
      scopes: ["users:read"],
      input: z.strictObject({ user_id: user.describe("Such as a message's `user`.") }),
      request: "GET /users.info",
      send: ({ user_id }) => ({ query: { user: user_id } }),
      result: ["user", person],
    }),
    tool({
      action: "get_user_by_email",
      description: "Find a person in Slack by their email address.",
      effect: "read",
      scopes: ["users:read.email"],
      input: z.strictObject({ email: oneAddress }),
      request: "GET /users.lookupByEmail",
      result: ["user", person],
    }),
  ],
});
