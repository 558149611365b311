"use client";

import type { ReactNode } from "react";
import { useT } from "@/components/i18n/use-t";
import { Badge } from "@/components/ui/badge";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/time";
import { usePause, usePauses, type PauseTarget } from "./use-pause";

export function PauseStory({ pause }: Pick<PauseTarget, "pause">) {
  const t = useT();
  if (!pause) return null;
  const values = { name: pause.paused_by, time: <RelativeTime at={pause.paused_at} /> };
  return pause.reason
    ? t.rich("Paused by {name} {time}: {reason}", { ...values, reason: pause.reason })
    : t.rich("Paused by {name} {time}.", values);
}

interface Status {
  id: string;
  children?: ReactNode;
}

/** Takes the place of a status badge while the key, agent or connection with this id is paused. */
export function PausedOr({ id, children }: Status) {
  const { data } = usePauses();
  // Spares each row of a long table a query of its own.
  const mayBePaused = data?.has_more || data?.pauses.some(({ target_id }) => target_id === id);
  return mayBePaused ? <MaybePaused id={id}>{children}</MaybePaused> : children;
}

function MaybePaused({ id, children }: Status) {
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
