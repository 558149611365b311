import { invalidArgument } from "@/server/platform/invalid-arguments";
import { escalation, type Guarded } from "../access/escalation-guard";
import type { CatalogTool } from "../catalog/catalog";
import { requireService } from "../catalog/lookup";
import { originOf } from "../catalog/service-source";
import type { ToolSettings } from "../catalog/tool-settings";

/**
 * Checks a change to `capture_credential`, and answers the settings to store. Later calls send a captured secret to
 * the service named, so only an owner can name another service, and the choice holds only while that one stays where
 * it is.
 */
export function settleCapture(
  { author, catalog }: Guarded,
  tool: CatalogTool,
  { capture_credential: before }: ToolSettings,
  after: ToolSettings,
): ToolSettings {
  const asked = after.capture_credential;
  if (!asked || asked === before) return after;
  const { path, service: name } = asked;
  if (name === tool.service.name) return { ...after, capture_credential: { path, service: name } };

  if (author.member.role !== "owner") {
    if (before?.path === path && before.service === name) return { ...after, capture_credential: before };
    throw escalation(`That would send the secrets that \`${tool.name}\` gives other members to \`${name}\`.`);
  }
  const { source } = requireService(catalog, author, name).link;
  if (source.kind === "stdio")
    throw invalidArgument("capture_credential.service", "is a program, which takes no personal connections");
  return { ...after, capture_credential: { path, service: name, origin: asked.origin ?? originOf(source) } };
}
