import { ToolgateError } from "@/server/platform/errors";
import { parseJson } from "@/server/platform/json";
import type { Core } from "../../core";
import { redactedMark } from "../../redaction/redaction";
import type { LiveRun, StepFacts } from "./run";
import { endStep, keepAnswer } from "./step-results";

const losses = {
  unknown:
    "Toolgate stopped while this write was under way, so whether it was made is unknown. It is not sent again: check at the service before you run the workflow anew.",
  success: "This write succeeded, but Toolgate stopped before its answer was stored. It is not sent again.",
};

/** Ends a step whose write may have left when its replica stopped. It is never sent again: only the log can tell more. */
export async function recoverWrite(core: Core, run: LiveRun): Promise<void> {
  const { logId, toolName } = run.progress.current as StepFacts;
  const where = { id: logId ?? "" };
  const rows = core.tenants.rows(run.organizationId);
  const outcome = (await rows.callRecord.findUnique({ where }))?.status === "success" ? "success" : "unknown";
  const logged = outcome === "success" && (await rows.callPayload.findUnique({ where }))?.response;
  // The log may have masked more than the answer did, and a mask must not be wired into a later step.
  if (logged && !logged.includes(redactedMark)) {
    const answer = { status: "success", success: true, tool_name: toolName, execution_id: where.id } as const;
    endStep(run, outcome, await keepAnswer(core, run, { ...answer, result: parseJson(logged, Infinity) }));
  } else {
    const error = new ToolgateError("ANSWER_LOST", losses[outcome], { outcome, effect_unknown: outcome === "unknown" });
    endStep(run, outcome, { error: error.toJSON() });
  }
}
