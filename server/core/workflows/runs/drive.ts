import { messageOf, ToolgateError, type ErrorBody } from "@/server/platform/errors";
import { logger } from "@/server/platform/logger";
import { Cancellation } from "@/server/platform/outbound/cancellation";
import { toToolgateError } from "@/server/platform/unexpected-error";
import type { Core } from "../../core";
import { mustAwaitAgent } from "./await-agent";
import { endRun } from "./end-run";
import { failureOf } from "./failures";
import { Journal } from "./journal";
import { hasEnded, nextCall } from "./next-call";
import { recoverWrite } from "./recover-write";
import type { LiveRun } from "./run";
import { runContext } from "./run-context";
import { takeStep, type Controls } from "./take-step";
import { resumeIfDecided } from "./waits";

const agentPollMs = 1000;

/** Why a run goes no further for now. */
type Stop =
  { status: "success" } | { status: "failed"; error: ErrorBody } | { status: "waiting" | "running"; untilMs: number };

/** One stretch of a run on this replica: from when it is taken up until it ends, waits or is handed back. */
export class Drive {
  /** Never rejects. */
  readonly done: Promise<void>;
  /** Its end is stored. */
  isOver = false;
  private readonly controls: Controls;

  constructor(
    private readonly core: Core,
    readonly run: LiveRun,
    /** Its caller has just started it, and had better hear of a missing network agent at once. */
    private readonly isNew: boolean,
    onDone: () => void,
  ) {
    const journal = new Journal(core, run, () => this.halt());
    this.controls = { journal, halting: new Cancellation(), cuttingOff: new Cancellation() };
    this.done = this.drive()
      .catch((error: unknown) => {
        const facts = { cause: messageOf(error), runId: run.id };
        logger.error(facts, "A workflow run could not be stored; it is taken up again when its lease ends");
      })
      .finally(() => {
        journal.close();
        onDone();
      });
  }

  /** No step starts after this, and a read is given up. A write goes on: cutting it off would undo nothing. */
  halt(): void {
    this.controls.halting.abort();
  }

  cutOff(): void {
    this.controls.cuttingOff.abort(new ToolgateError("SHUTTING_DOWN", "Toolgate stopped before the service answered."));
  }

  private async drive(): Promise<void> {
    const { core, run, controls } = this;
    if (run.progress.current?.isClaimed) await recoverWrite(core, run);
    if (
      run.status === "running" &&
      (await this.settle(await this.advance().catch((error: unknown) => this.stopFor(error))))
    )
      return;
    // It was cancelled, or else it is another replica's and this stores nothing either.
    this.isOver = await endRun(core, run, controls.journal, "cancelled");
  }

  private async advance(): Promise<Stop> {
    const { core, run, controls } = this;
    const { journal, halting } = controls;
    const { progress } = run;
    progress.resumesMs = undefined;
    for (;;) {
      const error = failureOf(run);
      if (error) return { status: "failed", error };
      if (hasEnded(run)) return { status: "success" };
      // A template's next step stores a write's answer along with its own claim. A model may take minutes to choose one.
      if (journal.mayHaveLapsed || (journal.hasUnsavedWrite && progress.mode === "instructions"))
        await journal.checkpoint();
      if (halting.aborted) return handBack();

      const context = await runContext(core, run, progress.origin);
      const call = await nextCall(context, run, halting);
      if (!call) continue;
      if (!this.isNew && (await mustAwaitAgent(context, run, call.toolName))) return handBack(agentPollMs);
      const waitMs = await core.rateLimiter.charge(context.caller);
      if (waitMs > 0) return { status: "running", untilMs: (progress.resumesMs = Date.now() + waitMs) };
      const wait = await takeStep(context, run, call, controls);
      if (wait) return { status: "waiting", untilMs: wait.expiresMs };
    }
  }

  private stopFor(thrown: unknown): Stop {
    if (this.controls.halting.aborted && !this.run.progress.current?.isClaimed) return handBack();
    const error = toToolgateError(thrown).toJSON();
    const done = this.run.progress.steps.length;
    const message = done > 0 ? `The run stopped after step ${done}. ${error.message}` : error.message;
    return { status: "failed", error: { ...error, message } };
  }

  /** False if the run is no longer running under this lease. */
  private async settle(stop: Stop): Promise<boolean> {
    const { core, run } = this;
    const { journal } = this.controls;
    if (!("untilMs" in stop))
      return (this.isOver = await endRun(core, run, journal, stop.status, "error" in stop ? stop.error : undefined));

    const wait = stop.status === "waiting" ? run.progress.wait : undefined;
    const waiting = wait && { waitingFor: wait.for, waits: run.waits + 1, decision: null, decidedById: null };
    const columns = { status: stop.status, holder: null, dueAt: new Date(stop.untilMs), ...waiting };
    if (!(await journal.save("running", columns))) return false;
    if (wait?.for === "approval") await resumeIfDecided(core.tenants.rows(run.organizationId), wait.approvalId, run.id);
    return true;
  }
}

const handBack = (forMs = 0): Stop => ({ status: "running", untilMs: Date.now() + forMs });
