import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { newId } from "@/server/platform/ids";
import { inboxUrl, requirementsOf, type Approval } from "../approvals/approval";

export const webhookFormats = ["standard", "slack"] as const;

/** It never holds a call's arguments: whoever reads a channel or an endpoint's log is no approver. */
export interface Announcement {
  type: "approval.requested" | "approval.decided" | "webhook.test";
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

export function testAnnouncement(publicUrl: string): Announcement {
  const headline = "This is a test. Approvals will be announced here.";
  return { type: "webhook.test", data: { url: `${publicUrl}/approvals` }, headline, lines: [] };
}

async function announcementOf(rows: ScopedTransaction, publicUrl: string, approval: Approval): Promise<Announcement> {
  const { id, status, toolName, memberId, decidedById, connectedAs } = approval;
  const people = await rows.member.findMany({ where: { id: { in: [memberId, decidedById ?? memberId] } } });
  const [requester, decider] = [memberId, decidedById].map((one) => people.find((person) => person.id === one));
  const rules = requirementsOf(approval).map(({ name }) => name);
  const isNew = status === "pending";
  return {
    type: isNew ? "approval.requested" : "approval.decided",
    data: {
      ...{ approval_id: id, organization_id: approval.organizationId, state: status, tool_name: toolName, rules },
      connected_as: connectedAs,
      requested_by: { user_id: memberId, name: requester?.name },
      decided_by: decider && { user_id: decider.id, name: decider.name },
      expires_at: approval.expiresAt.toISOString(),
      url: inboxUrl(publicUrl, id),
    },
    headline: `A call of \`${toolName}\` ${isNew ? "needs an approval" : `was ${status}`}.`,
    lines: [
      `Requested by: ${requester?.name}`,
      ...(decider ? [`Decided by: ${decider.name}`] : []),
      ...(connectedAs ? [`Account: ${connectedAs}`] : []),
      ...rules.map((name) => `Rule: ${name}`),
    ],
  };
}

/** In the transaction that asks or decides, so that no crash loses it. `Announcer.wake` then sends it. */
export async function queueAnnouncement(rows: ScopedTransaction, publicUrl: string, approval: Approval): Promise<void> {
  const webhooks = await rows.webhook.findMany({ select: { id: true, format: true } });
  if (webhooks.length === 0) return;
  const announcement = await announcementOf(rows, publicUrl, approval);
  await rows.webhookDelivery.createMany({
    data: webhooks.map(({ id, format }) => ({
      ...{ id: newId(), organizationId: approval.organizationId, webhookId: id },
      ...{ body: bodyOf(format, announcement), dueAt: new Date() },
    })),
  });
}
