import { runOnModel } from "@/server/providers/builtin/builtin-upstream";
import ai from "@/server/providers/builtin/services/ai";
import type { Upstream } from "@/server/providers/provider";
import type { OperationContext } from "../operations/operation";
import { hasAiCaps } from "./capped-uses";
import { withinDailyCap } from "./daily-cap";
import { requireModel } from "./model";

/** What the AI tools have in place of a connection. */
export async function modelConnection(context: OperationContext) {
  const model = await requireModel(context);
  const call: Upstream["call"] = (tool, args, deadline) => {
    const run = () => runOnModel(ai, tool, args, (request) => model.ask(request, deadline));
    return hasAiCaps(context.caller) && tool.sourceName !== ai.probe.action ? withinDailyCap(context, run) : run();
  };
  return { id: null, secrets: model.secrets, call };
}
