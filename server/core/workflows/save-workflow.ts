import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { newId } from "@/server/platform/ids";
import { pacer } from "@/server/platform/pacing";
import type { Guarded } from "../access/escalation-guard";
import type { OperationContext } from "../operations/operation";
import {
  asSeenBy,
  loadWorkflow,
  requireAccess,
  requireWorkflow,
  topicOf,
  workflowNotFound,
  type Access,
} from "./access";
import { checkDefinition, editsDefinition } from "./check-definition";
import type { WorkflowEdit } from "./fields";
import { workflowChange } from "./history";
import { workflowLimits } from "./limits";
import { editSchedule, editsSchedule, type ScheduleEdit } from "./schedules/edit-schedule";
import { halted, type Schedule } from "./schedules/schedule";
import { standingOf } from "./schedules/standing";
import { Timetable } from "./schedules/timetable";
import { requireMayPublish, requireUsableByOthers, sharingWarnings } from "./sharing";
import { columnsOf, definitionText, sealDefinition, workflowOfRow } from "./store";
import type { Described } from "./views";
import type { Workflow } from "./workflow";

function versionConflict(version: number): ToolgateError {
  const message = `The workflow has changed, and is at version ${version}. Read it with get_workflow, then try again.`;
  return new ToolgateError("CONFLICT", message, { reason: "version", version });
}

/** Read again inside a change, where it stays true until the commit. */
export async function recheckWorkflow({ rows, author }: Guarded, id: string, needed: Access, expectedVersion?: number) {
  const row = await rows.workflow.findUnique({ where: { id }, include: { schedule: true } });
  if (!row) throw workflowNotFound(id);
  requireAccess(author, row, needed);
  if (expectedVersion !== undefined && expectedVersion !== row.revision) throw versionConflict(row.revision);
  return row;
}

async function storeSchedule(rows: ScopedTransaction, workflowId: string, schedule: Schedule | null): Promise<void> {
  if (!schedule) {
    await rows.workflowSchedule.deleteMany({ where: { workflowId } });
    return;
  }
  // A firing writes these without taking a turn.
  const { lastFiredAt: _at, lastOutcome: _outcome, lastMessage: _message, lastRunId: _run, ...update } = schedule;
  await rows.workflowSchedule.upsert({ where: { workflowId }, create: schedule, update });
}

async function scheduleAfter({ core }: OperationContext, current: Schedule | null, edit: ScheduleEdit) {
  if (!current && !editsSchedule(edit.edit)) return null;
  return editSchedule({ keyring: core.keyring, timetable: await Timetable.load() }, current, edit);
}

const labelsOf = (edit: WorkflowEdit, before: Pick<Workflow, "name" | "description" | "tags">) => ({
  name: edit.name ?? before.name,
  description: edit.description ?? before.description,
  tags: [...new Set(edit.tags ?? before.tags)],
});

export async function addWorkflow(context: OperationContext, edit: WorkflowEdit): Promise<Described> {
  const { core, caller } = context;
  const { warnings, ...definition } = await checkDefinition(context, edit);
  const now = new Date();
  const workflow: Workflow = {
    ...{ id: newId(), organizationId: caller.organization.id, ownerId: caller.member.id },
    ...{ visibility: edit.visibility ?? "private", revision: 1, createdAt: now, updatedAt: now },
    ...labelsOf(edit, { name: "", description: "", tags: [] }),
    ...definition,
  };
  if (workflow.visibility === "internal") await requireUsableByOthers(context, workflow);
  warnings.push(...(await sharingWarnings(workflow)));
  const pace = pacer();
  const sealedDefinition = sealDefinition(core.keyring, workflow.id, definitionText(workflow));
  await pace();
  return context.change([topicOf(workflow.id)], async (guarded) => {
    const { rows, record, author: editor } = guarded;
    if (workflow.visibility === "public") await requireMayPublish(guarded);
    if ((await rows.workflow.count({ where: { ownerId: workflow.ownerId } })) >= workflowLimits.perMember)
      throw new ToolgateError("TOO_LARGE", `You have ${workflowLimits.perMember} workflows, the most. Delete one.`);
    const changes = "definition";
    const schedule = await scheduleAfter(context, null, { editor, edit, workflow, changes, accepts: false });
    await rows.workflow.create({ data: { ...columnsOf(workflow), sealedDefinition }, select: { id: true } });
    if (schedule) await storeSchedule(rows, workflow.id, schedule);
    record(workflowChange(undefined, { ...workflow, schedule }));
    return { workflow, schedule, warnings };
  });
}

interface EditOptions {
  needed: Access;
  expectedVersion?: number;
  acceptsSchedule?: boolean;
  /** Shares it even if nobody else can use its tools. */
  force?: boolean;
}

/** The halt of a schedule whose key or member has gone, which its row lacks until a firing finds out. */
async function unnoticedHalt({ core, rows }: OperationContext, { id, ownerId }: Workflow) {
  const schedule = await rows.workflowSchedule.findUnique({ where: { workflowId: id } });
  if (!schedule || schedule.halt) return undefined;
  const { halt } = await standingOf(core, ownerId, schedule);
  return halt && { keyId: schedule.keyId, ...halted(halt.kind, halt.message) };
}

/** Fields that the edit leaves out keep what they have at the commit, so edits of different fields never collide. */
export async function editWorkflow(
  context: OperationContext,
  id: string,
  edit: WorkflowEdit,
  { needed, expectedVersion, acceptsSchedule: accepts = false, force }: EditOptions,
): Promise<Described> {
  const { core, caller } = context;
  await requireWorkflow(context, id, needed);
  const read = await loadWorkflow(core, caller.organization.id, id);
  const seen = asSeenBy(caller, read);
  const halt = await unnoticedHalt(context, read);
  if (edit.visibility && edit.visibility !== seen.visibility) requireAccess(caller, seen, "author");
  const checked = editsDefinition(edit) ? await checkDefinition(context, edit, seen) : undefined;
  const pace = pacer();
  const text = checked && definitionText(checked);
  await pace();
  // Compared as the editor sees it, or saving it unchanged would drop the connections that are hidden from them.
  const sealedDefinition = text && text !== definitionText(seen) ? sealDefinition(core.keyring, id, text) : undefined;
  const definition = sealedDefinition ? checked : undefined;
  const warnings = checked?.warnings ?? [];
  if (definition && seen !== read)
    warnings.push("A step named another member's own connection, which you can't see. This edit leaves that out.");
  await pace();
  if (edit.visibility === "internal" && seen.visibility === "private" && !force)
    await requireUsableByOthers(context, { ...seen, ...definition });

  const { exposes, ...saved } = await context.change([topicOf(id)], async (guarded) => {
    const { rows, record, author: editor } = guarded;
    const row = await recheckWorkflow(guarded, id, needed, expectedVersion);
    const isAsRead = row.revision === read.revision;
    const before = workflowOfRow(core.keyring, row, isAsRead ? read : undefined);
    if (checked && !isAsRead && definitionText(before) !== definitionText(read)) throw versionConflict(row.revision);
    const visibility = edit.visibility ?? before.visibility;
    if (visibility !== before.visibility) requireAccess(editor, before, "author");
    if (visibility === "public" && before.visibility !== "public") await requireMayPublish(guarded);

    const labels = labelsOf(edit, before);
    const isRelabelled = JSON.stringify(labels) !== JSON.stringify(labelsOf({}, before));
    const changes = definition ? "definition" : isRelabelled ? "labels" : "nothing";
    const { plan, inputs } = definition ?? before;
    const next = { ...before, ...labels, plan, inputs, revision: before.revision + 1, updatedAt: new Date() };
    const current = halt && row.schedule?.keyId === halt.keyId ? { ...row.schedule, ...halt } : row.schedule;
    const schedule = await scheduleAfter(context, current, { editor, edit, workflow: next, changes, accepts });
    const isEdited = changes !== "nothing" || schedule !== current;
    const workflow = { ...(isEdited ? next : before), visibility };
    if (isEdited || visibility !== before.visibility) {
      await rows.workflow.update({
        where: { id },
        data: { ...columnsOf(workflow), sealedDefinition },
        select: { id: true },
      });
      if (schedule !== current) await storeSchedule(rows, id, schedule);
      record(workflowChange(row, { ...workflow, schedule }));
    }
    return { workflow, schedule, exposes: definition !== undefined || visibility !== before.visibility };
  });
  if (exposes) warnings.push(...(await sharingWarnings(saved.workflow)));
  return { ...saved, warnings };
}
