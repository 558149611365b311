"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { QueryView } from "@/components/api/query-view";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { useViewer } from "@/components/shell/viewer";
import { Button } from "@/components/ui/button";
import { SettingRow } from "@/components/ui/setting-row";

export function PublishingSetting() {
  const t = useT();
  const trpc = useTRPC();
  const { may } = useViewer();
  const settings = useQuery(trpc.get_skill_settings.queryOptions({}));
  const save = useMutation(trpc.set_skill_settings.mutationOptions({ onError: toastFailure }));
  return (
    <QueryView query={settings}>
      {({ limit_publishing: isLimited }) => (
        <SettingRow
          title={t("Publishing of skills")}
          description={
            isLimited
              ? t("Only admins may share a skill with the whole organization, or make it public.")
              : t("Every member may share a skill with the whole organization, or make it public.")
          }
        >
          {may("skills:Manage") && (
            <Button pending={save.isPending} onClick={() => save.mutate({ limit_publishing: !isLimited })}>
              {isLimited ? t("Let every member") : t("Limit to admins")}
            </Button>
          )}
        </SettingRow>
      )}
    </QueryView>
  );
}
