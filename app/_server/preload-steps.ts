import { maxOpenSteps } from "@/components/workflows/workflow-params";
import { preload, trpc } from "./api";

/** The tools of the steps that the builder opens at first. */
export async function preloadSteps(steps: { tool_name: string }[]): Promise<void> {
  if (steps.length > maxOpenSteps) return;
  await Promise.all(steps.map(({ tool_name }) => preload(trpc.describe_tool.queryOptions({ tool_name }))));
}
