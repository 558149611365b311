import { z } from "zod";
import { newToken } from "@/server/platform/crypto/tokens";
import { ToolgateError } from "@/server/platform/errors";
import { invalidArgument } from "@/server/platform/invalid-arguments";
import { requireAction } from "../access/actions";
import { requireNoMoreRights, type Guarded } from "../access/escalation-guard";
import { requireService, requireTool } from "../catalog/lookup";
import { serviceNameField, timeField, toolNameField } from "../operations/fields";
import { requireNoMoreSpending } from "../wallet/raising";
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

export type AskedLimits = z.output<typeof keyLimitFields>;

/** Refuses unknown names and a past expiry. */
export function checkAskedLimits({ author, catalog }: Pick<Guarded, "author" | "catalog">, asked: AskedLimits): void {
  for (const service of asked.allowed_services ?? []) requireService(catalog, author, service);
  for (const tool of asked.allowed_tools ?? []) requireTool(catalog, author, tool);
  if (asked.expires_at && Date.parse(asked.expires_at) <= Date.now())
    throw invalidArgument("expires_at", "must be in the future");
}

export function limitsOfAsked(asked: AskedLimits): Partial<KeyLimits> {
  return {
    scopes: asked.scopes,
    allowedServices: asked.allowed_services && new Set(asked.allowed_services),
    allowedTools: asked.allowed_tools && new Set(asked.allowed_tools),
    requireConfirmation: asked.require_confirmation,
    rateLimitPerMinute: asked.rate_limit_per_minute,
    expiresAt: asked.expires_at === undefined ? undefined : new Date(asked.expires_at),
  };
}

/** Checks what is asked for, then stores the key. */
export function mintKey(guarded: Guarded, holder: Caller, name: string, asked: AskedLimits) {
  checkAskedLimits(guarded, asked);
  return storeKey(guarded, holder, name, limitsOfAsked(asked));
}

/** Every key but the operator's first and those behind apps is made here, under the same checks. */
export async function storeKey(guarded: Guarded, holder: Caller, name: string, asked: Partial<KeyLimits>) {
  const { rows, record, author } = guarded;
  if (author.key?.isToken) {
    const message =
      "A connected app can't create a key, which would go on working after the app is disconnected. Use the dashboard.";
    throw new ToolgateError("PERMISSION_DENIED", message, { rule: "key", reason: "connected_app" });
  }
  const memberId = holder.member.id;
  if (memberId !== author.member.id) {
    if (holder.member.kind === "person") {
      throw new ToolgateError("PERMISSION_DENIED", "Nobody can create a key for another person.", {
        reason: "another_person",
      });
    }
    requireAction(author, "agents:Manage");
    await requireNoMoreRights(guarded, holder);
    await requireNoMoreSpending(guarded, holder);
  }
  const apiKey = newToken("tg");
  const limits = decideKeyLimits(author, asked, Date.now());
  const row = await rows.apiKey.create({
    data: newKeyRow({ organizationId: author.organization.id, memberId, name, apiKey, limits }),
  });
  record(keyChange(undefined, row));
  return { ...describeKey(row), api_key: apiKey };
}
