import { z } from "zod";
import { requireAction } from "../access/actions";
import type { Caller } from "../identity/caller";

export const logScopeField = z.enum(["self", "organization"]).default("self").describe("Whose calls.");
export type LogScope = z.output<typeof logScopeField>;

/** What the analytics tools have in common. */
export const analyticsTool = {
  group: "analytics",
  scope: null,
  feature: "analytics",
  billable: true,
  takesNulls: true,
  failureFields: () => ({ query_status: "error" }),
} as const;

export const responseHead = { response_version: z.literal(2), query_status: z.literal("success"), summary: z.string() };

export function headOf(summary: string) {
  return { response_version: 2, query_status: "success", summary } as const;
}

/** The filter that keeps a query inside what the caller may see. */
export function requireLogScope(caller: Caller, scope: LogScope): { memberId?: string } {
  if (scope === "self") return { memberId: caller.member.id };
  requireAction(caller, "analytics:Users");
  return {};
}
