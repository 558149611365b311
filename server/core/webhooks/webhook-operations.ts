import { randomBytes } from "node:crypto";
import { z } from "zod";
import type { Webhook } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { checkAddress } from "@/server/platform/outbound/address-guard";
import { requireAction } from "../access/actions";
import type { Caller } from "../identity/caller";
import { idField, labelField, lineField } from "../operations/fields";
import { adds, defineOperation, overwrites, reads } from "../operations/operation";
import { approvalEvents, eventsField, eventsOf, mayList, requireSubscriber, webhookEvents } from "./events";
import { webhookLimits } from "./limits";
import { bodyOf, testAnnouncement, webhookFormats } from "./messages";
import { sendMessage, targetBinding, type WebhookTarget } from "./send";

const managesWebhooks = { scope: "admin", action: ["tool-permissions:ManageOthers", "alerts:Manage"] } as const;
const named = z.strictObject({ webhook_id: idField });

const webhookShape = z.object({
  webhook_id: z.string(),
  name: z.string(),
  format: z.enum(webhookFormats),
  events: z.array(z.enum(webhookEvents)),
  origin: z.string().describe("The rest of its address is a secret."),
  last_attempt_at: z.string().nullable(),
  last_failure: z.string().nullable().describe("Why that attempt failed, if it did."),
});

const recorded = ({ name, format, events, origin }: Webhook) => ({
  name,
  format: format as (typeof webhookFormats)[number],
  events: eventsOf({ events }),
  origin,
});

function describeWebhook(row: Webhook): z.output<typeof webhookShape> {
  const last = { last_attempt_at: row.lastAttemptAt?.toISOString() ?? null, last_failure: row.lastFailure };
  return { webhook_id: row.id, ...recorded(row), ...last };
}

async function requireWebhook(rows: ScopedTransaction, manager: Caller, id: string): Promise<Webhook> {
  const webhook = await rows.webhook.findUnique({ where: { id } });
  if (!webhook)
    throw new ToolgateError("NOT_FOUND", `No webhook has the id \`${id}\`. Call list_webhooks for the ids.`);
  requireSubscriber(manager, eventsOf(webhook));
  return webhook;
}

function parseAddress(text: string, allowPrivateNetwork: boolean): URL {
  const url = URL.parse(text);
  if (url?.protocol !== "https:" && !(allowPrivateNetwork && url?.protocol === "http:"))
    throw invalidArgument("url", "must be an https:// address, or http:// with allow_private_network");
  if (url.username || url.password)
    throw invalidArgument("url", "must hold no user name or password. Put a secret in its path or query");
  return url;
}

export const listWebhooks = defineOperation({
  name: "list_webhooks",
  description: "List the webhooks that are told of approvals or alerts, each with the outcome of its last message.",
  route: "GET /webhooks",
  input: z.strictObject({}),
  output: z.object({ webhooks: z.array(webhookShape), total: z.int(), has_more: z.literal(false) }),
  scope: "admin",
  action: ["tool-permissions:Read", "alerts:Read"],
  annotations: reads,
  async run({ rows, caller }) {
    const all = (await rows.webhook.findMany({ orderBy: { id: "asc" } })).map(describeWebhook);
    const webhooks = all.filter(({ events }) => mayList(caller, events));
    return { webhooks, total: webhooks.length, has_more: false as const };
  },
});

export const createWebhook = defineOperation({
  name: "create_webhook",
  description: "Have an address told of approvals, of alerts, or of both.",
  route: "POST /webhooks",
  input: z.strictObject({
    name: labelField,
    url: lineField(2000),
    format: z.enum(webhookFormats).default("standard").describe("Signed JSON, or a message for a Slack channel."),
    events: eventsField.default(approvalEvents),
    allow_private_network: z.boolean().default(false).describe("Operator only."),
  }),
  output: webhookShape.extend({
    secret: z.string().optional().describe("Verifies the signatures of the standard format. Shown only now."),
    warnings: z.array(z.string()),
  }),
  ...managesWebhooks,
  annotations: adds,
  async run(context, { name, format, allow_private_network: allowPrivateNetwork, ...input }) {
    requireSubscriber(context.caller, input.events);
    if (allowPrivateNetwork) requireAction(context.caller, "operator");
    const url = parseAddress(input.url, allowPrivateNetwork);
    const resolves = await checkAddress(url, allowPrivateNetwork);
    const id = newId();
    const secret = format === "standard" ? `whsec_${randomBytes(32).toString("base64")}` : undefined;
    const target: WebhookTarget = { url: url.href, secret };
    const sealedTarget = context.core.keyring.seal(JSON.stringify(target), targetBinding(id));
    const created = await context.change([], async ({ rows, record, author }) => {
      if ((await rows.webhook.count()) >= webhookLimits.perOrganization)
        throw new ToolgateError(
          "CONFLICT",
          `There are ${webhookLimits.perOrganization} webhooks, the limit. Delete one.`,
        );
      const [organizationId, events] = [author.organization.id, input.events.join(" ")];
      const row = await rows.webhook.create({
        data: { id, organizationId, name, format, events, origin: url.origin, sealedTarget, allowPrivateNetwork },
      });
      record({ type: "webhook", targetId: id, after: recorded(row) });
      return row;
    });
    const warnings = resolves ? [] : [`The host ${url.hostname} does not resolve now.`];
    return { ...describeWebhook(created), secret, warnings };
  },
});

export const updateWebhook = defineOperation({
  name: "update_webhook",
  description: "Rename a webhook, or choose its events.",
  route: "PATCH /webhooks/{webhook_id}",
  input: named.extend({ name: labelField.optional(), events: eventsField.optional() }),
  output: webhookShape,
  ...managesWebhooks,
  annotations: overwrites,
  run: (context, { webhook_id, name, events }) =>
    context.change([], async ({ rows, record, author }) => {
      const before = recorded(await requireWebhook(rows, author, webhook_id));
      requireSubscriber(author, events ?? []);
      const row = await rows.webhook.update({ where: { id: webhook_id }, data: { name, events: events?.join(" ") } });
      record({ type: "webhook", targetId: webhook_id, before, after: recorded(row) });
      return describeWebhook(row);
    }),
});

export const testWebhook = defineOperation({
  name: "test_webhook",
  description: "Send a webhook a test message now, once, and answer how it went.",
  route: "POST /webhooks/{webhook_id}/test",
  input: named,
  output: z.object({ delivered: z.boolean(), failure: z.string().nullable() }),
  ...managesWebhooks,
  annotations: { ...adds, openWorldHint: true },
  async run({ core, rows, caller }, { webhook_id }) {
    const webhook = await requireWebhook(rows, caller, webhook_id);
    const body = bodyOf(webhook.format, testAnnouncement(core.publicUrl, eventsOf(webhook)));
    const failure = await sendMessage(core, webhook, { id: newId(), body });
    return { delivered: failure === null, failure };
  },
});

export const deleteWebhook = defineOperation({
  name: "delete_webhook",
  description: "Delete a webhook, with the messages that it has yet to accept.",
  route: "DELETE /webhooks/{webhook_id}",
  input: named,
  output: named,
  ...managesWebhooks,
  annotations: overwrites,
  async run(context, { webhook_id }) {
    await context.change([], async ({ rows, record, author }) => {
      const before = recorded(await requireWebhook(rows, author, webhook_id));
      await rows.webhook.delete({ where: { id: webhook_id } });
      record({ type: "webhook", targetId: webhook_id, before });
    });
    return { webhook_id };
  },
});
