import { z } from "zod";
import type { ActionPolicy } from "@/server/platform/database/generated/sqlite/client";
import { insertRows } from "@/server/platform/database/insert-rows";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { piecesOf } from "@/server/platform/pieces";
import { nearestNames } from "@/server/platform/text";
import type { Caller } from "../identity/caller";
import { lineField } from "../operations/fields";
import { actions, matchesAction, type Statement } from "./action-statements";
import { requireAction } from "./actions";
import { deleteAttachments } from "./delete-rules";
import type { Guarded, Reach } from "./escalation-guard";
import { requireNoOwnerAmong, type SubjectType } from "./subjects";

// Changes to management policies and to whom they are attached.

const actionPattern = lineField(100).superRefine((pattern, context) => {
  if (actions.some((action) => matchesAction(pattern, action))) return;
  const [nearest] = nearestNames(pattern, actions, 1);
  context.addIssue(`matches no action${nearest ? `; the nearest is \`${nearest}\`` : ""}`);
});
export const statementsField = z
  .array(z.strictObject({ effect: z.enum(["allow", "deny"]), actions: z.array(actionPattern).min(1).max(100) }))
  .min(1)
  .max(20);

interface PolicyDraft {
  name: string;
  statements: Statement[];
}

export function describePolicy({ id, name, statements, version }: ActionPolicy) {
  return { policy_id: id, name, statements: JSON.parse(statements) as Statement[], version };
}

export async function requirePolicy(rows: ScopedTransaction, id: string): Promise<ActionPolicy> {
  const found = await rows.actionPolicy.findUnique({ where: { id } });
  if (!found) throw new ToolgateError("NOT_FOUND", `No management policy has the id \`${id}\`.`);
  return found;
}

async function requireFreeName(rows: ScopedTransaction, id: string, name: string): Promise<void> {
  const others = await rows.actionPolicy.findMany({ where: { id: { not: id } }, select: { name: true } });
  const holder = others.find((other) => other.name.toLowerCase() === name.toLowerCase());
  if (holder) throw new ToolgateError("CONFLICT", `There is already a policy named "${holder.name}".`);
}

/** Those whom an edit of the policy would touch. Through a group or the organization, an owner may be among them. */
export const holdersOf =
  (policyId: string) =>
  async ({ rows, author }: Pick<Guarded, "rows" | "author">): Promise<Reach> => {
    const ids = (await rows.actionPolicyAttachment.findMany({ where: { policyId } })).map(({ subjectId }) => subjectId);
    await requireNoOwnerAmong(rows, author, ids);
    if (ids.includes(author.organization.id)) requireAction(author, "owner");
    return { subjectIds: ids, only: "actions" };
  };

export async function addPolicy({ rows, record, author }: Guarded, id: string, { name, statements }: PolicyDraft) {
  await requireFreeName(rows, id, name);
  const data = { id, organizationId: author.organization.id, name, statements: JSON.stringify(statements), version: 1 };
  const after = describePolicy(await rows.actionPolicy.create({ data }));
  record({ type: "action_policy", targetId: id, after });
  return after;
}

/** `version` is the one that was edited. */
export async function replacePolicy({ rows, record }: Guarded, id: string, version: number, draft: PolicyDraft) {
  const before = describePolicy(await requirePolicy(rows, id));
  if (before.version !== version) {
    throw new ToolgateError("CONFLICT", "Someone else changed this policy meanwhile. Nothing was saved.", {
      current: before,
    });
  }
  await requireFreeName(rows, id, draft.name);
  const data = { name: draft.name, statements: JSON.stringify(draft.statements), version: version + 1 };
  const after = describePolicy(await rows.actionPolicy.update({ where: { id }, data }));
  record({ type: "action_policy", targetId: id, before, after });
  return after;
}

export async function deletePolicy(guarded: Guarded, id: string): Promise<void> {
  const before = describePolicy(await requirePolicy(guarded.rows, id));
  await deleteAttachments(guarded, { policyId: id });
  guarded.record({ type: "action_policy", targetId: id, before });
  await guarded.rows.actionPolicy.delete({ where: { id } });
}

export interface AttachmentChange {
  subjectId: string;
  policy: { id: string; name: string };
  use: "grant" | "cap";
  attached: boolean;
}

export function requireMayAttach(author: Caller, type: SubjectType, use: AttachmentChange["use"]): void {
  if (type === "group" && use === "cap")
    throw invalidArgument("use", "can't be cap for a group; a policy that denies does the same");
  // It binds the owners too.
  if (type === "organization") requireAction(author, "owner");
}

/** For changes that have been checked. */
export async function writeAttachments({ rows, record, author }: Guarded, changes: AttachmentChange[]): Promise<void> {
  const rowOf = ({ subjectId, policy, use }: AttachmentChange) => ({ subjectId, policyId: policy.id, use });
  for await (const piece of piecesOf(changes)) {
    const added = piece.filter(({ attached }) => attached);
    await insertRows(
      rows,
      "ActionPolicyAttachment",
      added.map((change) => ({ ...rowOf(change), organizationId: author.organization.id })),
    );
    for (const change of piece) {
      const { subjectId, policy, use, attached } = change;
      if (!attached) await rows.actionPolicyAttachment.deleteMany({ where: rowOf(change) });
      const side = { [attached ? "after" : "before"]: { policy: policy.name, use } };
      record({ type: "policy_attachment", subjectId, targetId: policy.id, ...side });
    }
  }
}
