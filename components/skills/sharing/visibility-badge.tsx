import type { Outputs } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Badge, type Tone } from "@/components/ui/badge";

export type Visibility = Outputs["get_skill"]["visibility"];

export const visibilityLabels: Record<Visibility, Message> = {
  private: msg("Private"),
  shared: msg("Shared"),
  internal: msg("Organization"),
  public: msg("Public"),
};

const tones: Record<Visibility, Tone> = { private: "neutral", shared: "accent", internal: "accent", public: "warning" };

export function VisibilityBadge({ visibility }: { visibility: Visibility }) {
  const t = useT();
  return <Badge tone={tones[visibility]}>{t(visibilityLabels[visibility])}</Badge>;
}
