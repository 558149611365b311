import { Fragment } from "react";
import type { ServiceRow, ToolRow } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Badge, type Tone } from "@/components/ui/badge";
import { connectorKindNames, connectorKinds, type ConnectorKind } from "@/server/providers/connectors/kinds";

const connectorLabels = Object.fromEntries(connectorKindNames.map((kind) => [kind, connectorKinds[kind].title]));

export const kindLabels = {
  ...(connectorLabels as Record<ConnectorKind, string>),
  mcp: "MCP server",
  stdio: "Local MCP server",
  builtin: "Built in",
  openapi: "OpenAPI",
  http: "Plain API",
} satisfies Record<ServiceRow["kind"], string>;

export const defaultAccessLabels = { admins: "Admins only", everyone: "Everyone" } satisfies Record<
  ServiceRow["default_access"],
  string
>;

type Standing = Pick<ServiceRow, "enabled" | "is_failing"> & {
  awaiting_authorization?: boolean;
  readiness?: ToolRow["readiness"];
};

function statusOf({ enabled, is_failing, awaiting_authorization, readiness }: Standing): [string, Tone] {
  if (!enabled) return ["Disabled", "neutral"];
  if (awaiting_authorization) return ["Awaiting authorization", "warning"];
  if (readiness === "unavailable") return ["Agent offline", "danger"];
  if (is_failing) return ["Failing", "danger"];
  return readiness === "needs_credential" ? ["Not connected", "neutral"] : ["Enabled", "success"];
}

export function ServiceStatus(service: Standing) {
  const [label, tone] = statusOf(service);
  return (
    <Badge dot tone={tone}>
      {label}
    </Badge>
  );
}

const withheldLabels = { missing: "Missing", disabled: "Disabled", sunset: "Past its sunset" };

/** Nothing for a tool in good standing. */
export function ToolStanding({ withheld, deprecated }: Partial<Pick<ToolRow, "withheld" | "deprecated">>) {
  const t = useT();
  if (withheld) return <Badge tone={withheld === "missing" ? "danger" : "neutral"}>{withheldLabels[withheld]}</Badge>;
  return deprecated && <Badge tone="warning">{t("Deprecated")}</Badge>;
}

export function EffectBadge({ effect }: { effect: string }) {
  const t = useT();
  return effect === "read" ? <Badge>{t("Read")}</Badge> : <Badge tone="warning">{t("Write")}</Badge>;
}

/** Wraps between words instead of being cut off, since a service's tools differ only at the end. */
export function ToolName({ name }: { name: string }) {
  return (
    <code className="my-1 block text-xs wrap-anywhere whitespace-normal">
      {name.split(/(?<=_)/).map((word, index) => (
        <Fragment key={index}>
          {word}
          <wbr />
        </Fragment>
      ))}
    </code>
  );
}

/** A description's first line is its summary. */
export function summaryOf(tool: { description: string }): string {
  return tool.description.trimStart().split("\n", 1).join();
}

/** What someone types, as part of a service's or a tool's name. */
export const toNamePart = (text: string) => text.toLowerCase().replace(/[\s-]/g, "_");
