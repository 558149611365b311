import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { idField, pageFields, pageSummary, summarizePage } from "../operations/fields";
import { defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import { alertShape, alertStates, describeAlert } from "./describe-alert";
import { alertKindNames, kindsSeenBy } from "./kinds";
import { alertSettings, loadSettings } from "./settings";

const readsAlerts = { scope: "admin", action: "alerts:Read", annotations: reads } as const;
const managesAlerts = {
  scope: "admin",
  action: "alerts:Manage",
  annotations: { ...overwrites, destructiveHint: false },
} as const;

const stateFilters = {
  open: { resolvedAt: null, dismissedAt: null },
  dismissed: { resolvedAt: null, dismissedAt: { not: null } },
  resolved: { resolvedAt: { not: null } },
};

const listInput = z.strictObject({
  state: z.enum(alertStates).default("open"),
  kind: z.enum(alertKindNames).optional(),
  ...pageFields(50, 200),
});
const alertList = z.object({ alerts: z.array(alertShape), ...pageSummary });

async function listPage({ core, caller, rows }: OperationContext, input: z.output<typeof listInput>) {
  const kinds = kindsSeenBy(caller).filter((kind) => kind === (input.kind ?? kind));
  const where = { ...stateFilters[input.state], kind: { in: kinds } };
  const found = await rows.alert.findMany({ where, orderBy: { id: "desc" }, skip: input.offset, take: input.limit });
  const alerts = found.map((alert) => describeAlert(core.publicUrl, alert));
  return { alerts, ...summarizePage(await rows.alert.count({ where }), input) };
}

const listAlerts = defineOperation({
  name: "list_alerts",
  description: "List the alerts that you may see, newest first.",
  route: "GET /alerts",
  input: listInput,
  output: alertList,
  ...readsAlerts,
  run: listPage,
});

const checkAlerts = defineOperation({
  name: "check_alerts",
  description: "Check now, without waiting for the next round, and list the alerts that are open.",
  route: "POST /alerts/check",
  input: z.strictObject({}),
  output: alertList,
  ...managesAlerts,
  async run(context) {
    await context.core.alerts.check(context.caller.organization.id);
    return listPage(context, listInput.parse({}));
  },
});

const dismissAlert = defineOperation({
  name: "dismiss_alert",
  description: "Set an alert aside for everyone. Its cause raises no other until it has gone and come back.",
  route: "POST /alerts/{alert_id}/dismiss",
  input: z.strictObject({ alert_id: idField, dismissed: z.boolean().default(true).describe("False undoes it.") }),
  output: alertShape,
  ...managesAlerts,
  run: (context, { alert_id: id, dismissed }) =>
    context.change([], async ({ rows, author }) => {
      const alert = await rows.alert.findFirst({ where: { id, kind: { in: kindsSeenBy(author) } } });
      if (!alert) throw new ToolgateError("NOT_FOUND", `No alert has the id \`${id}\`. Call list_alerts for the ids.`);
      const data = dismissed
        ? { dismissedAt: alert.dismissedAt ?? new Date(), dismissedByName: alert.dismissedByName ?? author.member.name }
        : { dismissedAt: null, dismissedByName: null };
      return describeAlert(context.core.publicUrl, await rows.alert.update({ where: { id }, data }));
    }),
});

const settingsShape = alertSettings.extend({
  can_mail: z.boolean().describe("Whether the instance has a mail server."),
});

const getAlertSettings = defineOperation({
  name: "get_alert_settings",
  description: "Read when alerts are raised, and who is mailed.",
  route: "GET /alerts/settings",
  input: z.strictObject({}),
  output: settingsShape,
  ...readsAlerts,
  run: async ({ core, rows }) => ({ ...(await loadSettings(rows)), can_mail: core.mailer.isConfigured }),
});

const updateAlertSettings = defineOperation({
  name: "update_alert_settings",
  description: "Change when alerts are raised, and who is mailed. It holds from the next check.",
  route: "PATCH /alerts/settings",
  input: alertSettings.partial(),
  output: settingsShape,
  ...managesAlerts,
  run: (context, input) =>
    context.change([], async ({ rows, record, author }) => {
      const before = await loadSettings(rows);
      const after = { ...before, ...input };
      const [organizationId, settings] = [author.organization.id, JSON.stringify(after)];
      await rows.alertSettings.upsert({
        where: { organizationId },
        create: { organizationId, settings },
        update: { settings },
      });
      record({ type: "alert_settings", subjectId: organizationId, before, after });
      return { ...after, can_mail: context.core.mailer.isConfigured };
    }),
});

export const alertOperations = [listAlerts, checkAlerts, dismissAlert, getAlertSettings, updateAlertSettings];
