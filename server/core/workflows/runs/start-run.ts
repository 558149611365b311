import { canonicalJson } from "@/server/platform/canonical-json";
import { digest } from "@/server/platform/crypto/tokens";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import type { JsonObject } from "@/server/platform/json";
import { dayMs } from "@/server/platform/limits";
import type { OperationContext } from "../../operations/operation";
import { sizeOf } from "../../results/cut";
import { checkInputs } from "../inputs";
import { admitAiRun, settleAiRun } from "../instructions/trial";
import { toolNamesOf, type Workflow } from "../workflow";
import { runLimits } from "./limits";
import type { LiveRun } from "./run";
import { insertRun } from "./run-rows";

export interface StartOptions {
  requestId?: string;
  /** Makes it unattended. A second start with the same `slot` starts nothing. */
  firing?: { slot: string; hasConsent?: boolean };
}

export interface Started {
  id: string;
  isNew: boolean;
}

export const startDigestOf = (workflowId: string, inputs: JsonObject) => digest(canonicalJson([workflowId, inputs]));

/** Stores a run, and answers without waiting for it. An unattended one takes its turn among those that are due. */
export async function startRun(
  context: OperationContext,
  workflow: Workflow,
  inputs: JsonObject,
  options: StartOptions = {},
): Promise<Started> {
  const { core } = context;
  const run = newRun(context, workflow, inputs, options);
  const { id, organizationId, progress } = run;
  try {
    await admitAiRun(context, id, progress.toolNames);
  } catch (error) {
    // The run that this call repeats may be the one that took the last place.
    const earlier = await findEarlier(context, run);
    if (earlier) return earlier;
    throw error;
  }

  const isAtOnce = !options.firing && core.runs.hasRoomFor(organizationId);
  if (isAtOnce) Object.assign(run, core.runs.newLease());
  while (!(await insertRun(core, run))) {
    const earlier = await findEarlier(context, run).catch(async (error: unknown) => {
      await settleAiRun(core, organizationId, id, progress.toolNames, []);
      throw error;
    });
    if (!earlier) continue;
    await settleAiRun(core, organizationId, id, progress.toolNames, []);
    return earlier;
  }
  if (isAtOnce) core.runs.drive(run, true);
  else core.runs.wake();
  return { id, isNew: true };
}

function newRun(
  { caller, origin }: OperationContext,
  workflow: Workflow,
  given: JsonObject,
  { requestId, firing }: StartOptions,
): LiveRun {
  const most = runLimits.inputCharacters;
  if (sizeOf(given, most) > most) {
    const message = `A run's inputs can have at most ${most.toLocaleString("en")} characters of JSON. Nothing ran. Send less.`;
    throw new ToolgateError("TOO_LARGE", message);
  }
  const { plan } = workflow;
  const { channel, client, sourceAddress } = origin;
  const startKey = firing
    ? `slot ${workflow.id} ${firing.slot}`
    : requestId && `request ${caller.member.id} ${requestId}`;
  const now = new Date();
  return {
    ...{ id: newId(), organizationId: caller.organization.id, workflowId: workflow.id, workflowName: workflow.name },
    ...{ memberId: caller.member.id, keyId: caller.key?.id ?? null, trigger: firing ? "schedule" : "manual" },
    ...{ startKey: startKey ? digest(startKey) : null, startDigest: startDigestOf(workflow.id, given) },
    ...{ status: "running", startedAt: now, endedAt: null, holder: null, dueAt: now, payloadsFrom: null },
    ...{ waitingFor: null, waits: 0, decision: null, decidedById: null },
    progress: {
      ...{ mode: plan.mode, toolNames: toolNamesOf(plan), steps: [] },
      ...{ origin: { channel, client, sourceAddress }, hasStandingConsent: firing?.hasConsent },
    },
    brief: { plan, declared: workflow.inputs, inputs: checkInputs(workflow, given) },
    payloads: { steps: [] },
  };
}

/** The run that holds this one's `startKey`. A `request_id` is set free after a day, once its run has ended. */
async function findEarlier({ rows }: OperationContext, run: LiveRun): Promise<Started | undefined> {
  const { startKey, startDigest, trigger } = run;
  const select = { id: true, startDigest: true, startedAt: true, endedAt: true };
  const earlier = startKey && (await rows.workflowRun.findUnique({ where: { startKey }, select }));
  if (!earlier) return undefined;
  const { id } = earlier;
  if (trigger === "schedule") return { id, isNew: false };
  if (earlier.endedAt && earlier.startedAt.getTime() <= Date.now() - dayMs) {
    await rows.workflowRun.updateMany({ where: { id }, data: { startKey: null } });
    return undefined;
  }
  if (earlier.startDigest === startDigest) return { id, isNew: false };
  const message =
    "That request_id was used in the last 24 hours with another workflow or other inputs. Nothing ran. Give each new run a new request_id.";
  throw new ToolgateError("CONFLICT", message, { reason: "request_id_reused" });
}
