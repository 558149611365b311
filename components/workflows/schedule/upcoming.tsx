"use client";

import type { Outputs } from "@/components/api/types";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/time";
import type { ReactNode } from "react";

export type Wait = NonNullable<Outputs["preview_schedule"]["waits"]>[number];

/** By the clock of the schedule's own zone, which is what its author wrote. */
export function NextRuns({ times, timeZone }: { times: string[]; timeZone: string }) {
  const t = useT();
  const inWords = new Intl.DateTimeFormat(t.locale, {
    dateStyle: "full",
    timeStyle: "short",
    hourCycle: "h23",
    timeZone,
  });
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

const spanOf = (t: Translate, minutes: number) =>
  minutes % 60 === 0
    ? t("{count, plural, one {# hour} other {# hours}}", { count: minutes / 60 })
    : t("{count, plural, one {# minute} other {# minutes}}", { count: minutes });

function describeWait(t: Translate, { step, tool_name, always, minutes, waits_for }: Wait): ReactNode {
  const values = {
    tool: <code className="text-xs">{tool_name}</code>,
    always,
    span: spanOf(t, minutes),
    kind: waits_for,
  };
  return step
    ? t.rich(
        "Step {step}, {tool}, {always, select, true {waits} other {may wait}} up to {span} for {kind, select, approval {an approval} other {your confirmation}}.",
        { ...values, step },
      )
    : t.rich(
        "A call of {tool} {always, select, true {waits} other {may wait}} up to {span} for {kind, select, approval {an approval} other {your confirmation}}.",
        values,
      );
}

export function Waits({ waits, action }: { waits: Wait[]; action?: ReactNode }) {
  const t = useT();
  if (waits.length === 0) return <p className="text-muted">{t("No step waits for a person.")}</p>;
  return (
    <Notice tone="warning" title={t("It will need a person")} action={action}>
      <ul aria-label={t("Steps that wait")}>
        {waits.map((wait, index) => (
          <li key={index}>{describeWait(t, wait)}</li>
        ))}
      </ul>
      <p>{t("It waits in the inbox under Approvals, and the run fails if nobody answers in time.")}</p>
    </Notice>
  );
}
