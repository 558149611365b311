import type { Alert } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { newId } from "@/server/platform/ids";
import type { Core } from "../core";
import { queueAnnouncement } from "../webhooks/messages";
import { findBrokenConnections } from "./causes/connections";
import { findExpiringKeys } from "./causes/keys";
import { findSpentQuota } from "./causes/quota";
import { findSpikes } from "./causes/spikes";
import { findToolChanges } from "./causes/tool-changes";
import { describeAlert } from "./describe-alert";
import { withoutFloods, type Check, type Finding } from "./finding";
import { alertKinds } from "./kinds";
import { loadSettings } from "./settings";

const finders = [findSpikes, findSpentQuota, findBrokenConnections, findExpiringKeys, findToolChanges];

const loadUnresolved = async (rows: ScopedTransaction) =>
  new Map((await rows.alert.findMany({ where: { resolvedAt: null } })).map((alert) => [alert.cause, alert]));

function announce(rows: ScopedTransaction, publicUrl: string, alert: Alert): Promise<void> {
  const data = { ...describeAlert(publicUrl, alert), organization_id: alert.organizationId };
  const headline = `${alert.resolvedAt ? "Resolved" : "Alert"}: ${alertKinds[data.kind].label.toLowerCase()}.`;
  const lines = alert.resolvedAt ? [alert.title] : [alert.title, alert.detail];
  return queueAnnouncement(rows, alert.resolvedAt ? "alert.resolved" : "alert.raised", () => ({
    data,
    headline,
    lines,
  }));
}

/** False if another check got in between, and so `findings` may be the older news. */
function store({ core, organizationId, settings, now, unresolved }: Check, findings: Finding[]): Promise<boolean> {
  return core.tenants.change(organizationId, [], async (rows) => {
    const current = await loadUnresolved(rows);
    const isSame = [...current.values()].every(({ cause, id }) => unresolved.get(cause)?.id === id);
    if (!isSame || current.size !== unresolved.size) return false;

    const awaitsMail = core.mailer.isConfigured && settings.mail_to !== "nobody";
    for (const finding of findings) {
      const id = current.get(finding.cause)?.id;
      current.delete(finding.cause);
      if (id) await rows.alert.update({ where: { id }, data: finding });
      else {
        const data = { ...finding, id: newId(), organizationId, raisedAt: now, awaitsMail };
        await announce(rows, core.publicUrl, await rows.alert.create({ data }));
      }
    }
    for (const { id } of current.values())
      await announce(rows, core.publicUrl, await rows.alert.update({ where: { id }, data: { resolvedAt: now } }));
    return true;
  });
}

/** Raises an alert for each new cause, and resolves those whose cause is gone. With no news it writes nothing. */
export async function checkOrganization(core: Core, organizationId: string): Promise<void> {
  const rows = core.tenants.rows(organizationId);
  const [settings, unresolved] = [await loadSettings(rows), await loadUnresolved(rows)];
  const check = { core, organizationId, rows, settings, unresolved, now: new Date() };
  let found: Finding[] = [];
  for (const find of finders) found = found.concat(await find(check));
  const findings = withoutFloods(
    found.filter(({ kind }) => !settings.disabled_kinds.includes(kind)),
    unresolved,
  );

  const isKnown = ({ cause, title, detail }: Finding) => {
    const alert = unresolved.get(cause);
    return alert?.title === title && alert.detail === detail;
  };
  if (findings.length === unresolved.size && findings.every(isKnown)) return;
  if (await store(check, findings)) core.announcer.wake();
  else await checkOrganization(core, organizationId);
}
