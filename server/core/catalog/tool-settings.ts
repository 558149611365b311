import { z } from "zod";
import { limits } from "@/server/platform/limits";
import { timeField } from "../operations/fields";
import { redactionSettingFields } from "../redaction/settings";
import { walletLimits } from "../wallet/limits";

const proseField = (maxLength: number) =>
  z
    .string()
    .trim()
    .min(1)
    .max(maxLength)
    .overwrite((text) => text.replace(/\r\n?/g, "\n"));

const dayOrTime = z
  .string()
  .trim()
  .overwrite((text) => (/^\d{4}-\d\d-\d\d$/.test(text) ? `${text}T00:00:00Z` : text))
  .pipe(timeField);

/** What admins say of a tool, over its upstream's definition. No refresh touches it. */
export const toolSettingFields = {
  description: proseField(10_000).describe("Shown and searched in place of the upstream's."),
  tips: proseField(4000).describe("Advice that agents get with its schema."),
  effect: z.enum(["read", "write"]).describe("In place of the upstream's. A write may need confirmation."),
  require_confirmation: z.boolean().describe("Every call needs one, whatever the key. Only an owner can lift it."),
  timeout_seconds: z
    .number()
    .positive()
    .max(limits.maxTimeoutSeconds)
    .describe("The default for its calls, and the most that a caller may ask for."),
  max_response_chars: z.int().min(limits.minResponseCharacters).max(limits.maxResponseCharacters),
  price_per_call_cents: z.int().min(0).max(walletLimits.priceCents).describe("In credits. Needs spending:Manage."),
  ...redactionSettingFields,
  deprecated: z.boolean(),
  deprecation_message: proseField(1000).describe("What to use in its place. Marks it deprecated."),
  sunset_date: dayOrTime.describe("When it stops running: a day (from 00:00 UTC) or a time. Marks it deprecated."),
};

export const toolSettings = z.strictObject(toolSettingFields).partial();
export type ToolSettings = z.output<typeof toolSettings>;
