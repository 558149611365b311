import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { quoted } from "@/server/platform/text";
import { catalogOf } from "../catalog/lookup";
import type { OperationContext } from "../operations/operation";
import { aiPageOf, hasAiTool } from "./ai-service";

export async function loadUsesInternalTools(rows: ScopedTransaction): Promise<boolean> {
  return (await rows.aiSettings.findFirst())?.usesInternalTools ?? true;
}

/** Those of the tools that the organization keeps out of prompts. One that is gone may have been internal. */
export async function keptOutOfPrompts(context: OperationContext, toolNames: readonly string[]): Promise<string[]> {
  const { core, caller } = context;
  if (await core.tenants.cached(caller.organization.id, "ai", "internal tools", loadUsesInternalTools)) return [];
  const { tools } = await catalogOf(context);
  return [...new Set(toolNames)].filter((name) => tools.get(name)?.service.kind !== "builtin");
}

/** `what` starts the sentence. */
export function keptOut({ core }: OperationContext, what: string): ToolgateError {
  const url = aiPageOf(core);
  const message = `${what} kept out of AI prompts by your organization's settings (use_internal_tools is off). An owner can change that at ${url}`;
  return new ToolgateError("PERMISSION_DENIED", message, { reason: "internal_tools", url });
}

/** For a template's step whose arguments draw on the results of `sourceToolNames`. */
export async function refuseWiringIntoPrompt(
  context: OperationContext,
  toolName: string,
  sourceToolNames: readonly string[],
): Promise<ToolgateError | undefined> {
  if (!hasAiTool(await catalogOf(context), [toolName])) return undefined;
  const internal = await keptOutOfPrompts(context, sourceToolNames);
  if (internal.length === 0) return undefined;
  return keptOut(context, `This step would give the model results of ${quoted(internal)}, and internal tools are`);
}
