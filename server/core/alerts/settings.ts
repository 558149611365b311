import { z } from "zod";
import type { ScopedTransaction } from "@/server/platform/database/organization-scope";
import { alertKindNames } from "./kinds";
import { alertLimits } from "./limits";

const floor = z.int32().min(1).describe("Fewer than this in a window is never a spike.");

export const alertSettings = z.strictObject({
  disabled_kinds: z.array(z.enum(alertKindNames)).overwrite((kinds) => [...new Set(kinds)]),
  mail_to: z.enum(["nobody", "owners", "admins"]).describe("`admins` includes the owners."),
  spike_window_minutes: z.int().min(alertLimits.checkMinutes).max(alertLimits.maxSpikeWindowMinutes),
  spike_factor: z.number().min(1.5).max(1000).describe("A spike is at least this many times the usual count."),
  spike_min_writes: floor,
  spike_min_failures: floor,
  spike_min_refusals: floor,
  spike_history_hours: z.int().min(0).max(168).describe("No spike is raised until the first call is this old."),
  quota_percent: z.int().min(1).max(99),
  key_warning_days: z.int().min(1).max(alertLimits.maxKeyWarningDays),
});
export type AlertSettings = z.output<typeof alertSettings>;

const defaultSettings: AlertSettings = {
  disabled_kinds: [],
  mail_to: "owners",
  spike_window_minutes: 15,
  spike_factor: 5,
  spike_min_writes: 100,
  spike_min_failures: 25,
  spike_min_refusals: 25,
  spike_history_hours: 24,
  quota_percent: 80,
  key_warning_days: 7,
};

export async function loadSettings(rows: ScopedTransaction): Promise<AlertSettings> {
  const row = await rows.alertSettings.findFirst();
  return { ...defaultSettings, ...(row && (JSON.parse(row.settings) as Partial<AlertSettings>)) };
}
