import type { CallRecord } from "./generated/sqlite/client";

// An object, so that the compiler notices a column that the schema has and this list lacks.
const isFinalAtStart = {
  id: true,
  organizationId: true,
  startedAt: true,
  memberId: true,
  keyId: true,
  channel: true,
  client: true,
  sourceAddress: true,
  toolName: true,
  service: true,
  connectionId: true,
  sessionId: true,
  workflowRunId: true,
  effect: true,
  rule: true,
  approverId: true,
  argumentCount: true,
  inputBytes: true,
  status: false,
  refused: false,
  errorCode: false,
  errorCategory: false,
  fault: false,
  billable: false,
  billingReason: false,
  durationMs: false,
  upstreamMs: false,
  outputBytes: false,
  outputType: false,
  outputItems: false,
  blockedBy: false,
  notes: false,
} satisfies Record<keyof CallRecord, boolean>;

export const recordColumns = Object.keys(isFinalAtStart) as (keyof CallRecord)[];

/** Turns a write's stored intent into its outcome. */
export const settleRecord = `ON CONFLICT ("id") DO UPDATE SET ${recordColumns
  .filter((column) => !isFinalAtStart[column])
  .map((column) => `"${column}" = excluded."${column}"`)
  .join(", ")}`;

export const settlePayload = `ON CONFLICT ("id") DO UPDATE SET "response" = excluded."response"`;
