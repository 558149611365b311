import { z } from "zod";
import { ToolgateError } from "@/server/platform/errors";
import { catalogOf } from "../../catalog/lookup";
import { idField } from "../../operations/fields";
import { defineOperation, overwrites, reads } from "../../operations/operation";
import { requireWorkflow, topicOf } from "../access";
import { cronField, namesWorkflow, readsWorkflows, scheduleZoneField, versionField, writesWorkflows } from "../fields";
import { workflowChange } from "../history";
import { editWorkflow, recheckWorkflow } from "../save-workflow";
import { workflowOfRow } from "../store";
import { describeWorkflow, workflowView } from "../views";
import { describeTiming, Timetable } from "./timetable";
import { previewCount } from "./views";
import { foresee, waitShape } from "./waits";

const namesVersion = namesWorkflow.extend({
  expected_version: versionField.describe("The `version` that you read, so that you agree to no edit unseen."),
});

const previewSchedule = defineOperation({
  name: "preview_schedule",
  description: "Put a cron expression in words and list its next five times. It saves nothing.",
  route: "GET /workflows/schedule-preview",
  input: z.strictObject({
    cron: cronField,
    timezone: scheduleZoneField.default("UTC"),
    workflow_id: idField.optional().describe("Also says which of its steps would wait, if you set this schedule."),
  }),
  output: z.object({
    ...{ cron: z.string(), timezone: z.string(), description: z.string() },
    next_runs: z.array(z.string()),
    waits: z.array(waitShape).optional(),
    warnings: z.array(z.string()).optional(),
  }),
  ...readsWorkflows,
  annotations: reads,
  async run(context, { workflow_id, ...timing }) {
    const workflow = workflow_id ? await requireWorkflow(context, workflow_id) : undefined;
    const timetable = await Timetable.load();
    timetable.check(timing, "cron");
    const upcoming = timetable.upcoming(timing, timetable.next(timing, new Date()), previewCount);
    const foreseen = workflow && foresee(await catalogOf(context), context.caller, workflow.plan, false);
    return {
      ...{ ...timing, description: await describeTiming(timing) },
      next_runs: upcoming.map((time) => time.toISOString()),
      ...{ waits: foreseen?.waits, warnings: foreseen?.refusals },
    };
  },
});

const acceptSchedule = defineOperation({
  name: "accept_schedule",
  description:
    "Start your workflow's schedule again, after someone else's edit paused it or its key ended. " +
    "Its runs get the limits of the key that makes this call.",
  route: "POST /workflows/{workflow_id}/schedule/accept",
  input: namesVersion,
  output: workflowView,
  ...writesWorkflows,
  annotations: overwrites,
  async run(context, { workflow_id, expected_version: expectedVersion }) {
    const options = { needed: "author", expectedVersion, acceptsSchedule: true } as const;
    return describeWorkflow(context, await editWorkflow(context, workflow_id, { schedule_enabled: true }, options));
  },
});

const setScheduleConsent = defineOperation({
  name: "set_schedule_consent",
  description:
    "Confirm your template's steps once for all its scheduled runs, or take that back. Any edit voids it. " +
    "Approvals are still asked for.",
  input: namesVersion.extend({ consented: z.boolean() }),
  output: workflowView,
  ...writesWorkflows,
  annotations: overwrites,
  async run(context, { workflow_id: workflowId, expected_version, consented }) {
    const saved = await context.change([topicOf(workflowId)], async (guarded) => {
      const row = await recheckWorkflow(guarded, workflowId, "author", consented ? expected_version : undefined);
      if (!row.schedule?.nextRunAt)
        throw new ToolgateError("CONFLICT", "That workflow has no schedule that fires. Enable one first.");
      if (row.mode !== "template")
        throw new ToolgateError(
          "CONFLICT",
          "A model picks that workflow's calls, so none can be confirmed in advance.",
        );
      const schedule = await guarded.rows.workflowSchedule.update({ where: { workflowId }, data: { consented } });
      if (consented !== row.schedule.consented) guarded.record(workflowChange(row, { ...row, schedule }));
      return { workflow: workflowOfRow(context.core.keyring, row), schedule };
    });
    return describeWorkflow(context, saved);
  },
});

export const scheduleOperations = [previewSchedule, acceptSchedule, setScheduleConsent];
