import type { Outputs } from "@/components/api/types";
import { Badge, type Tone } from "@/components/ui/badge";

export type Visibility = Outputs["get_skill"]["visibility"];

export const visibilityLabels: Record<Visibility, string> = {
  private: "Private",
  shared: "Shared",
  internal: "Organization",
  public: "Public",
};

const tones: Record<Visibility, Tone> = { private: "neutral", shared: "accent", internal: "accent", public: "warning" };

export function VisibilityBadge({ visibility }: { visibility: Visibility }) {
  return <Badge tone={tones[visibility]}>{visibilityLabels[visibility]}</Badge>;
}
