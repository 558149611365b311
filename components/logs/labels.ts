import { describeRule } from "@/components/access/verdict";
import type { Translate } from "@/components/i18n/translate";
import { policyWords } from "@/components/policies/policy-words";
import type { ErrorCategory } from "@/server/core/analytics/error-categories";
import type { Fault } from "@/server/platform/errors";

export const categoryLabels = {
  rate_limit: "Rate limit",
  timeout: "Timeout",
  invalid_input: "Invalid input",
  auth_error: "Permission or credential",
  internal_error: "Internal error",
  unknown: "Service error or other",
} satisfies Record<ErrorCategory, string>;

export const faultLabels = { caller: "Caller", upstream: "Service", gateway: "Toolgate" } satisfies Record<
  Fault,
  string
>;

/** The log keeps these as text, and may hold one that is no longer known. */
export const labelOf = (labels: Record<string, string>, value: string) =>
  Object.hasOwn(labels, value) ? (labels[value] as string) : value.replaceAll("_", " ");

const policyLabels = (t: Translate) => ({
  ...Object.fromEntries(Object.entries(policyWords).map(([type, { label }]) => [type, t(label)])),
  undeclared_argument: t("No undeclared arguments"),
});

export const describePolicyType = (t: Translate, type: string) => labelOf(policyLabels(t), type);

const consentReasons = {
  key: "the key's setting",
  organization: "the organization's setting",
  tool: "the tool's setting",
  dashboard: "a write from the dashboard",
  masked_text: "masked text in a write",
};

export const describeConsentReason = (reason: string) => labelOf(consentReasons, reason);

const limitLabels = {
  rate: "Rate limit",
  monthly_calls: "Monthly calls used up",
  plan: "Not in the plan",
  balance: "Too few credits",
  spending: "Spending limit",
  x402: "Payment not allowed",
};

/** Words for a row's `blocked_by`, or for the filter that finds rows with none. */
export function describeBlocker(t: Translate, blockedBy: string): string {
  if (blockedBy === "none") return "No rule";
  const blockers: Record<string, (name: string) => string> = {
    access: (rule) => `Access: ${describeRule(t, rule).replaceAll("_", " ")}`,
    action: (action) => `Lacks the action ${action}`,
    scope: (scope) => `Key lacks the scope ${scope}`,
    policy(name) {
      const [type, field] = splitOnce(name);
      return `Policy${field && ` on “${field}”`}: ${describePolicyType(t, type)}`;
    },
    consent: (rule) => `Consent rule: ${rule}`,
    confirmation: (reason) => `Confirmation for ${describeConsentReason(reason)}`,
    denial: (state) => `Consent ${state}`,
    pause: (type) => `Paused ${type}`,
    limit: (name) => labelOf(limitLabels, name),
  };
  const [kind, name] = splitOnce(blockedBy);
  return (Object.hasOwn(blockers, kind) && blockers[kind]?.(name)) || blockedBy;
}

function splitOnce(text: string): [string, string] {
  const [first = "", ...rest] = text.split(":");
  return [first, rest.join(":")];
}
