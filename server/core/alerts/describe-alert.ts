import { z } from "zod";
import type { Alert } from "@/server/platform/database/generated/sqlite/client";
import { alertKindNames, type AlertKind } from "./kinds";

export const alertStates = ["open", "dismissed", "resolved"] as const;

export const alertShape = z.object({
  alert_id: z.string(),
  kind: z.enum(alertKindNames),
  state: z.enum(alertStates),
  title: z.string(),
  detail: z.string(),
  url: z.string().describe("The page that fixes it, or its rows in the log."),
  raised_at: z.string(),
  resolved_at: z.string().nullable(),
  dismissed_at: z.string().nullable(),
  dismissed_by: z.string().nullable(),
});

export function describeAlert(publicUrl: string, alert: Alert): z.output<typeof alertShape> {
  const { id, kind, title, detail, path, raisedAt, resolvedAt, dismissedAt } = alert;
  return {
    alert_id: id,
    kind: kind as AlertKind,
    state: resolvedAt ? "resolved" : dismissedAt ? "dismissed" : "open",
    title,
    detail,
    url: publicUrl + path,
    raised_at: raisedAt.toISOString(),
    resolved_at: resolvedAt?.toISOString() ?? null,
    dismissed_at: dismissedAt?.toISOString() ?? null,
    dismissed_by: alert.dismissedByName,
  };
}
