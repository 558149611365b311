import { ToolgateError } from "@/server/platform/errors";
import { findRefusal } from "../../access/actions";
import type { Action } from "../../access/action-statements";
import { keyCovers } from "../../access/tool-access";
import { unknownService } from "../../catalog/logged-services";
import { catalogOf } from "../../catalog/lookup";
import type { Caller } from "../../identity/caller";
import type { OperationContext } from "../../operations/operation";
import type { Run } from "./run";

export interface RunAccess {
  isOwn: boolean;
  /** Whether the caller may read the arguments and results of a call of that tool. */
  mayRead: (toolName: string) => boolean;
  /** The caller is the person who answers its confirmations. */
  isInInbox: boolean;
  mayCancel: boolean;
}

const has = (caller: Caller, action: Action) => !findRefusal(caller, { scope: "admin", action });

export function runNotFound(id: string): ToolgateError {
  return new ToolgateError("NOT_FOUND", `No workflow run that you can see has the id \`${id}\`.`);
}

/** The caller's member, and the agents that they answer for. */
export async function membersOf({ rows, caller: { member } }: OperationContext): Promise<string[]> {
  const agents = await rows.member.findMany({ where: { sponsorId: member.id }, select: { id: true } });
  return [member.id, ...agents.map(({ id }) => id)];
}

/** A run is seen by its member, by their sponsor, and by those who may read others' calls in the log. */
export async function accessTo(
  context: OperationContext,
  run: Pick<Run, "id" | "memberId" | "keyId">,
): Promise<RunAccess> {
  const { caller } = context;
  const { key } = caller;
  const isOwn = run.memberId === caller.member.id;
  const answersFor = isOwn || (await membersOf(context)).includes(run.memberId);
  if (!answersFor && !(has(caller, "analytics:Users") && has(caller, "analytics:Logs"))) throw runNotFound(run.id);

  const readsPayloads = isOwn || (has(caller, "analytics:Users") && has(caller, "analytics:ReadLogPayload"));
  const { tools } = await catalogOf(context);
  // The key that started a run must be able to read why a step outside its limits was refused.
  const reaches = (name: string) =>
    !key || key.id === run.keyId || keyCovers(key, tools.get(name)?.service.name ?? unknownService, name);
  return {
    isOwn,
    mayRead: (toolName) => readsPayloads && reaches(toolName),
    isInInbox: answersFor && !key,
    mayCancel: answersFor || has(caller, "workflows:Manage"),
  };
}
