import type { Keyring } from "@/server/platform/crypto/keyring";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { stringifyJson, type JsonObject } from "@/server/platform/json";
import { findRefusal } from "../../access/actions";
import type { Caller } from "../../identity/caller";
import { requireAccess } from "../access";
import { requireStorable } from "../check-definition";
import type { WorkflowEdit } from "../fields";
import { checkInputs } from "../inputs";
import { findUnresolvedInput } from "../wiring/resolve";
import type { Workflow } from "../workflow";
import { halted, openInputs, sealInputs, type Schedule } from "./schedule";
import type { Timetable } from "./timetable";

const scheduleFields = ["schedule_cron", "schedule_timezone", "schedule_enabled", "schedule_inputs"] as const;

export const editsSchedule = (edit: WorkflowEdit) => scheduleFields.some((name) => edit[name] !== undefined);

export interface ScheduleEdit {
  editor: Caller;
  edit: WorkflowEdit;
  /** As the edit leaves it, with its next revision. */
  workflow: Workflow;
  /** What else the edit changes. */
  changes: "definition" | "labels" | "nothing";
  /** The author takes the schedule over as it is, with the key or sign-in of this call. */
  accepts: boolean;
}

function blankSchedule(keyring: Keyring, { id, organizationId, revision }: Workflow): Schedule {
  return {
    ...{ workflowId: id, organizationId, revision, cron: "", timezone: "UTC", enabled: false, consented: false },
    ...{ sealedInputs: sealInputs(keyring, id, {}), keyId: null, halt: null, haltMessage: null, nextRunAt: null },
    ...{ lastFiredAt: null, lastOutcome: null, lastMessage: null, lastRunId: null },
  };
}

/** Nobody is there to mend a scheduled run's inputs. */
function requireRunnable(workflow: Workflow, given: JsonObject): void {
  const inputs = checkInputs(workflow, given, "schedule_inputs");
  const steps = workflow.plan.mode === "template" ? workflow.plan.steps : [];
  const missing = findUnresolvedInput(steps, { inputs, declared: workflow.inputs });
  if (!missing) return;
  const reference = String(missing.error.details.reference);
  throw invalidArgument("schedule_inputs", `has no value for \`${reference}\`, which step ${missing.stepNumber} uses`);
}

/**
 * The schedule that an edit leaves: `current` itself if it changes nothing. A run gets the rights of whoever last said
 * what it does, so no edit can borrow those of a wider key or of another member.
 */
export function editSchedule(
  { keyring, timetable }: { keyring: Keyring; timetable: Timetable },
  current: Schedule | null,
  { editor, edit, workflow, changes, accepts }: ScheduleEdit,
): Schedule | null {
  const was = current ?? blankSchedule(keyring, workflow);
  const cron = edit.schedule_cron ?? was.cron;
  const timezone = edit.schedule_timezone ?? was.timezone;
  const enabled = edit.schedule_enabled ?? (was.enabled && cron !== "");
  const oldInputs = openInputs(keyring, was);
  const inputs = edit.schedule_inputs ?? oldInputs;
  const isAuthor = editor.member.id === workflow.ownerId;
  const movesTimes = cron !== was.cron || timezone !== was.timezone || enabled !== was.enabled;
  // For anyone else, equal inputs count too, or the answer would tell a guess at them from a miss.
  const changesInputs = isAuthor ? stringifyJson(inputs) !== stringifyJson(oldInputs) : inputs !== oldInputs;
  const resumes = accepts || (isAuthor && edit.schedule_enabled === true && was.halt !== null);
  if (!movesTimes && !changesInputs && !resumes && (changes === "nothing" || !current)) return current;

  if (movesTimes) requireAccess(editor, workflow, "author");
  if (enabled && !cron) throw invalidArgument("schedule_enabled", "requires `schedule_cron`");
  if (cron && movesTimes) timetable.check({ cron, timezone }, "schedule_cron");
  if (was.cron && !cron) return null;
  requireStorable(inputs, "`schedule_inputs`");
  const sealedInputs = sealInputs(keyring, workflow.id, inputs);
  const schedule = { ...was, cron, timezone, enabled, sealedInputs, revision: workflow.revision, consented: false };

  if (!enabled) return { ...schedule, halt: null, haltMessage: null, nextRunAt: null };
  if (!isAuthor) return { ...schedule, ...halted("edited", `${editor.member.name} edited the workflow.`) };
  if (was.halt && !resumes) return schedule;

  const isSet = movesTimes || changesInputs || resumes;
  const cannotRun = findRefusal(editor, { scope: "tasks:create", action: null });
  if (cannotRun && isSet) {
    const message = `A schedule runs with the limits of the key that sets it. ${cannotRun.message}`;
    throw new ToolgateError(cannotRun.code, message, cannotRun.details);
  }
  if (cannotRun && changes === "definition")
    return { ...schedule, ...halted("edited", "The workflow was edited with a key that may not run it.") };
  requireRunnable(workflow, inputs);
  // The dashboard has every right of every key, so mending a step there leaves the schedule its key.
  const takesOver = isSet || (changes === "definition" && editor.key !== undefined);
  return {
    ...{ ...schedule, halt: null, haltMessage: null },
    keyId: takesOver ? (editor.key?.id ?? null) : was.keyId,
    nextRunAt: (!movesTimes && was.nextRunAt) || timetable.next(schedule, new Date(), was.lastFiredAt ?? undefined),
  };
}
