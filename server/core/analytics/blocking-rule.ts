import type { ToolgateError } from "@/server/platform/errors";
import { storableText } from "@/server/platform/text";

/**
 * Names the rule behind a refusal as `kind:name`, or answers null if it was no rule's doing. The name is never the
 * caller's own text: it is shown without the payload's permission, and grouped by.
 */
export function blockingRuleOf(error: ToolgateError): string | null {
  const parts = partsOf(error)?.filter((part) => typeof part === "string");
  return parts ? storableText(parts.join(":")) : null;
}

function partsOf({ code, details }: ToolgateError): unknown[] | undefined {
  const { rule, reason } = details;
  switch (code) {
    case "PERMISSION_DENIED":
      if (details.required_action) return ["action", details.required_action];
      return details.required_scope ? ["scope", details.required_scope] : ["access", rule ?? reason ?? "other"];
    case "POLICY_VIOLATION":
      return ["policy", rule, rule === "undeclared_argument" ? undefined : details.field];
    case "CONFIRMATION_REQUIRED":
    case "APPROVAL_REQUIRED": {
      const named = reason === "rule" && (details.rules as string[] | undefined)?.[0];
      return named ? ["consent", named] : ["confirmation", reason];
    }
    case "APPROVAL_DENIED":
      return ["denial", details.state];
    case "PAUSED":
      return ["pause", details.paused];
    case "RATE_LIMITED":
      return ["limit", "rate"];
    case "TOOL_CALL_LIMIT_EXCEEDED":
      return ["limit", "monthly_calls"];
    case "INSUFFICIENT_BALANCE":
      return ["limit", "balance"];
    case "SPENDING_LIMIT_EXCEEDED":
      return ["limit", "spending"];
    case "PAYMENT_REQUIRED":
      return ["limit", "x402"];
    case "PLAN_UPGRADE_REQUIRED":
      return ["limit", "plan"];
    default:
      return undefined;
  }
}
