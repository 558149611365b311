import { z } from "zod";
import { newToken } from "@/server/platform/crypto/tokens";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { requireAction } from "../access/actions";
import { requireNoMoreRights, type Guarded } from "../access/escalation-guard";
import { requireService, requireTool } from "../catalog/lookup";
import { serviceNameField, timeField, toolNameField } from "../operations/fields";
import { scopes, type Caller, type KeyLimits } from "./caller";
import { decideKeyLimits } from "./key-minting";
import { describeKey, keyChange, keyDescription } from "./key-description";
import { newKeyRow } from "./key-rows";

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

export const mintedKey = keyDescription.extend({ api_key: z.string().describe("Shown only this once.") });

/** Checks what is asked for, then stores the key. */
export function mintKey(guarded: Guarded, holder: Caller, name: string, asked: z.output<typeof keyLimitFields>) {
  const { author, catalog } = guarded;
  for (const service of asked.allowed_services ?? []) requireService(catalog, author, service);
  for (const tool of asked.allowed_tools ?? []) requireTool(catalog, author, tool);
  const expiresAt = asked.expires_at === undefined ? undefined : new Date(asked.expires_at);
  if (expiresAt && expiresAt.getTime() <= Date.now()) throw invalidArgument("expires_at", "must be in the future");
  return storeKey(guarded, holder, name, {
    scopes: asked.scopes,
    allowedServices: asked.allowed_services && new Set(asked.allowed_services),
    allowedTools: asked.allowed_tools && new Set(asked.allowed_tools),
    requireConfirmation: asked.require_confirmation,
    rateLimitPerMinute: asked.rate_limit_per_minute,
    expiresAt,
  });
}

/** Every key but the operator's first is made here, under the same checks. */
export async function storeKey(guarded: Guarded, holder: Caller, name: string, asked: Partial<KeyLimits>) {
  const { rows, record, author } = guarded;
  const memberId = holder.member.id;
  if (memberId !== author.member.id) {
    if (holder.member.kind === "person") {
      throw new ToolgateError("PERMISSION_DENIED", "Nobody can create a key for another person.", {
        reason: "another_person",
      });
    }
    requireAction(author, "agents:Manage");
    await requireNoMoreRights(guarded, holder);
  }
  const apiKey = newToken("tg");
  const limits = decideKeyLimits(author, asked, Date.now());
  const row = await rows.apiKey.create({
    data: newKeyRow({ organizationId: author.organization.id, memberId, name, apiKey, limits }),
  });
  record(keyChange(undefined, row));
  return { ...describeKey(row), api_key: apiKey };
}
