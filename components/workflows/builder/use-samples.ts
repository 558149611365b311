import { skipToken, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useTRPC } from "@/components/api/trpc";
import { isJsonObject, type Json, type JsonObject } from "@/server/platform/json";
import { runInput } from "../workflow-params";
import type { StepDraft } from "./draft";

export interface Samples {
  inputs: JsonObject;
  resultOf: (step: StepDraft) => Json | undefined;
  keep: (step: StepDraft, result: Json) => void;
}

/** Real results to pick paths from: those tried in the builder, else those of the viewer's latest run. */
export function useSamples(workflowId: string | undefined): Samples {
  const trpc = useTRPC();
  const [tried, setTried] = useState<ReadonlyMap<string, Json>>(new Map());
  const recent = useQuery(
    trpc.list_workflow_executions.queryOptions(workflowId ? { workflow_id: workflowId, limit: 10 } : skipToken),
  ).data?.executions;
  const best = recent?.find(({ status }) => status === "success") ?? recent?.find(({ steps_done }) => steps_done > 0);
  const run = useQuery(trpc.get_workflow_execution.queryOptions(best ? runInput(best.execution_id) : skipToken)).data;
  const idOf = ({ key, toolName }: StepDraft) => `${key} ${toolName}`;
  return {
    inputs: isJsonObject(run?.inputs) ? run.inputs : {},
    resultOf(step) {
      if (tried.has(idOf(step))) return tried.get(idOf(step));
      const ofTool = run?.step_results.filter((one) => one.tool_name === step.toolName && one.status === "success");
      // A saved step's key is the place that it was saved in.
      return (ofTool?.find((one) => one.step === step.key + 1) ?? ofTool?.[0])?.result;
    },
    keep: (step, result) => setTried((all) => new Map(all).set(idOf(step), result)),
  };
}
