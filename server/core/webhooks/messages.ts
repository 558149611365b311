import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { newId } from "@/server/platform/ids";
import { approvalEvents, eventsOf, type WebhookEvent } from "./events";

export const webhookFormats = ["standard", "slack"] as const;

/** It never holds a call's arguments: whoever reads a channel or an endpoint's log is no approver. */
export interface Announcement {
  type: WebhookEvent | "webhook.test";
  data: { url: string } & Record<string, unknown>;
  /** Only the gateway's own words, and a tool's name. */
  headline: string;
  /** May hold what users wrote. */
  lines: string[];
}

const escapeForSlack = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
// Slack takes only so many blocks.
const maxLinesShown = 20;

export function bodyOf(format: string, { type, data, headline, lines }: Announcement): string {
  if (format === "standard") return JSON.stringify({ type, timestamp: new Date().toISOString(), data });
  const text = `${headline} <${escapeForSlack(data.url)}|Open in Toolgate>`;
  // In plain text, Slack makes no link or mention of anything.
  const plain = (line: string) => ({
    type: "section",
    text: { type: "plain_text", text: escapeForSlack(line), emoji: false },
  });
  const shown = lines.length > maxLinesShown ? [...lines.slice(0, maxLinesShown), "The inbox has the rest."] : lines;
  const blocks = [{ type: "section", text: { type: "mrkdwn", text, verbatim: true } }, ...shown.map(plain)];
  return JSON.stringify({ text, blocks, unfurl_links: false });
}

export function testAnnouncement(publicUrl: string, events: WebhookEvent[]): Announcement {
  const headline = `This is a test. These will be announced here: ${events.join(", ")}.`;
  const page = events.some((event) => approvalEvents.includes(event)) ? "approvals" : "alerts";
  return { type: "webhook.test", data: { url: `${publicUrl}/${page}` }, headline, lines: [] };
}

/** In the transaction that causes it, so that no crash loses it. `Announcer.wake` then sends it. */
export async function queueAnnouncement(
  rows: ScopedTransaction,
  type: WebhookEvent,
  compose: () => Promise<Omit<Announcement, "type">> | Omit<Announcement, "type">,
): Promise<void> {
  const webhooks = (await rows.webhook.findMany()).filter((webhook) => eventsOf(webhook).includes(type));
  if (webhooks.length === 0) return;
  const announcement = { type, ...(await compose()) };
  await rows.webhookDelivery.createMany({
    data: webhooks.map(({ id, organizationId, format }) => ({
      ...{ id: newId(), organizationId, webhookId: id },
      ...{ body: bodyOf(format, announcement), dueAt: new Date() },
    })),
  });
}
