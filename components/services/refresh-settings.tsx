"use client";

import { useMutation } from "@tanstack/react-query";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import type { Service } from "@/components/api/types";
import { msg } from "@/components/i18n/message";
import type { Translate } from "@/components/i18n/translate";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Badge } from "@/components/ui/badge";
import { FilterSelect } from "@/components/ui/filter-select";
import { Segmented } from "@/components/ui/segmented";
import { SettingList, SettingRow } from "@/components/ui/setting-row";

const never = 0;
const usualMinutes = [5, 15, 60, 360, 1440, 10_080, never];

function describeInterval(t: Translate, minutes: number): string {
  if (minutes === never) return t("Only on request");
  if (minutes % 1440 === 0)
    return t("{count, plural, one {Every day} other {Every # days}}", { count: minutes / 1440 });
  if (minutes % 60 === 0) return t("{count, plural, one {Every hour} other {Every # hours}}", { count: minutes / 60 });
  return t("{count, plural, one {Every minute} other {Every # minutes}}", { count: minutes });
}

const acceptanceLabels = { review: msg("After a review"), accept: msg("Automatically") };
const acceptanceOptions = (t: Translate) =>
  (["review", "accept"] as const).map((value) => ({ value, label: t(acceptanceLabels[value]) }));

export function RefreshSettings({ service }: { service: Service }) {
  const t = useT();
  const mayEdit = useViewer().may("services:Manage");
  const update = useMutation(useTRPC().update_service.mutationOptions({ onError: toastFailure }));
  const shown = { ...service, ...(update.isPending && update.variables) };
  const minutes = shown.refresh_minutes ?? never;
  const acceptance = shown.accept_changes ? "accept" : "review";
  return (
    <SettingList>
      {service.can_refresh && (
        <SettingRow title={t("Check for changes")} description={t("How often its tools are read again.")}>
          {mayEdit ? (
            <FilterSelect
              label={t("Check for changes")}
              value={minutes}
              options={[...new Set([...usualMinutes, minutes])].map((value) => ({
                value,
                label: describeInterval(t, value),
              }))}
              onChange={(next) => update.mutate({ service: service.name, refresh_minutes: next || null })}
            />
          ) : (
            <Badge>{describeInterval(t, minutes)}</Badge>
          )}
        </SettingRow>
      )}
      <SettingRow
        title={t("Accept changes")}
        description={t(
          "Agents obey a tool's description, so skip the review only for an upstream that you trust. A change that could weaken a rule always waits.",
        )}
      >
        {mayEdit ? (
          <Segmented
            label={t("Accept changes")}
            value={acceptance}
            options={acceptanceOptions(t)}
            onChange={(next) => update.mutate({ service: service.name, accept_changes: next === "accept" })}
          />
        ) : (
          <Badge>{t(acceptanceLabels[acceptance])}</Badge>
        )}
      </SettingRow>
    </SettingList>
  );
}
