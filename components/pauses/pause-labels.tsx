"use client";

import type { ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/time";
import { usePause, type PauseTarget } from "./use-pause";

export function PauseStory({ pause }: Pick<PauseTarget, "pause">) {
  const t = useT();
  if (!pause) return null;
  const values = { name: pause.paused_by, time: <RelativeTime at={pause.paused_at} /> };
  return pause.reason
    ? t.rich("Paused by {name} {time}: {reason}", { ...values, reason: pause.reason })
    : t.rich("Paused by {name} {time}.", values);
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

export function PauseNotice({ id, noun }: { id: string; noun?: "app" }) {
  const t = useT();
  const paused = usePause(id);
  if (!paused) return null;
  return (
    <Notice
      tone="warning"
      title={t(
        "This {type, select, app {app} key {key} agent {agent} connection {connection} other {writes}} is paused",
        { type: noun ?? paused.type },
      )}
    >
      <p>
        <PauseStory pause={paused.pause} />
      </p>
    </Notice>
  );
}
