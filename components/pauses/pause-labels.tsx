"use client";

import type { ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/time";
import { usePause, type PauseTarget } from "./use-pause";

export function PauseStory({ pause }: Pick<PauseTarget, "pause">) {
  if (!pause) return null;
  return (
    <>
      Paused by {pause.paused_by} <RelativeTime at={pause.paused_at} />
      {pause.reason ? `: ${pause.reason}` : "."}
    </>
  );
}

/** Takes the place of a status badge while the key, agent or connection with this id is paused. */
export function PausedOr({ id, children }: { id: string; children?: ReactNode }) {
  const t = useT();
  return usePause(id) ? (
    <Badge dot tone="danger">
      {t("Paused")}
    </Badge>
  ) : (
    children
  );
}

export function PauseNotice({ id, noun }: { id: string; noun?: string }) {
  const paused = usePause(id);
  if (!paused) return null;
  return (
    <Notice tone="warning" title={`This ${noun ?? paused.type} is paused`}>
      <p>
        <PauseStory pause={paused.pause} />
      </p>
    </Notice>
  );
}
