import type { Pause } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { actsOnOwner, requireAction } from "../access/actions";
import type { Guarded } from "../access/escalation-guard";
import type { Change } from "../audit/change";
import { voidPending, type CallFilter } from "../consent/void-pending";
import type { OperationContext } from "../operations/operation";
import type { PauseType } from "./pauses";
import { decideStanding, isAtLeast, isHeldBy, type Standing } from "./standing";
import { loadTargets, type Target } from "./targets";

/** Pausing again can change the reason and raise the standing that it takes to resume, but never lower that. */
export async function pause(context: OperationContext, type: PauseType, id: string, reason: string | undefined) {
  const { calls } = context.core;
  const organizationId = context.caller.organization.id;
  const voided_count = await context.change(["pauses"], async (guarded) => {
    const { rows, record, author } = guarded;
    const { target, standing, before } = await requireStanding(guarded, type, id);
    if (!before || isAtLeast(standing, before.standing)) {
      const data = { standing, pausedByName: author.member.name, reason: reason || before?.reason };
      const create = { ...data, targetId: id, organizationId, type };
      const after = await rows.pause.upsert({ where: { targetId: id }, create, update: data });
      record(pauseChange(target, before, after));
    }
    return voidPending(guarded, callsOf(target));
  });
  // Once this is answered, this replica sends nothing more.
  await calls.stopPaused(organizationId);
  return { paused: true, voided_count };
}

export function resume(context: OperationContext, type: PauseType, id: string) {
  return context.change(["pauses"], async (guarded) => {
    const { target, standing, before } = await requireStanding(guarded, type, id);
    if (!before) return { paused: false };
    requireMayLift(standing, before);
    // A call that raced the pause may have been given a token just after the others were voided.
    await voidPending(guarded, callsOf(target));
    await guarded.rows.pause.delete({ where: { targetId: id } });
    guarded.record(pauseChange(target, before, null));
    return { paused: false };
  });
}

/** Or else rotating a key would lift its pause. For a change with the topic `pauses`. */
export async function carryPause({ rows, record, author }: Guarded, oldKeyId: string, newKeyId: string): Promise<void> {
  const old = await rows.pause.findUnique({ where: { targetId: oldKeyId } });
  for (const target of old ? await loadTargets(rows, author, "key", [newKeyId]) : [])
    record(pauseChange(target, null, await rows.pause.create({ data: { ...(old as Pause), targetId: newKeyId } })));
}

/** For calling a write a read, which would get it past a pause of all writes. */
export async function requireMayLiftWritePause(guarded: Guarded): Promise<void> {
  const { rows, author } = guarded;
  const targetId = author.organization.id;
  if (!(await rows.pause.findUnique({ where: { targetId } }))) return;
  const { standing, before } = await requireStanding(guarded, "writes", targetId);
  if (before) requireMayLift(standing, before, "all writes", "call one a read");
}

function requireMayLift(
  standing: Standing,
  { standing: needed, pausedByName }: Pause,
  what = "it",
  deed = "resume it",
) {
  if (isAtLeast(standing, needed)) return;
  const who = needed === "owner" ? "an owner" : "an owner, or an admin whose own it is not,";
  const message = `${pausedByName} paused ${what}, so only ${who} can ${deed}.`;
  throw new ToolgateError("PERMISSION_DENIED", message, { reason: "paused_by_another" });
}

const missing: Record<PauseType, string> = {
  key: "No key that is still in use has that id. Call list_keys for the ids.",
  agent: "No agent has that id. Call list_users for the ids. To stop a person, pause their keys or suspend them.",
  connection: "No connection has that id. Call list_connections for the ids.",
  writes: "There is no such organization.",
};

async function requireStanding({ rows, author }: Guarded, type: PauseType, id: string) {
  const [target] = await loadTargets(rows, author, type, [id]);
  if (!target) throw new ToolgateError(type === "connection" ? "CONNECTION_NOT_FOUND" : "NOT_FOUND", missing[type]);
  if (!isHeldBy(author, target)) requireAction(author, "pauses:Manage");
  const standing = decideStanding(author, target);
  if (!standing) throw actsOnOwner();
  return { target, standing, before: await rows.pause.findUnique({ where: { targetId: id } }) };
}

function callsOf({ type, id }: Target): CallFilter {
  return { key: { keyId: id }, agent: { memberId: id }, connection: { connectionId: id }, writes: {} }[type];
}

function pauseChange({ type, id, name, holder }: Target, before: Pause | null, after: Pause | null): Change {
  const describe = (state: Pause | null) =>
    state ? { paused: type, name, reason: state.reason, resumable_by: state.standing } : undefined;
  const subjectId = holder?.id ?? (before ?? after)?.organizationId;
  return { type: "pause", subjectId, targetId: id, before: describe(before), after: describe(after) };
}
