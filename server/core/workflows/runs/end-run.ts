import type { ErrorBody } from "@/server/platform/errors";
import { limits } from "@/server/platform/limits";
import type { Core } from "../../core";
import { settleAiRun } from "../instructions/trial";
import type { Journal } from "./journal";
import type { LiveRun } from "./run";
import { endStep, keptInputs } from "./step-results";

/** Long enough for those who wait for a run to be answered. */
const unstoredPiecesMs = 60_000;

/** False, with nothing stored, if the run is another replica's, or has been cancelled and `status` says otherwise. */
export async function endRun(
  core: Core,
  run: LiveRun,
  journal: Journal,
  status: "success" | "failed" | "cancelled",
  error?: ErrorBody,
): Promise<boolean> {
  const { id, organizationId, progress, payloads } = run;
  // A checkpoint now would store it as over and running, which after a crash nobody would end.
  journal.close();
  const mayHoldApproval = run.waits > 0 || progress.wait !== undefined;
  if (progress.current)
    endStep(run, progress.current.isClaimed ? "unknown" : error ? "failed" : "cancelled", { error });
  const step = error?.details.step as number | undefined;
  progress.failure = error && { code: error.code, fault: error.fault, retryable: error.retryable, step };
  progress.isOver = true;
  Object.assign(payloads, { error, round: undefined, inputs: keptInputs(run.brief) });

  const succeeded = status === "success" ? progress.steps.filter((one) => one.status === "success") : [];
  const succeededTools = succeeded.map(({ toolName }) => toolName);
  await settleAiRun(core, organizationId, id, progress.toolNames, succeededTools);

  const storesPayloads = await isStoringPayloads(core, organizationId);
  const endedAt = new Date();
  const piecesMs = storesPayloads ? limits.storedResultMs : unstoredPiecesMs;
  const dueAt = progress.steps.some(({ pieceCount }) => pieceCount) ? new Date(Date.now() + piecesMs) : null;
  const columns = { status, endedAt, holder: null, dueAt, waitingFor: null };
  const kept = { sealedBrief: null, ...(storesPayloads ? { payloadsFrom: endedAt } : { sealedPayloads: null }) };
  if (!(await journal.save(status === "cancelled" ? status : "running", { ...columns, ...kept }))) return false;
  Object.assign(run, columns);

  if (mayHoldApproval)
    await core.tenants.rows(organizationId).approval.updateMany({
      where: { workflowRunId: id, status: { in: ["pending", "approved"] }, expiresAt: { gt: new Date() } },
      data: { status: "voided", openDigest: null, note: "The workflow run that it was for has ended." },
    });
  return true;
}

/** Not from the run's caller, who may be gone. */
function isStoringPayloads({ tenants }: Core, id: string): Promise<boolean> {
  return tenants.cached(id, "access", "stores payloads", async ({ organization }) => {
    const found = await organization.findUnique({ where: { id }, select: { storesPayloads: true } });
    return found?.storesPayloads ?? false;
  });
}
