"use client";

import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { serviceRowInput } from "./access-params";
import { OverrideControl } from "./override-control";
import { PresetButton } from "./preset-button";
import type { Subject } from "./subject";
import { describeRule, SubjectVerdict } from "./verdict";

/** The open service's own rule, above its tools. */
export function OpenServiceBar({ subject, service, mayEdit }: { subject: Subject; service: string; mayEdit: boolean }) {
  const t = useT();
  const trpc = useTRPC();
  const services = useQuery(trpc.list_user_access.queryOptions(serviceRowInput(subject.id, service)));
  const row = services.data?.access.find(({ name }) => name === service);
  if (!row) return null;
  return (
    <div
      role="group"
      aria-label={t("Whole service")}
      className="flex min-h-12 flex-wrap items-center gap-x-3 gap-y-1 rounded-lg border bg-subtle px-3 py-1.5"
    >
      <span className="font-medium wrap-anywhere">{service}</span>
      <SubjectVerdict subject={subject} row={row} />
      <span className="grow text-muted">{describeRule(t, row.rule, row.group)}</span>
      {mayEdit && (
        <div className="flex flex-wrap items-center gap-2">
          <PresetButton subject={subject} row={row} preset="reads_only" />
          <PresetButton subject={subject} row={row} preset="clear" />
          <OverrideControl subject={subject} row={row} />
        </div>
      )}
    </div>
  );
}
