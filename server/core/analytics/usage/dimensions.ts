import type { CallRecord } from "@/server/platform/database/generated/sqlite/client";
import { gatewayService, unknownService } from "../../catalog/logged-services";
import { errorCategories } from "../error-categories";

/**
 * The columns that are packed together, as one number a record and a dictionary of their combinations. Stored blocks
 * depend on this: a column that is added at the end is undefined in older ones, and any other change needs a migration
 * that empties RecordBlock.
 */
export const facets = {
  outcome: [
    "status",
    "refused",
    "billable",
    "effect",
    "rule",
    "channel",
    "errorCode",
    "errorCategory",
    "fault",
    "blockedBy",
    "billingReason",
  ],
  tool: ["toolName", "service"],
  member: ["memberId"],
  key: ["keyId"],
  connection: ["connectionId"],
  session: ["sessionId", "workflowRunId"],
} as const satisfies Record<string, (keyof CallRecord)[]>;

export type Facet = keyof typeof facets;
export type Facts<F extends Facet = Facet> = Pick<CallRecord, (typeof facets)[F][number]>;

/** The label of calls that have no value in a dimension. */
export const none = "none";
export const maxToolNameLength = 256;

const dimension = <F extends Facet>(facet: F, labelOf: (facts: Facts<F>) => string) => ({ facet, labelOf });

export const statusOf = ({ status }: Facts<"outcome">) =>
  status === "success" || status === "failed" ? status : "unknown";

function categoryOf(facts: Facts<"outcome">): string {
  if (statusOf(facts) !== "failed") return none;
  return facts.errorCategory && facts.errorCategory in errorCategories ? facts.errorCategory : "unknown";
}

const refusalCodeOf = ({ refused, errorCode }: Facts<"outcome">) => (refused && errorCode) || none;

/** A call can name any text as its tool. Its label is one that a filter can hold. */
const toolLabelOf = ({ toolName }: Facts<"tool">) =>
  toolName
    .slice(0, maxToolNameLength)
    .trim()
    .replace(/[\p{Cc}\p{Cs}]/gu, "\ufffd");

/** What calls are filtered and grouped by. Both go by the same labels, so a group's filter finds exactly its calls. */
export const dimensions = {
  tool: dimension("tool", toolLabelOf),
  service: dimension("tool", ({ service }) => service ?? unknownService),
  kind: dimension("tool", ({ service }) => (service === gatewayService ? "gateway" : "tools")),
  member: dimension("member", ({ memberId }) => memberId),
  key: dimension("key", ({ keyId }) => keyId ?? none),
  connection: dimension("connection", ({ connectionId }) => connectionId ?? ""),
  session: dimension("session", ({ sessionId }) => sessionId ?? ""),
  workflow_run: dimension("session", ({ workflowRunId }) => workflowRunId ?? ""),
  status: dimension("outcome", statusOf),
  refused: dimension("outcome", ({ refused }) => (refused ? "true" : "false")),
  billing: dimension("outcome", ({ billable }) => (billable ? "billable" : "non_billable")),
  effect: dimension("outcome", ({ effect }) => effect ?? none),
  rule: dimension("outcome", ({ rule }) => rule ?? none),
  channel: dimension("outcome", ({ channel }) => channel),
  refusal_code: dimension("outcome", refusalCodeOf),
  error_code: dimension("outcome", ({ errorCode }) => errorCode ?? none),
  error_category: dimension("outcome", categoryOf),
  fault: dimension("outcome", ({ fault }) => fault ?? none),
  blocked_by: dimension("outcome", ({ blockedBy }) => blockedBy ?? none),
  /** A rule, which has a colon in it, or else the code of a refusal that no rule made. */
  blocker: dimension("outcome", (facts) => facts.blockedBy ?? refusalCodeOf(facts)),
};

export type Dimension = keyof typeof dimensions;
