import type { Action } from "../access/action-statements";
import { decideAction } from "../access/actions";
import type { Caller } from "../identity/caller";

/** `action` is what shows the same facts elsewhere. `page` lists all of the kind. */
export const alertKinds = {
  write_spike: { label: "A spike in writes", action: "analytics:Users", page: "/logs" },
  failure_spike: { label: "A spike in failures", action: "analytics:Users", page: "/logs" },
  refusal_spike: { label: "A spike in refusals", action: "analytics:Users", page: "/logs" },
  quota: { label: "A quota nearly spent", action: "alerts:Read", page: "/usage" },
  broken_connection: {
    label: "A broken shared connection",
    action: "connections:Read",
    page: "/connections?tab=everyone&ownership=shared",
  },
  expiring_key: { label: "An expiring key", action: "keys:ReadOthers", page: "/keys" },
  tool_change: { label: "A tool change awaiting review", action: "services:Read", page: "/services" },
} as const satisfies Record<string, { label: string; action: Action; page: string }>;

export type AlertKind = keyof typeof alertKinds;
export const alertKindNames = Object.keys(alertKinds) as [AlertKind, ...AlertKind[]];

export function kindsSeenBy(caller: Caller): AlertKind[] {
  const may = (action: Action) => decideAction(caller, action).allowed;
  return may("alerts:Read") ? alertKindNames.filter((kind) => may(alertKinds[kind].action)) : [];
}
