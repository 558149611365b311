import type { ToolChange } from "@/server/platform/database/generated/sqlite/client";
import { escalation, isBoundOnTool } from "../access/escalation-guard";
import type { CatalogService } from "../catalog/catalog";
import { requireMayDropConfirmation, requireUnbound } from "../catalog/service-guards";
import type { Caller } from "../identity/caller";
import { findMoves, makesWriteARead } from "./change-risks";

interface Acceptance {
  waiting: ToolChange[];
  chosen: ToolChange[];
  /** By an added tool's change, the missing tool that it continues. */
  renames: ReadonlyMap<string, string>;
}

/** Only an owner can accept what may take the caller out from under a rule. */
export function requireMayAccept(author: Caller, service: CatalogService, { waiting, chosen, renames }: Acceptance) {
  if (author.member.role === "owner") return;
  const { displaced, arrivals } = findMoves(service, waiting);
  const limiting = chosen.some((one) => arrivals.has(one)) && displaced.find((tool) => isBoundOnTool(author, tool));
  if (limiting)
    throw escalation(
      `A new or moved tool may be \`${limiting.name}\` under another name, and a rule limits you on it.`,
    );
  // A newcomer would take over the old tool's grants too.
  if (renames.size > 0) requireUnbound({ author }, service, "A rename");

  const tools = new Map(service.tools.map((tool) => [tool.id, tool]));
  for (const change of chosen) {
    const tool = tools.get(renames.get(change.id) ?? change.toolId ?? "");
    if (tool && makesWriteARead(tool, change)) requireMayDropConfirmation(author, tool);
  }
}
