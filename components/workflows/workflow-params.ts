import {
  createSerializer,
  parseAsArrayOf,
  parseAsString,
  parseAsStringLiteral,
  type inferParserType,
} from "nuqs/server";
import { pageInput, pageParam } from "@/components/api/paging";
import type { Me, Outputs } from "@/components/api/types";

export type Workflow = Outputs["get_workflow"];
export type WorkflowRow = Outputs["list_workflows"]["workflows"][number];
export type Run = Outputs["get_workflow_execution"];
export type RunStep = Run["step_results"][number];
export type RunRow = Outputs["list_workflow_executions"]["executions"][number];

export const workflowListParams = {
  tab: parseAsStringLiteral(["workflows", "runs"]).withDefault("workflows").withOptions({ history: "push" }),
  q: parseAsString.withDefault(""),
  scope: parseAsStringLiteral(["all", "mine", "org", "public"]).withDefault("all"),
  page: pageParam,
};

export function workflowListInput({ q, scope, page }: inferParserType<typeof workflowListParams>) {
  return { query: q.trim(), scope, ...pageInput(page) };
}

export const workflowParams = {
  tab: parseAsStringLiteral(["overview", "runs", "schedule", "sharing"]).withDefault("overview"),
};

export const runStatuses = ["running", "waiting", "success", "failed", "cancelled"] as const;

export const runListParams = {
  status: parseAsStringLiteral(runStatuses),
  page: pageParam,
};

export const seesAllRuns = ({ actions }: Me) =>
  actions.includes("analytics:Users") && actions.includes("analytics:Logs");

export function runListInput(me: Me, params: inferParserType<typeof runListParams>, workflowId?: string) {
  const view = seesAllRuns(me) ? "organization" : "mine";
  return { workflow_id: workflowId, view, status: params.status ?? undefined, ...pageInput(params.page) } as const;
}

export const runInput = (id: string) => ({ execution_id: id, include_inputs: true, max_response_chars: 200_000 });

/** How often to ask again about these runs or steps, if at all. */
export function pollMsOf(shown: Pick<RunStep, "status">[]): number | false {
  if (shown.some(({ status }) => status === "running")) return 1000;
  return shown.some(({ status }) => status === "waiting") && 2500;
}

export const newWorkflowParams = {
  /** The log rows to draft it from. */
  logs: parseAsArrayOf(parseAsString).withDefault([]),
  /** The workflow to start from. */
  copy: parseAsString,
};

/** A longer workflow opens in the builder as an outline. */
export const maxOpenSteps = 5;

export const draftHref = (logs: string[]) => createSerializer(newWorkflowParams)("/workflows/new", { logs });
export const workflowHref = (id: string) => `/workflows/${id}`;
export const runHref = (id: string) => `/workflows/runs/${id}`;
