import { msg } from "@/components/i18n/message";

export const limitLabels = {
  max_per_call_cents: msg("Per call"),
  daily_limit_cents: msg("Per day"),
  monthly_limit_cents: msg("Per month"),
};

export const limitNames = Object.keys(limitLabels) as (keyof typeof limitLabels)[];
