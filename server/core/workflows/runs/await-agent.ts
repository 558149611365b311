import { catalogOf } from "../../catalog/lookup";
import type { OperationContext } from "../../operations/operation";
import { runLimits } from "./limits";
import type { LiveRun } from "./run";

/** After a restart, runs are due before network agents are back. A step that fails for that would waste its run. */
export async function mustAwaitAgent(
  context: OperationContext,
  { progress }: LiveRun,
  toolName: string,
): Promise<boolean> {
  const link = (await catalogOf(context)).tools.get(toolName)?.service.link;
  const agent = link?.source.networkAgent;
  progress.agentAwayMs = agent && !link.home?.isUp(agent) ? (progress.agentAwayMs ?? Date.now()) : undefined;
  return progress.agentAwayMs !== undefined && Date.now() - progress.agentAwayMs < runLimits.agentWaitSeconds * 1000;
}
