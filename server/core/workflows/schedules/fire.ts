import { ToolgateError } from "@/server/platform/errors";
import { storableText } from "@/server/platform/text";
import { applyChange } from "../../audit/change";
import type { Core } from "../../core";
import { asSeenBy } from "../access";
import { workflowChange } from "../history";
import { unfinished } from "../runs/run";
import { runContext } from "../runs/run-context";
import { startRun } from "../runs/start-run";
import { workflowOfRow } from "../store";
import type { Workflow } from "../workflow";
import { halted, openInputs, type Outcome, type Schedule } from "./schedule";
import { standingOf, type Standing } from "./standing";
import { Timetable } from "./timetable";

interface Fired {
  lastOutcome: Outcome;
  lastMessage: string | null;
  lastRunId?: string;
}

async function start(core: Core, workflow: Workflow, schedule: Schedule, slot: Date): Promise<Fired> {
  const { organizationId, keyId, lastRunId, consented } = schedule;
  const unended = { id: lastRunId ?? "", status: unfinished };
  const previous =
    lastRunId &&
    (await core.tenants.rows(organizationId).workflowRun.findFirst({ where: unended, select: { status: true } }));
  if (previous) return { lastOutcome: "skipped", lastMessage: `The previous run was still ${previous.status}.` };
  try {
    const context = await runContext(
      core,
      { organizationId, memberId: workflow.ownerId, keyId },
      { channel: "schedule" },
    );
    const firing = { slot: slot.toISOString(), hasConsent: consented };
    const inputs = openInputs(core.keyring, schedule);
    const { id } = await startRun(context, asSeenBy(context.caller, workflow), inputs, { firing });
    return { lastOutcome: "started", lastMessage: null, lastRunId: id };
  } catch (error) {
    // Any other failure, such as the database's, leaves the firing due.
    if (!(error instanceof ToolgateError)) throw error;
    return { lastOutcome: "failed", lastMessage: storableText(error.message) };
  }
}

async function stop(core: Core, workflow: Workflow, was: Schedule, halt: NonNullable<Standing["halt"]>): Promise<void> {
  const { workflowId, organizationId, revision, keyId } = was;
  await applyChange(core.tenants, { organizationId, operation: "fire_schedule" }, [], async ({ rows, record }) => {
    const data = halted(halt.kind, halt.message);
    const where = { workflowId, revision, keyId, halt: null };
    if ((await rows.workflowSchedule.updateMany({ where, data })).count === 0) return;
    record(workflowChange({ ...workflow, schedule: was }, { ...workflow, schedule: { ...was, ...data } }));
  });
}

/**
 * Starts the run and then moves the schedule on, so a crash between the two loses nothing. A run is unique to its
 * slot, so neither the repeat after that crash nor another replica starts a second one.
 */
export async function fire(core: Core, workflowId: string): Promise<void> {
  const { client } = core.database;
  const row = await client.workflow.findUnique({ where: { id: workflowId }, include: { schedule: true } });
  const [schedule, slot, now] = [row?.schedule, row?.schedule?.nextRunAt, new Date()];
  // The two rows are read apart, and an edit between them may be one that pauses the schedule.
  if (!row || !schedule || !slot || slot > now || schedule.revision !== row.revision) return;
  const workflow = workflowOfRow(core.keyring, row);
  const { halt } = await standingOf(core, workflow.ownerId, schedule);
  if (halt) return stop(core, workflow, schedule, halt);

  const fired = await start(core, workflow, schedule, slot);
  const nextRunAt = (await Timetable.load()).afterFiring(schedule, slot, now);
  const { workflowSchedule } = client;
  const data = { ...fired, lastFiredAt: now };
  const moved = await workflowSchedule.updateMany({
    where: { workflowId, nextRunAt: slot },
    data: { ...data, nextRunAt },
  });
  // An edit or another replica moved it first. The next firing must still know of this run.
  if (moved.count === 0 && fired.lastRunId) await workflowSchedule.updateMany({ where: { workflowId }, data });
}
