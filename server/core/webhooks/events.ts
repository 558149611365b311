import { z } from "zod";
import type { Action } from "../access/action-statements";
import { decideAction, requireAction } from "../access/actions";
import { alertKinds } from "../alerts/kinds";
import type { Caller } from "../identity/caller";

export const webhookEvents = ["approval.requested", "approval.decided", "alert.raised", "alert.resolved"] as const;
export type WebhookEvent = (typeof webhookEvents)[number];

export const approvalEvents: WebhookEvent[] = ["approval.requested", "approval.decided"];

export const eventsField = z
  .array(z.enum(webhookEvents))
  .min(1)
  .overwrite((chosen) => [...new Set(chosen)])
  .describe("What it is told of.");

export const eventsOf = ({ events }: { events: string }) => events.split(" ") as WebhookEvent[];

const ofApprovals = { listing: "tool-permissions:Read", subscribing: ["tool-permissions:ManageOthers"] } as const;
// A webhook hears of every kind of alert, so it would be a way round the action that guards each.
const ofAlerts = {
  listing: "alerts:Read",
  subscribing: ["alerts:Manage", ...Object.values(alertKinds).map(({ action }) => action)],
} as const;

const actionsFor = (event: WebhookEvent): { listing: Action; subscribing: readonly Action[] } =>
  approvalEvents.includes(event) ? ofApprovals : ofAlerts;

export function mayList(caller: Caller, events: WebhookEvent[]): boolean {
  return events.some((event) => decideAction(caller, actionsFor(event).listing).allowed);
}

export function requireSubscriber(caller: Caller, events: WebhookEvent[]): void {
  for (const action of events.flatMap((event) => actionsFor(event).subscribing)) requireAction(caller, action);
}
