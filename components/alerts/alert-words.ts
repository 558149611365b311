import { Activity, Ban, CircleX, FileDiff, Gauge, KeyRound, Unplug, type LucideIcon } from "lucide-react";
import type { Outputs } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";

export type Alert = Outputs["list_alerts"]["alerts"][number];

export const kindWords: Record<Alert["kind"], { label: Message; icon: LucideIcon; link: Message }> = {
  write_spike: { label: msg("A spike in writes"), icon: Activity, link: msg("See the calls") },
  failure_spike: { label: msg("A spike in failures"), icon: CircleX, link: msg("See the calls") },
  refusal_spike: { label: msg("A spike in refusals"), icon: Ban, link: msg("See the calls") },
  quota: { label: msg("A quota nearly spent"), icon: Gauge, link: msg("See usage") },
  broken_connection: { label: msg("A broken shared connection"), icon: Unplug, link: msg("Reconnect") },
  expiring_key: { label: msg("An expiring key"), icon: KeyRound, link: msg("See the key") },
  tool_change: { label: msg("A tool change awaiting review"), icon: FileDiff, link: msg("Review|verb") },
};
