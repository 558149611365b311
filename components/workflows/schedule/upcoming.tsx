"use client";

import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { formatCount } from "@/components/ui/format";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/time";
import type { ReactNode } from "react";

export type Wait = NonNullable<Outputs["preview_schedule"]["waits"]>[number];

/** By the clock of the schedule's own zone, which is what its author wrote. */
export function NextRuns({ times, timeZone }: { times: string[]; timeZone: string }) {
  const t = useT();
  const inWords = new Intl.DateTimeFormat("en", { dateStyle: "full", timeStyle: "short", hourCycle: "h23", timeZone });
  return (
    <ol aria-label={t("Next runs")} className="divide-y rounded-lg border tabular-nums">
      {times.map((at) => (
        <li key={at} className="flex justify-between gap-4 px-3 py-1.5">
          {/* Node and the browser may punctuate the same format differently. */}
          <span suppressHydrationWarning>{inWords.format(new Date(at))}</span>
          <span className="text-muted">
            <RelativeTime at={at} />
          </span>
        </li>
      ))}
    </ol>
  );
}

const spanOf = (minutes: number) =>
  minutes % 60 === 0 ? formatCount(minutes / 60, "hour") : formatCount(minutes, "minute");

export function Waits({ waits, action }: { waits: Wait[]; action?: ReactNode }) {
  const t = useT();
  if (waits.length === 0) return <p className="text-muted">{t("No step waits for a person.")}</p>;
  return (
    <Notice tone="warning" title={t("It will need a person")} action={action}>
      <ul aria-label={t("Steps that wait")}>
        {waits.map(({ step, tool_name, always, minutes, waits_for }, index) => (
          <li key={index}>
            {step ? `Step ${step}, ` : "A call of "}
            <code className="text-xs">{tool_name}</code>
            {step && ","} {always ? "waits" : "may wait"} up to {spanOf(minutes)} for{" "}
            {waits_for === "approval" ? "an approval" : "your confirmation"}.
          </li>
        ))}
      </ul>
      <p>{t("It waits in the inbox under Approvals, and the run fails if nobody answers in time.")}</p>
    </Notice>
  );
}
