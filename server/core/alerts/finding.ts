import type { Alert } from "@/server/platform/database/generated/sqlite/client";
import type { ScopedClient } from "@/server/platform/database/organization-scope";
import type { Core } from "../core";
import { alertKindNames, alertKinds, type AlertKind } from "./kinds";
import { alertLimits } from "./limits";
import type { AlertSettings } from "./settings";

/** A cause that holds now, in the words of its alert. */
export interface Finding extends Pick<Alert, "cause" | "title" | "detail" | "path"> {
  kind: AlertKind;
}

/** One look at one organization. */
export interface Check {
  core: Core;
  organizationId: string;
  rows: ScopedClient;
  settings: AlertSettings;
  now: Date;
  /** By their causes. */
  unresolved: ReadonlyMap<string, Alert>;
}

export const inFigures = (count: number) => Math.round(count).toLocaleString("en");
export const inUtc = (time: Date) => `${time.toISOString().slice(0, 16).replace("T", " ")} UTC`;

/** So that a thousand keys that expire together send no thousand messages. A cause that has an alert keeps it. */
export function withoutFloods(findings: Finding[], unresolved: Check["unresolved"]): Finding[] {
  const isRaised = ({ cause }: Finding) => Number(unresolved.has(cause));
  return alertKindNames.flatMap((kind) => {
    const ofKind = findings.filter((one) => one.kind === kind).sort((a, b) => isRaised(b) - isRaised(a));
    const rest = ofKind.splice(alertLimits.perKind).length;
    if (rest === 0) return ofKind;
    const { label, page: path } = alertKinds[kind];
    const detail = `Only ${alertLimits.perKind} of a kind are listed one by one. The others follow as those are resolved.`;
    return [...ofKind, { kind, cause: `more ${kind}`, title: `${label}: ${inFigures(rest)} more`, detail, path }];
  });
}
