import { Activity, Ban, CircleX, FileDiff, Gauge, KeyRound, Unplug, type LucideIcon } from "lucide-react";
import type { Outputs } from "@/components/api/types";

export type Alert = Outputs["list_alerts"]["alerts"][number];

export const kindWords: Record<Alert["kind"], { label: string; icon: LucideIcon; link: string }> = {
  write_spike: { label: "A spike in writes", icon: Activity, link: "See the calls" },
  failure_spike: { label: "A spike in failures", icon: CircleX, link: "See the calls" },
  refusal_spike: { label: "A spike in refusals", icon: Ban, link: "See the calls" },
  quota: { label: "A quota nearly spent", icon: Gauge, link: "See usage" },
  broken_connection: { label: "A broken shared connection", icon: Unplug, link: "Reconnect" },
  expiring_key: { label: "An expiring key", icon: KeyRound, link: "See the key" },
  tool_change: { label: "A tool change awaiting review", icon: FileDiff, link: "Review" },
};
