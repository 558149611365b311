import { z } from "zod";
import { catalogOf } from "../../catalog/lookup";
import { jsonObjectField } from "../../operations/fields";
import type { OperationContext } from "../../operations/operation";
import type { Workflow } from "../workflow";
import { halts, openInputs, outcomes, type Outcome, type Schedule } from "./schedule";
import { keyOf, scheduleStates, standingOf, type Standing } from "./standing";
import { describeTiming, Timetable } from "./timetable";
import { describeWait, foresee, waitShape } from "./waits";

export const previewCount = 5;

export const scheduleCard = z.object({
  schedule_cron: z.string().nullable(),
  schedule_timezone: z.string(),
  schedule_enabled: z.boolean(),
  schedule_state: z.enum(scheduleStates).describe("`paused` and `stopped` are enabled, but wait for the author."),
  next_run_at: z.string().nullable(),
});

const scheduleDetails = z.object({
  description: z.string().describe("The times, in words."),
  next_runs: z.array(z.string()),
  halt: z.object({ kind: z.enum(halts), message: z.string() }).nullable(),
  runs_with: z
    .object({ key_id: z.string().nullable(), key_name: z.string().nullable() })
    .optional()
    .describe("The key whose limits its runs keep. With none, they have the author's own rights."),
  consented: z.boolean().optional(),
  waits: z.array(waitShape).optional(),
  problems: z.array(z.string()).optional().describe("What will fail its runs, or stop it."),
  last_firing: z
    .object({
      at: z.string(),
      outcome: z.enum(outcomes),
      message: z.string().nullable(),
      execution_id: z.string().nullable().describe("The last run that it started."),
    })
    .optional(),
});

export const scheduleView = scheduleCard.extend({
  schedule_inputs: jsonObjectField.optional().describe("Only for the author."),
  last_scheduled_run_at: z.string().nullable(),
  schedule: scheduleDetails.nullable().describe("Others than the author see only its times and its halt."),
});

export function cardOfSchedule(schedule: Schedule | null, { state }: Standing): z.output<typeof scheduleCard> {
  return {
    schedule_cron: schedule?.cron ? schedule.cron : null,
    schedule_timezone: schedule?.timezone ?? "UTC",
    schedule_enabled: schedule?.enabled ?? false,
    schedule_state: state,
    next_run_at: (state === "active" ? schedule?.nextRunAt?.toISOString() : undefined) ?? null,
  };
}

export const standingIn = async ({ core }: OperationContext, ownerId: string, schedule: Schedule | null) =>
  schedule ? standingOf(core, ownerId, schedule) : ({ state: "off" } as Standing);

async function forAuthor(context: OperationContext, { plan }: Workflow, schedule: Schedule, standing: Standing) {
  const { organizationId, keyId, consented, lastFiredAt, lastOutcome, lastMessage, lastRunId } = schedule;
  const { setter, halt } = standing;
  const { waits, refusals } = foresee(await catalogOf(context), setter ?? context.caller, plan, consented);
  const key = keyId ? await keyOf(context.core, organizationId, keyId) : undefined;
  const problems = setter ? refusals : [];
  const expiresAt = setter?.key?.expiresAt?.toISOString();
  if (expiresAt) problems.push(`The schedule stops at ${expiresAt}, when its key expires, unless the key is rotated.`);
  const warnings = setter ? [...problems, ...waits.map(describeWait)] : [];
  if (setter && waits.some((wait) => wait.consent_lifts) && setter.member.kind === "person")
    warnings.push("Its author can consent to the steps once, on the workflow's page in the dashboard.");
  if (halt)
    warnings.push(`The schedule doesn't fire. ${halt.message} Read the workflow, then set \`schedule_enabled\` again.`);
  const last = { outcome: lastOutcome as Outcome, message: lastMessage, execution_id: lastRunId };
  const details = {
    ...{ consented, waits, problems },
    runs_with: schedule.enabled ? { key_id: keyId, key_name: key?.name ?? null } : undefined,
    last_firing: lastFiredAt ? { at: lastFiredAt.toISOString(), ...last } : undefined,
  };
  return { details, warnings };
}

/** `schedule` must be null for another organization's workflow. */
export async function describeSchedule(
  context: OperationContext,
  workflow: Workflow,
  schedule: Schedule | null,
): Promise<{ view: z.output<typeof scheduleView>; warnings: string[] }> {
  const standing = await standingIn(context, workflow.ownerId, schedule);
  const isAuthor = context.caller.member.id === workflow.ownerId;
  const view = {
    ...cardOfSchedule(schedule, standing),
    schedule_inputs: isAuthor && schedule ? openInputs(context.core.keyring, schedule) : undefined,
    last_scheduled_run_at: schedule?.lastFiredAt?.toISOString() ?? null,
    schedule: null,
  };
  if (!schedule?.cron) return { view, warnings: [] };
  const upcoming = (await Timetable.load()).upcoming(
    schedule,
    standing.setter ? schedule.nextRunAt : null,
    previewCount,
  );
  const own = isAuthor ? await forAuthor(context, workflow, schedule, standing) : undefined;
  const details = {
    description: await describeTiming(schedule),
    next_runs: upcoming.map((time) => time.toISOString()),
    halt: standing.halt ?? null,
    ...own?.details,
  };
  return { view: { ...view, schedule: details }, warnings: own?.warnings ?? [] };
}
