"use client";

import { useState } from "react";
import type { Outputs } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { FormDialog } from "@/components/ui/form-dialog";
import { TimeFilter } from "@/components/ui/time-filter";
import type { LogFilterChange } from "./log-params";

const maxDays = 90;
const dayMs = 86_400_000;

interface PeriodDialogProps {
  /** The one on show. */
  period: Outputs["search_tool_logs"]["period"] | undefined;
  onChange: (change: LogFilterChange) => void;
  onClose: () => void;
}

export function PeriodDialog({ period, onChange, onClose }: PeriodDialogProps) {
  const t = useT();
  const [from, setFrom] = useState(period ? new Date(period.start_time) : null);
  const [to, setTo] = useState(period ? new Date(period.end_time) : null);
  const [error, setError] = useState<string>();

  function apply() {
    if (!from || !to || from >= to) {
      setError(t("Give a start, and an end that is after it."));
      return;
    }
    // The server's clock, which ended the period on show, may be ahead of the browser's.
    if (to.getTime() > Math.max(Date.now(), period ? Date.parse(period.end_time) : 0)) {
      setError(t("The end can't be in the future."));
      return;
    }
    if (to.getTime() - from.getTime() > maxDays * dayMs) {
      setError(t("The period can't be longer than {maxDays} days.", { maxDays }));
      return;
    }
    onChange({ days: null, from: from.toISOString(), to: to.toISOString() });
    onClose();
  }
  return (
    <FormDialog
      title={t("Exact period")}
      description={t("Up to 90 days, ending no later than now. A call that started at the very end is left out.")}
      submitLabel={t("Apply")}
      pending={false}
      error={error}
      onSubmit={apply}
      onClose={onClose}
    >
      <TimeFilter label={t("From|time")} value={from} onChange={setFrom} />
      <TimeFilter label={t("Until|time")} value={to} onChange={setTo} />
    </FormDialog>
  );
}
