"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { failureMessageOf } from "@/components/api/failure";
import { QueryView } from "@/components/api/query-view";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import { msg } from "@/components/i18n/message";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { RelativeTime } from "@/components/ui/time";

const whenOn = msg(
  "When a search is followed by a successful call, that tool ranks a little higher for like searches in this organization. It never passes an exact name or a clearly better match, and it fades. No text of a search is kept for this.",
);
const whenOff = msg("Nothing is learned. What was learned before is kept, but changes no ranking.");

export function LearningSettings({ mayManage }: { mayManage: boolean }) {
  const t = useT();
  const trpc = useTRPC();
  const [isForgetting, setForgetting] = useState(false);
  const query = useQuery(trpc.get_search_learning.queryOptions({}));
  const update = useMutation(trpc.update_search_learning.mutationOptions({ onError: toastFailure }));
  return (
    <QueryView query={query}>
      {({ enabled, lessons, tools, members, last_learned_at }) => (
        <SettingList>
          <SettingRow
            title={enabled ? t("Learning from use is on") : t("Learning from use is off")}
            description={t(enabled ? whenOn : whenOff)}
          >
            {mayManage && (
              <Button pending={update.isPending} onClick={() => update.mutate({ enabled: !enabled })}>
                {enabled ? t("Turn off") : t("Turn on")}
              </Button>
            )}
          </SettingRow>
          <SettingRow
            title={
              last_learned_at
                ? t("{count, plural, one {# lesson} other {# lessons}} learned", { count: lessons })
                : t("Nothing learned yet")
            }
            description={
              last_learned_at
                ? t.rich(
                    "From {members, plural, one {# member} other {# members}}, on {tools, plural, one {# tool} other {# tools}}. The latest was {time}.",
                    { members, tools, time: <RelativeTime at={last_learned_at} /> },
                  )
                : t("Search learns a lesson when a member runs a tool after a search.")
            }
          >
            {mayManage && lessons > 0 && (
              <Button variant="caution" onClick={() => setForgetting(true)}>
                {t("Forget all")}
              </Button>
            )}
            {isForgetting && <ForgetDialog onClose={() => setForgetting(false)} />}
          </SettingRow>
        </SettingList>
      )}
    </QueryView>
  );
}

function ForgetDialog({ onClose }: { onClose: () => void }) {
  const t = useT();
  const forget = useMutation(useTRPC().forget_search_learning.mutationOptions({ onSuccess: onClose }));
  return (
    <ConfirmDialog
      title={t("Forget all that search has learned?")}
      consequence={t("Every lesson is deleted for good. While learning is on, it starts again with the next search.")}
      confirmLabel={t("Forget all")}
      pending={forget.isPending}
      error={failureMessageOf(forget.error)}
      onConfirm={() => forget.mutate({})}
      onClose={onClose}
    />
  );
}
