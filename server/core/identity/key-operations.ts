import { z } from "zod";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { ToolgateError } from "@/server/platform/errors";
import { decideAction, requireAction, requireManageable } from "../access/actions";
import { idField, labelField, pageFields, pageSummary, summarizePage } from "../operations/fields";
import { adds, defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import { carryPause } from "../pauses/change-pause";
import { carrySchedules } from "../workflows/schedules/carry";
import type { Caller } from "./caller";
import { topicsOfKey } from "./callers";
import { latestExpiryOf } from "./key-minting";
import { limitsOfRow } from "./key-rows";
import { notRemoved, requireMember } from "./load-callers";
import { describeKey, keyChange, keyDescription } from "./key-description";
import { keyLimitFields, mintedKey, mintKey, storeKey } from "./mint-key";
import { markRevoked } from "./revoke-key";

// Anyone may look after their own keys; each of these checks the action for someone else's.
export const managesKeys = { scope: "admin", action: null } as const;

/** One member's if that is asked for; else everyone's if the caller may see them, or else their own. */
export async function readableKeys({ caller, rows }: OperationContext, userId: string | undefined) {
  if (userId && userId !== caller.member.id) {
    requireAction(caller, "keys:ReadOthers");
    await requireMember(rows, userId);
  }
  return { memberId: decideAction(caller, "keys:ReadOthers").allowed ? userId : caller.member.id, member: notRemoved };
}

export function requireRevocable(author: Caller, holder: Caller): void {
  if (holder.member.id === author.member.id) return;
  requireAction(author, "keys:ManageOthers");
  requireManageable(author.member, holder.member);
}

async function requireKey(rows: ScopedTransaction, id: string) {
  const key = await rows.apiKey.findFirst({ where: { id, member: notRemoved } });
  if (!key) throw new ToolgateError("NOT_FOUND", `No key has the id \`${id}\`. Call list_keys for the ids.`);
  return { key, holder: await requireMember(rows, key.memberId) };
}

export const createKey = defineOperation({
  name: "create_key",
  description: "Create an API key for yourself or for an agent. It is shown once.",
  route: "POST /keys",
  input: keyLimitFields.extend({
    name: labelField,
    user_id: idField.optional().describe("An agent. Default: yourself."),
  }),
  output: mintedKey,
  ...managesKeys,
  annotations: adds,
  run: (context, input) =>
    context.change([], async (guarded) => {
      const holder = await requireMember(guarded.rows, input.user_id ?? guarded.author.member.id);
      return mintKey(guarded, holder, input.name, input);
    }),
});

export const rotateKey = defineOperation({
  name: "rotate_key",
  description: "Replace a key of yours or of an agent with a new one that has the same limits and lifetime.",
  route: "POST /keys/{key_id}/rotate",
  input: z.strictObject({
    key_id: idField,
    grace_minutes: z
      .int()
      .min(0)
      .max(7 * 24 * 60)
      .default(0)
      .describe("How long the old key goes on working."),
  }),
  output: mintedKey,
  ...managesKeys,
  annotations: { ...overwrites, idempotentHint: false },
  run: (context, { key_id, grace_minutes }) =>
    context.change(["access", "pauses"], async (guarded) => {
      const { key: old, holder } = await requireKey(guarded.rows, key_id);
      if (old.clientId !== null)
        throw new ToolgateError("CONFLICT", "That is a connected app, which has no key to rotate. Connect it again.");
      if (old.revokedAt)
        throw new ToolgateError("CONFLICT", "That key is revoked, or was just rotated. Create a new one.");
      const now = Date.now();
      const renewed = old.expiresAt ? now + old.expiresAt.getTime() - old.createdAt.getTime() : Infinity;
      const expiresAt = Math.min(renewed, latestExpiryOf(guarded.author, now));
      const limits = limitsOfRow(old);
      const key = await storeKey(guarded, holder, old.name, {
        ...limits,
        requireConfirmation: limits.requireConfirmation || guarded.author.organization.forceConfirmation,
        expiresAt: Number.isFinite(expiresAt) ? new Date(expiresAt) : undefined,
      });
      await carryPause(guarded, old.id, key.key_id);
      await carrySchedules(guarded, old.id, key.key_id);
      const graceEnd = new Date(Math.min(now + grace_minutes * 60_000, old.expiresAt?.getTime() ?? Infinity));
      const data = grace_minutes === 0 ? { revokedAt: new Date(now) } : { expiresAt: graceEnd };
      const retired = await guarded.rows.apiKey.update({ where: { id: old.id }, data });
      guarded.record(keyChange(old, retired));
      return key;
    }),
});

export const listKeys = defineOperation({
  name: "list_keys",
  description: "List API keys, newest first: everyone's if you may see them, else your own.",
  route: "GET /keys",
  input: z.strictObject({ user_id: idField.optional(), ...pageFields(50, 200) }),
  output: z.object({
    keys: z.array(
      keyDescription.extend({
        user_name: z.string(),
        user_kind: z.string(),
        user_role: z.string(),
        last_used_at: z.string().nullable(),
      }),
    ),
    ...pageSummary,
  }),
  ...managesKeys,
  annotations: reads,
  async run(context, input) {
    const { core, rows } = context;
    const where = { ...(await readableKeys(context, input.user_id)), clientId: null };
    const found = await rows.apiKey.findMany({
      where,
      include: { member: { select: { name: true, kind: true, role: true } } },
      orderBy: { id: "desc" },
      skip: input.offset,
      take: input.limit,
    });
    const keys = found.map((row) => ({
      ...describeKey(row),
      user_name: row.member.name,
      user_kind: row.member.kind,
      user_role: row.member.role,
      last_used_at: core.keyUsage.lastUseOf(row)?.toISOString() ?? null,
    }));
    return { keys, ...summarizePage(await rows.apiKey.count({ where }), input) };
  },
});

export const revokeKey = defineOperation({
  name: "revoke_key",
  description: "Revoke an API key for good. Its next call is refused.",
  route: "DELETE /keys/{key_id}",
  input: z.strictObject({ key_id: idField }),
  output: z.object({ key_id: z.string(), status: z.literal("revoked") }),
  ...managesKeys,
  annotations: overwrites,
  async run(context, { key_id }) {
    await context.change(await topicsOfKey(context.rows, key_id), async (guarded) => {
      requireRevocable(guarded.author, (await requireKey(guarded.rows, key_id)).holder);
      await markRevoked(guarded, key_id);
    });
    return { key_id, status: "revoked" as const };
  },
});
