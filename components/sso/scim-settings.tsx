"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { QueryView } from "@/components/api/query-view";
import { toastFailure } from "@/components/api/toast-failure";
import { useTRPC } from "@/components/api/trpc";
import { useT } from "@/components/i18n/use-t";
import { Button } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { ConfirmDialog } from "@/components/ui/confirm-dialog";
import { CopyableId } from "@/components/ui/copy-button";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { ResultDialog } from "@/components/ui/result-dialog";
import { SettingList, SettingRow } from "@/components/ui/setting-row";
import { RelativeTime } from "@/components/ui/time";

export function ScimSettings() {
  const t = useT();
  const trpc = useTRPC();
  const scim = useQuery(trpc.get_scim.queryOptions({}));
  const [confirming, setConfirming] = useState<"replace" | "revoke">();
  const close = () => setConfirming(undefined);
  const create = useMutation(trpc.create_scim_token.mutationOptions({ onError: toastFailure, onSettled: close }));
  const revoke = useMutation(trpc.revoke_scim_token.mutationOptions({ onError: toastFailure, onSettled: close }));

  return (
    <Section title={t("Provisioning with SCIM")}>
      {scim.data?.needs_new_token && (
        <Notice tone="warning" title={t("Replace the token")}>
          {t("Whoever made it is no longer an owner, so it can only deactivate and delete users who are not owners.")}
        </Notice>
      )}
      <QueryView query={scim}>
        {({ url, token_created_at: createdAt }) => (
          <SettingList>
            <SettingRow
              title={t("Address")}
              description={t("Your provider sends people and groups here, and a leaver's keys stop when it says so.")}
            >
              <CopyableId id={url} label={t("SCIM address")} />
            </SettingRow>
            <SettingRow
              title={t("Token")}
              description={
                createdAt
                  ? t.rich("Made {time}.", { time: <RelativeTime at={createdAt} /> })
                  : t("None, so provisioning is off.")
              }
            >
              {createdAt ? (
                <div className="flex gap-2">
                  <Button onClick={() => setConfirming("replace")}>{t("Replace token")}</Button>
                  <Button variant="caution" onClick={() => setConfirming("revoke")}>
                    {t("Revoke token")}
                  </Button>
                </div>
              ) : (
                <Button pending={create.isPending} onClick={() => create.mutate({})}>
                  {t("Create token")}
                </Button>
              )}
            </SettingRow>
          </SettingList>
        )}
      </QueryView>
      {confirming && (
        <ConfirmDialog
          title={confirming === "replace" ? t("Replace the SCIM token?") : t("Revoke the SCIM token?")}
          consequence={t("It stops working now. Until your provider has a new one, it can't shut leavers out.")}
          confirmLabel={confirming === "replace" ? t("Replace token") : t("Revoke token")}
          pending={create.isPending || revoke.isPending}
          onConfirm={() => (confirming === "replace" ? create : revoke).mutate({})}
          onClose={close}
        />
      )}
      {create.data && (
        <ResultDialog
          title={t("SCIM token")}
          description={t("Give it to your provider now. It is shown only this once.")}
          onClose={create.reset}
        >
          <CodeBlock label={t("SCIM token")} code={create.data.token} />
        </ResultDialog>
      )}
    </Section>
  );
}
