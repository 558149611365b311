import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { queueAnnouncement, type Announcement } from "../../webhooks/messages";
import { inboxUrl, requirementsOf, type Approval } from "./approval";

async function announcementOf(
  rows: ScopedTransaction,
  publicUrl: string,
  approval: Approval,
): Promise<Omit<Announcement, "type">> {
  const { id, status, toolName, memberId, decidedById, connectedAs } = approval;
  const people = await rows.member.findMany({ where: { id: { in: [memberId, decidedById ?? memberId] } } });
  const [requester, decider] = [memberId, decidedById].map((one) => people.find((person) => person.id === one));
  const rules = requirementsOf(approval).map(({ name }) => name);
  const isNew = status === "pending";
  return {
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

export function announceApproval(rows: ScopedTransaction, publicUrl: string, approval: Approval): Promise<void> {
  const type = approval.status === "pending" ? "approval.requested" : "approval.decided";
  return queueAnnouncement(rows, type, () => announcementOf(rows, publicUrl, approval));
}
