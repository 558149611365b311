import { z } from "zod";
import { isJsonObject } from "@/server/platform/json";
import type { CatalogTool } from "../catalog/catalog";
import { catalogOf, requireVisibleTool } from "../catalog/lookup";
import { reads, type OperationContext } from "../operations/operation";
import { redactText } from "../redaction/redaction";
import { feedbackLimits } from "./limits";

export const readsFeedback = { scope: "integrations:read", action: null, annotations: reads } as const;
export const givesFeedback = { scope: "tasks:create", action: null } as const;
export const managesReports = { scope: "admin", action: "reports:Manage" } as const;

export const textField = z
  .string()
  .trim()
  .max(feedbackLimits.textCharacters)
  .refine((text) => text.isWellFormed() && !text.includes("\0"), "must hold no NUL and no half of a character");

export const maskingWarning = z.string().optional().describe("Says that a secret in the text was masked.");

/** A member's text as it is stored. People paste the request that failed, with its credential. */
export function maskText(sent: string | undefined, tool?: CatalogTool): { text: string | null; warning?: string } {
  if (!sent) return { text: null };
  const text = redactText(sent, tool?.service.link.secrets ?? []);
  return { text, warning: text === sent ? undefined : "The text held a secret, which was masked." };
}

const loggedNames = ["tool_name", "rating", "reason", "execution_id"];

/** The log keeps no second copy of the text, under whatever name it came. */
export function withoutText(input: unknown): unknown {
  if (!isJsonObject(input)) return null;
  return Object.fromEntries(
    Object.entries(input).map(([name, value]) => [name, loggedNames.includes(name) ? value : "[PRIVATE]"]),
  );
}

export async function visibleTool(context: OperationContext, name: string): Promise<CatalogTool> {
  return requireVisibleTool(await catalogOf(context), context.caller, name);
}
