import type { Alert } from "@/server/platform/database/generated/sqlite/client";
import type { Core } from "../core";
import type { Caller } from "../identity/caller";
import { loadCallers } from "../identity/load-callers";
import { kindsSeenBy, type AlertKind } from "./kinds";
import { loadSettings } from "./settings";

const mailedRoles = { nobody: [], owners: ["owner"], admins: ["owner", "admin"] };

function mailFor(publicUrl: string, reader: Caller, alerts: Alert[]) {
  const kinds = kindsSeenBy(reader);
  const seen = alerts.filter(({ kind }) => kinds.includes(kind as AlertKind));
  if (!seen[0]) return undefined;
  const paragraphs = seen.map(({ title, detail, path }) => `${title}\n${detail}\n${publicUrl}${path}`);
  return {
    subject: `${reader.organization.name}: ${seen.length === 1 ? seen[0].title : `${seen.length} alerts`}`,
    text: [...paragraphs, `Choose who gets these mails: ${publicUrl}/alerts?tab=settings\n`].join("\n\n"),
  };
}

/** One mail a reader, with the new alerts that they may see. If none can be sent, the next check tries again. */
export async function mailAlerts({ tenants, mailer, publicUrl }: Core, organizationId: string): Promise<void> {
  const rows = tenants.rows(organizationId);
  const due = { resolvedAt: null, dismissedAt: null, awaitsMail: true };
  if (!mailer.isConfigured || (await rows.alert.count({ where: due })) === 0) return;
  // Of several checks, only one takes each alert.
  const alerts = await rows.alert.updateManyAndReturn({ where: due, data: { awaitsMail: false } });
  const role = { in: mailedRoles[(await loadSettings(rows)).mail_to] };
  const readers = { kind: "person", status: "active", role, accountId: { not: null } };
  const callers = await loadCallers(rows, readers);
  const outcomes = [];
  for (const { id, account } of await rows.member.findMany({ where: readers, include: { account: true } })) {
    const reader = callers.find(({ member }) => member.id === id);
    const mail = reader && mailFor(publicUrl, reader, alerts);
    if (mail && account) outcomes.push(await mailer.send({ to: account.email, ...mail }));
  }
  if (outcomes.length > 0 && !outcomes.includes("sent"))
    await rows.alert.updateMany({ where: { id: { in: alerts.map(({ id }) => id) } }, data: { awaitsMail: true } });
}
