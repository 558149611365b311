import type { WorkflowRun } from "@/server/platform/database/generated/sqlite/client";
import type { ErrorBody } from "@/server/platform/errors";
import type { Json, JsonObject } from "@/server/platform/json";
import type { ToolOutput } from "@/server/providers/provider";
import type { ShownCall } from "../../consent/shown-call";
import type { Origin } from "../../operations/operation";
import type { ReportedCut } from "../../results/truncation";
import type { Conversation, ModelCall } from "../instructions/conversation";
import type { DeclaredInput, Plan } from "../workflow";
import type { Remarks, RunView, StepView } from "./shapes";

// Progress, Brief and Payloads are stored as JSON, so a change of shape needs a migration.

export interface StepFacts {
  number: number;
  toolName: string;
  status: StepView["status"];
  logId: string | null;
  startedMs: number;
  durationMs: number | null;
  /** It is a write that may have left. Stored before it does, so that nobody sends it again. */
  isClaimed?: true;
  /** The length of its result's JSON. */
  size?: number;
  /** For a result that is kept in pieces. */
  pieceCount?: number;
}

export interface StepPayload {
  arguments: Json;
  argumentsCut?: true;
  result?: Json;
  upstreamText?: string;
  remarks?: Remarks;
  error?: ErrorBody;
  /** What is not kept of the error, the text and the attachments. */
  cuts?: ReportedCut[];
  /** A connector's system had more rows than the result. */
  rowCut?: ToolOutput["rowCut"];
}

export type Wait = { expiresMs: number; connectionId: string | null } & (
  { for: "confirmation"; callDigest: string } | { for: "approval"; approvalId: string }
);

export interface Progress {
  mode: Plan["mode"];
  /** Each step's tool, or the allowed tools. */
  toolNames: string[];
  origin: Pick<Origin, "channel" | "client" | "sourceAddress">;
  hasStandingConsent?: boolean;
  /** Those that have ended. */
  steps: StepFacts[];
  current?: StepFacts;
  /** What the current step waits for, or last did. */
  wait?: Wait;
  /** When its key's rate lets it go on. */
  resumesMs?: number;
  /** Since when the network agent of its next step has been away. */
  agentAwayMs?: number;
  /** All of the error that is no payload. */
  failure?: Pick<ErrorBody, "code" | "fault" | "retryable"> & { step?: number };
  /** Nothing more will be added. A cancelled run is not over until its last write has answered. */
  isOver?: true;
}

export interface Brief {
  plan: Plan;
  declared: DeclaredInput[];
  inputs: JsonObject;
}

export interface Payloads {
  /** One for each of the steps that have ended. */
  steps: StepPayload[];
  current?: StepPayload;
  asked?: ShownCall & { approvalToken?: string; writesMask?: true };
  /** The model's last round, whose calls become the steps from `firstIndex` on. */
  round?: { conversation: Conversation; calls: ModelCall[]; firstIndex: number };
  output?: string;
  /** What is left of the brief once the run is over. */
  inputs?: { value: Json; isCut: boolean };
  error?: ErrorBody;
}

export type RunRow = Omit<WorkflowRun, "sealedBrief" | "sealedPayloads">;

export interface Run extends Omit<RunRow, "status" | "progress"> {
  status: RunView["status"];
  progress: Progress;
  /** Until it is over. */
  brief?: Brief;
  /** Until retention deletes them, or until it is over if the organization stores no payloads. */
  payloads?: Payloads;
}

/** A run that is not over. */
export type LiveRun = Required<Run>;

export const isLive = (run: Run): run is LiveRun => !run.progress.isOver;

export const unfinished = { in: ["running", "waiting"] };

export const runUrl = (publicUrl: string, id: string) => `${publicUrl}/workflows/runs/${id}`;
