"use client";

import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { toast } from "sonner";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { AccessRow } from "@/components/api/types";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Prose } from "@/components/ui/prose";
import { maxBatchSize } from "./access-params";
import { DenyDialog } from "./deny-dialog";
import { overrideOptions, overrides, type OverrideChoice } from "./override-choices";
import type { Subject } from "./subject";

interface BulkChangeBarProps {
  subject: Subject;
  rows: AccessRow[];
  selectAll: ReactNode;
  onClear: () => void;
}

export function BulkChangeBar({ subject, rows, selectAll, onClear }: BulkChangeBarProps) {
  const t = useT();
  const trpc = useTRPC();
  const [isDenying, setDenying] = useState(false);
  const batch = useMutation(
    trpc.batch_set_user_permissions.mutationOptions({
      onError: toastFailure,
      onSuccess({ succeeded, failed }) {
        if (failed === 0) toast(t("Saved {count, plural, one {# change} other {# changes}}.", { count: succeeded }));
        onClear();
      },
    }),
  );

  function save(choice: OverrideChoice) {
    const operations = rows.map(({ type, name, override }) => ({
      type,
      name,
      enabled: overrides[choice],
      expected: override,
    }));
    batch.mutate({ target_user_id: subject.id, operations });
    setDenying(false);
  }

  const failures = batch.data?.results.filter(({ success }) => !success) ?? [];
  if (rows.length === 0 && failures.length === 0) return null;
  return (
    <div className="sticky bottom-3 z-10 flex flex-col gap-2 rounded-lg border bg-raised p-2 shadow-overlay">
      {batch.data && failures.length > 0 && (
        <Notice
          tone="danger"
          title={t("{failed, plural, one {# change} other {# changes}} failed, {saved} saved", {
            failed: failures.length,
            saved: batch.data.succeeded,
          })}
          action={<Button onClick={() => batch.reset()}>{t("Close")}</Button>}
        >
          <ul tabIndex={0} className="max-h-40 overflow-y-auto">
            {failures.map(({ index, name = "", error }) => (
              <li key={index}>
                <Prose text={`\`${name}\`: ${error?.message ?? ""}`} />
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {rows.length > 0 && (
        <div role="group" aria-label={t("Change the selected rows")} className="flex flex-wrap items-center gap-2">
          <span className="flex grow items-center gap-2 pl-1 max-sm:w-full font-medium tabular-nums">
            {t("{count, number} selected", { count: rows.length })} {selectAll}
          </span>
          {overrideOptions(t, subject).map(({ value, label }) => (
            <Button
              key={value}
              pending={batch.isPending}
              disabledReason={
                rows.length > maxBatchSize ? t("Select at most {maxBatchSize} at a time.", { maxBatchSize }) : undefined
              }
              onClick={() => (value === "deny" ? setDenying(true) : save(value))}
            >
              {label}
            </Button>
          ))}
          <Button variant="ghost" onClick={onClear}>
            {t("Clear selection")}
          </Button>
        </div>
      )}
      {isDenying && (
        <DenyDialog subject={subject} rows={rows} onConfirm={() => save("deny")} onClose={() => setDenying(false)} />
      )}
    </div>
  );
}
