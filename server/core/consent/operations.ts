import * as approvals from "./approvals/approval-operations";
import * as rules from "./rules/rule-operations";
import * as webhooks from "./webhooks/webhook-operations";

export const consentOperations = [
  ...Object.values(approvals),
  ...Object.values(rules),
  ...Object.values(webhooks),
] as const;
