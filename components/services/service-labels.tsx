import { Fragment } from "react";
import type { ServiceRow } from "@/components/api/types";
import { Badge } from "@/components/ui/badge";

export const kindLabels = {
  mcp: "MCP server",
  stdio: "Local MCP server",
  openapi: "OpenAPI",
  http: "Plain API",
} satisfies Record<ServiceRow["kind"], string>;

export const defaultAccessLabels = { admins: "Admins only", everyone: "Everyone" } satisfies Record<
  ServiceRow["default_access"],
  string
>;

export function ServiceStatus({ enabled }: { enabled: boolean }) {
  return (
    <Badge dot tone={enabled ? "success" : "neutral"}>
      {enabled ? "Enabled" : "Disabled"}
    </Badge>
  );
}

export function EffectBadge({ effect }: { effect: string }) {
  return effect === "read" ? <Badge>Read</Badge> : <Badge tone="warning">Write</Badge>;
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
