import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { pollMsOf, runInput } from "../workflow-params";

/** Follows a run to its end, and a cancelled one until its last write has answered. */
export function useRun(id: string) {
  return useQuery(
    useTRPC().get_workflow_execution.queryOptions(runInput(id), {
      refetchInterval: ({ state: { data } }) => data !== undefined && pollMsOf([data, ...data.step_results]),
    }),
  );
}
