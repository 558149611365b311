import { z } from "zod";
import type { ApiKey } from "@/server/platform/database/generated/sqlite/client";
import type { Change } from "../audit/change";
import { scopes } from "./caller";
import { limitsOfRow } from "./key-rows";

export const keyDescription = z.object({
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

const recordedKey = (row: ApiKey) => ({ ...describeKey(row), client_id: row.clientId ?? undefined });

export function keyChange(before: ApiKey | undefined, after: ApiKey): Change {
  return {
    type: "key",
    subjectId: after.memberId,
    targetId: after.id,
    before: before && recordedKey(before),
    after: recordedKey(after),
  };
}
