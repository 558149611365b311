import type { ErrorCode, ToolgateError } from "@/server/platform/errors";

export const errorCategories = {
  rate_limit: {
    codes: [
      "RATE_LIMITED",
      "UPSTREAM_RATE_LIMITED",
      "UPSTREAM_PLAN_LIMIT",
      "OVERLOADED",
      "TOOL_CALL_LIMIT_EXCEEDED",
      "INSUFFICIENT_BALANCE",
      "SPENDING_LIMIT_EXCEEDED",
    ],
    message: "The call met a rate limit, a quota or a budget.",
    suggestedAction: "The error code says which. After a rate limit, wait and call again at a lower rate.",
  },
  timeout: {
    codes: ["UPSTREAM_TIMEOUT"],
    message: "No answer came in time.",
    suggestedAction: "It may still have taken effect. Look at the service before you repeat it.",
  },
  invalid_input: {
    codes: [
      "INVALID_ARGUMENTS",
      "TOOL_NOT_FOUND",
      "TOOL_SUNSET",
      "NOT_FOUND",
      "CONNECTION_NOT_FOUND",
      "CONNECTION_SELECTION_REQUIRED",
      "TOO_LARGE",
      "CONFLICT",
      "POLICY_VIOLATION",
      "INVALID_SERVICE",
      "INVALID_CURSOR",
      "CURSOR_EXPIRED",
      "LOG_NOT_FOUND",
      "READ_LIMIT_EXCEEDED",
    ],
    message: "The call's name or arguments were not accepted.",
    suggestedAction: "Compare the call with the tool's schema.",
  },
  auth_error: {
    codes: [
      "PERMISSION_DENIED",
      "PLAN_UPGRADE_REQUIRED",
      "PAYMENT_REQUIRED",
      "AUTH_REQUIRED",
      "AUTH_EXPIRED",
      "ADDRESS_NOT_ALLOWED",
      "CONFIRMATION_REQUIRED",
      "APPROVAL_REQUIRED",
      "APPROVAL_DENIED",
      "PAUSED",
    ],
    message: "The call lacked a permission, a credential or a consent, or was paused.",
    suggestedAction: "The error code and the rule say which.",
  },
  internal_error: {
    codes: [
      "INTERNAL_ERROR",
      "STORAGE_UNAVAILABLE",
      "SHUTTING_DOWN",
      "ANSWER_LOST",
      "SUBSCRIPTION_UNAVAILABLE",
      "ANALYTICS_UNAVAILABLE",
    ],
    message: "The gateway itself failed.",
    suggestedAction: "Ask the operator to look at the server's log.",
  },
  unknown: {
    codes: [],
    message: "The call failed in a way that has no category.",
    suggestedAction: "The stored response holds the service's own words.",
  },
} satisfies Record<string, { codes: ErrorCode[]; message: string; suggestedAction: string }>;

/** These ask for a second step, and block nothing. */
export const handshakes = ["CONFIRMATION_REQUIRED", "APPROVAL_REQUIRED"];

export type ErrorCategory = keyof typeof errorCategories;

export function categoryOf({ code, fault }: ToolgateError): ErrorCategory {
  // With payloads off, nothing failed that the operator could look at.
  if (code === "ANSWER_LOST" && fault === "caller") return "invalid_input";
  return categoryOfCode(code);
}

export function categoryOfCode(code: string): ErrorCategory {
  const found = Object.entries(errorCategories).find(([, { codes }]) => (codes as string[]).includes(code));
  return (found?.[0] ?? "unknown") as ErrorCategory;
}
