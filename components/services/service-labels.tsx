import { Fragment } from "react";
import type { ServiceRow, ToolRow } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Badge, type Tone } from "@/components/ui/badge";
import { connectorKinds, isConnectorKind } from "@/server/providers/connectors/kinds";

const kindLabels = {
  mcp: msg("MCP server"),
  stdio: msg("Local MCP server"),
  builtin: msg("Built in"),
  openapi: msg("OpenAPI"),
  http: msg("Plain API"),
};

export const kindLabel = (t: Translate, kind: ServiceRow["kind"]) =>
  isConnectorKind(kind) ? connectorKinds[kind].title : t(kindLabels[kind]);

export const defaultAccessLabels = { admins: msg("Admins only"), everyone: msg("Everyone") } satisfies Record<
  ServiceRow["default_access"],
  Message
>;

type Standing = Pick<ServiceRow, "enabled" | "is_failing"> & {
  awaiting_authorization?: boolean;
  readiness?: ToolRow["readiness"];
};

function statusOf({ enabled, is_failing, awaiting_authorization, readiness }: Standing): [Message, Tone] {
  if (!enabled) return [msg("Disabled"), "neutral"];
  if (awaiting_authorization) return [msg("Awaiting authorization"), "warning"];
  if (readiness === "unavailable") return [msg("Network down"), "danger"];
  if (is_failing) return [msg("Failing"), "danger"];
  return readiness === "needs_credential" ? [msg("Not connected"), "neutral"] : [msg("Enabled"), "success"];
}

export function ServiceStatus(service: Standing) {
  const t = useT();
  const [label, tone] = statusOf(service);
  return (
    <Badge dot tone={tone}>
      {t(label)}
    </Badge>
  );
}

const withheldLabels = { missing: msg("Missing|tool"), disabled: msg("Disabled"), sunset: msg("Past its sunset") };

/** Nothing for a tool in good standing. */
export function ToolStanding({ withheld, deprecated }: Partial<Pick<ToolRow, "withheld" | "deprecated">>) {
  const t = useT();
  if (withheld)
    return <Badge tone={withheld === "missing" ? "danger" : "neutral"}>{t(withheldLabels[withheld])}</Badge>;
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
