import * as approvals from "./approvals/approval-operations";
import * as rules from "./rules/rule-operations";

export const consentOperations = [...Object.values(approvals), ...Object.values(rules)] as const;
