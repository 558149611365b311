import { z } from "zod";
import { newToken } from "@/server/platform/crypto/tokens";
import type { ApiKey } from "@/server/platform/database/generated/sqlite/client";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { findRefusal, requireAction, requireManageable } from "../access/actions";
import { catalogOf, requireService, requireTool } from "../catalog/lookup";
import {
  idField,
  labelField,
  pageFields,
  pageSummary,
  serviceNameField,
  summarizePage,
  timeField,
  toolNameField,
} from "../operations/fields";
import { adds, defineOperation, overwrites, reads, type OperationContext } from "../operations/operation";
import { scopes } from "./caller";
import { requireMember } from "./callers";
import { decideKeyLimits } from "./key-minting";
import { limitsOfRow, newKeyRow } from "./key-rows";

export const keyLimitFields = z.strictObject({
  scopes: z.array(z.enum(scopes)).max(20).optional().describe("Default: all but admin."),
  allowed_services: z.array(serviceNameField).max(1000).optional().describe("Absent: no limit. Empty: none."),
  allowed_tools: z.array(toolNameField).max(1000).optional().describe("Absent: no limit. Empty: none."),
  require_confirmation: z.boolean().optional().describe("Whether writes need a confirmation. Default: true."),
  rate_limit_per_minute: z
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .optional()
    .describe("Default: the plan's."),
  expires_at: timeField.optional(),
});

const keyDescription = z.object({
  key_id: z.string(),
  user_id: z.string(),
  name: z.string(),
  hint: z.string().describe("The key's last four characters."),
  status: z.enum(["active", "expired", "revoked"]),
  scopes: z.array(z.enum(scopes)),
  allowed_services: z.array(z.string()).nullable(),
  allowed_tools: z.array(z.string()).nullable(),
  require_confirmation: z.boolean(),
  rate_limit_per_minute: z.int().nullable().describe("Null: the plan's."),
  expires_at: z.string().nullable(),
  created_at: z.string(),
});

export const mintedKey = keyDescription.extend({ api_key: z.string().describe("Shown only this once.") });

export function describeKey(row: ApiKey): z.output<typeof keyDescription> {
  const limits = limitsOfRow(row);
  const isExpired = row.expiresAt !== null && row.expiresAt.getTime() <= Date.now();
  return {
    key_id: row.id,
    user_id: row.memberId,
    name: row.name,
    hint: row.hint,
    status: row.revokedAt ? "revoked" : isExpired ? "expired" : "active",
    scopes: [...limits.scopes],
    allowed_services: limits.allowedServices ? [...limits.allowedServices] : null,
    allowed_tools: limits.allowedTools ? [...limits.allowedTools] : null,
    require_confirmation: row.requireConfirmation,
    rate_limit_per_minute: row.rateLimitPerMinute,
    expires_at: row.expiresAt?.toISOString() ?? null,
    created_at: row.createdAt.toISOString(),
  };
}

/** Checks what is asked for, and makes the key and its row. The row is not stored yet. */
export async function prepareKey(
  context: OperationContext,
  memberId: string,
  name: string,
  asked: z.output<typeof keyLimitFields>,
) {
  const { caller } = context;
  const catalog = await catalogOf(context);
  for (const service of asked.allowed_services ?? []) requireService(catalog, caller, service);
  for (const tool of asked.allowed_tools ?? []) requireTool(catalog, caller, tool);
  const expiresAt = asked.expires_at === undefined ? undefined : new Date(asked.expires_at);
  if (expiresAt && expiresAt.getTime() <= Date.now()) throw invalidArgument("expires_at", "must be in the future");

  const limits = decideKeyLimits(caller, {
    scopes: asked.scopes,
    allowedServices: asked.allowed_services && new Set(asked.allowed_services),
    allowedTools: asked.allowed_tools && new Set(asked.allowed_tools),
    requireConfirmation: asked.require_confirmation,
    rateLimitPerMinute: asked.rate_limit_per_minute,
    expiresAt,
  });
  const apiKey = newToken("tg");
  return { apiKey, row: newKeyRow({ organizationId: caller.organization.id, memberId, name, apiKey, limits }) };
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
  scope: "admin",
  action: null,
  annotations: adds,
  async run(context, input) {
    const { caller } = context;
    const memberId = input.user_id ?? caller.member.id;
    const { apiKey, row } = await prepareKey(context, memberId, input.name, input);
    await context.change([], async (rows) => {
      if (memberId !== caller.member.id) {
        requireAction(caller, "agents:Manage");
        const { member } = await requireMember(rows, memberId);
        if (member.accountId) {
          throw new ToolgateError("PERMISSION_DENIED", "Nobody can create a key for another person.", {
            reason: "another_person",
          });
        }
      }
      await rows.apiKey.create({ data: row });
      return { targetId: row.id, after: describeKey(row) };
    });
    return { ...describeKey(row), api_key: apiKey };
  },
});

export const listKeys = defineOperation({
  name: "list_keys",
  description: "List API keys, newest first: everyone's if you manage keys, else your own.",
  route: "GET /keys",
  input: z.strictObject({ user_id: idField.optional(), ...pageFields(50, 200) }),
  output: z.object({ keys: z.array(keyDescription.extend({ user_name: z.string() })), ...pageSummary }),
  scope: "admin",
  action: null,
  annotations: reads,
  async run({ caller, rows }, input) {
    const seesAll = !findRefusal(caller, { scope: null, action: "keys:ManageOthers" });
    if (input.user_id && input.user_id !== caller.member.id) {
      requireAction(caller, "keys:ManageOthers");
      await requireMember(rows, input.user_id);
    }
    const where = { memberId: seesAll ? input.user_id : caller.member.id };
    const [found, total] = await Promise.all([
      rows.apiKey.findMany({
        where,
        include: { member: true },
        orderBy: { id: "desc" },
        skip: input.offset,
        take: input.limit,
      }),
      rows.apiKey.count({ where }),
    ]);
    return {
      keys: found.map((row) => ({ ...describeKey(row), user_name: row.member.name })),
      ...summarizePage(total, input),
    };
  },
});

export const revokeKey = defineOperation({
  name: "revoke_key",
  description: "Revoke an API key for good. Its next call is refused.",
  route: "DELETE /keys/{key_id}",
  input: z.strictObject({ key_id: idField }),
  output: z.object({ key_id: z.string(), status: z.literal("revoked") }),
  scope: "admin",
  action: null,
  annotations: overwrites,
  async run(context, { key_id }) {
    const { caller } = context;
    await context.change(["access"], async (rows) => {
      const key = await rows.apiKey.findUnique({ where: { id: key_id } });
      if (!key) throw new ToolgateError("NOT_FOUND", `No key has the id \`${key_id}\`. Call list_keys for the ids.`);
      if (key.memberId !== caller.member.id) {
        requireAction(caller, "keys:ManageOthers");
        requireManageable(caller.member, (await requireMember(rows, key.memberId)).member);
      }
      if (key.revokedAt) return [];
      const revoked = await rows.apiKey.update({ where: { id: key.id }, data: { revokedAt: new Date() } });
      return { targetId: key.id, before: describeKey(key), after: describeKey(revoked) };
    });
    return { key_id, status: "revoked" as const };
  },
});
