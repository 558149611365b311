import { describeRule } from "@/components/access/verdict";
import { msg, type Message } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { policyWords } from "@/components/policies/policy-words";
import type { ErrorCategory } from "@/server/core/analytics/error-categories";
import type { Fault } from "@/server/platform/errors";

export const categoryLabels = {
  rate_limit: msg("Rate limit"),
  timeout: msg("Timeout"),
  invalid_input: msg("Invalid input"),
  auth_error: msg("Permission or credential"),
  internal_error: msg("Internal error"),
  unknown: msg("Service error or other"),
} satisfies Record<ErrorCategory, Message>;

export const faultLabels = {
  caller: msg("Caller"),
  upstream: msg("Service"),
  gateway: msg("Toolgate"),
} satisfies Record<Fault, Message>;

/** The log keeps these as text, and may hold one that is no longer known. */
export const labelOf = (t: Translate, labels: Record<string, Message>, value: string) =>
  Object.hasOwn(labels, value) ? t(labels[value] as Message) : value.replaceAll("_", " ");

const policyLabels = {
  ...Object.fromEntries(Object.entries(policyWords).map(([type, { label }]) => [type, label])),
  undeclared_argument: msg("No undeclared arguments"),
};

export const describePolicyType = (t: Translate, type: string) => labelOf(t, policyLabels, type);

const consentReasons = {
  key: msg("the key's setting"),
  organization: msg("the organization's setting"),
  tool: msg("the tool's setting"),
  dashboard: msg("a write from the dashboard"),
  masked_text: msg("masked text in a write"),
};

export const describeConsentReason = (t: Translate, reason: string) => labelOf(t, consentReasons, reason);

const limitLabels = {
  rate: msg("Rate limit"),
  monthly_calls: msg("Monthly calls used up"),
  plan: msg("Not in the plan"),
  balance: msg("Too few credits"),
  spending: msg("Spending limit"),
  x402: msg("Payment not allowed"),
};

const denials = {
  declined: msg("declined|consent"),
  cancelled: msg("cancelled|consent"),
  rejected: msg("rejected|consent"),
  expired: msg("expired|consent"),
  voided: msg("voided|consent"),
};

const pauseTargets = {
  key: msg("key|paused"),
  agent: msg("agent|paused"),
  connection: msg("connection|paused"),
  writes: msg("writes|paused"),
};

/** Words for a row's `blocked_by`, or for the filter that finds rows with none. */
export function describeBlocker(t: Translate, blockedBy: string): string {
  if (blockedBy === "none") return t("No rule");
  const blockers: Record<string, (name: string) => string> = {
    access: (rule) => t("Access: {rule}", { rule: describeRule(t, rule).replaceAll("_", " ") }),
    action: (action) => t("Lacks the action {action}", { action }),
    scope: (scope) => t("Key lacks the scope {scope}", { scope }),
    policy(name) {
      const [type, field] = splitOnce(name);
      const policy = describePolicyType(t, type);
      return field ? t("Policy on “{field}”: {policy}", { field, policy }) : t("Policy: {policy}", { policy });
    },
    consent: (rule) => t("Consent rule: {rule}", { rule }),
    confirmation: (reason) => t("Confirmation for {reason}", { reason: describeConsentReason(t, reason) }),
    denial: (state) => t("Consent {state}", { state: labelOf(t, denials, state) }),
    pause: (type) => t("Paused {target}|blocker", { target: labelOf(t, pauseTargets, type) }),
    limit: (name) => labelOf(t, limitLabels, name),
  };
  const [kind, name] = splitOnce(blockedBy);
  return (Object.hasOwn(blockers, kind) && blockers[kind]?.(name)) || blockedBy;
}

function splitOnce(text: string): [string, string] {
  const [first = "", ...rest] = text.split(":");
  return [first, rest.join(":")];
}
