"use client";

import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import type { Outputs } from "@/components/api/types";
import { msg, type Message } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";

const pollMs = 400;

const stageLabels = {
  unknown: msg("Sending"),
  detecting: msg("Finding out what is there"),
  fetching: msg("Waiting for the service"),
  reading: msg("Reading its operations"),
  storing: msg("Storing its tools"),
  done: msg("Finishing"),
  failed: msg("Finishing"),
} satisfies Record<Outputs["get_import_progress"]["stage"], Message>;

// `crypto.randomUUID` is missing on a page that is served over plain HTTP.
export const newProgressId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** Shown while the import with this id runs. */
export function ImportProgress({ id }: { id: string }) {
  const t = useT();
  const { data } = useQuery(
    useTRPC().get_import_progress.queryOptions({ progress_id: id }, { refetchInterval: pollMs }),
  );
  const { stage = "unknown", done, total } = data ?? {};
  const isCounted = done !== undefined && total !== undefined && total > 0;
  return (
    <div className="flex flex-col gap-1.5">
      <p className="flex justify-between text-muted tabular-nums">
        <span role="status">{t(stageLabels[stage])}…</span>
        {isCounted && t("{done, number} of {total, number}", { done, total })}
      </p>
      <div
        role="progressbar"
        aria-label={t("Import")}
        aria-valuenow={done}
        aria-valuemax={total}
        className="h-1 overflow-clip rounded-full bg-hover"
      >
        {isCounted ? (
          <div className="h-full bg-accent transition-[width]" style={{ width: `${(100 * done) / total}%` }} />
        ) : (
          <div className="h-full animate-pulse bg-accent/40" />
        )}
      </div>
    </div>
  );
}
